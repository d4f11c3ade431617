// Bones by their names. A name is read as words, so prefixes, separators and the place of the side do not matter.
import { distance } from "../mesh/vec3.js";
import { best, type Limb, type Limbs, type Rig } from "./humanoidRig.js";

/** MMD's standard bones. A word comes before any that is part of it. */
const JAPANESE: Record<string, string> = {
  左: "l",
  右: "r",
  下半身: "hips",
  足首: "foot",
  足先EX: "toe",
  つま先: "toe",
  足: "thigh",
  ひざ: "knee",
  膝: "knee",
  肩: "shoulder",
  腕: "arm",
  ひじ: "elbow",
  肘: "elbow",
  手首: "hand",
  首: "neck",
  頭: "head",
  目: "eye",
  親指: "thumb",
  人差指: "index",
  人指: "index",
  中指: "middle",
  薬指: "ring",
  小指: "little",
  捩: "twist",
  先: "end",
};
const JAPANESE_WORD = new RegExp(Object.keys(JAPANESE).join("|"), "g");
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^ -~]+/g;

/** Bones that are named after the part that they steer, correct or hang from. */
const HELPER =
  / (ik|fk|pole|target|ctrl|control|mch|tweak|twist|roll|share|end|tip|nub|top|slot|socket|sec|hair|skirt|sleeve) /;

const anyOf = (...choices: string[]): RegExp[] => choices.map((words) => new RegExp(` (${words}) `));

/** Later choices are words that rigs disagree on: Mixamo's "leg" is the shin, and SMPL's "shoulder" the upper arm. */
const PARTS = {
  hips: anyOf("hips?|pelvis"),
  // Rigify counts the neck and the head as spine.
  neck: anyOf("neck", "def spine 004"),
  head: anyOf("head", "def spine 006"),
  jaw: anyOf("jaw"),
  eye: anyOf("eye"),
  upperLeg: anyOf("up(per)? ?leg|leg upper|thigh", "leg", "hip"),
  lowerLeg: anyOf("low(er)? ?leg|leg lower|calf|shin", "knee", "leg"),
  foot: anyOf("ankle", "foot"),
  toes: anyOf("toes?|toebase|ball"),
  shoulder: anyOf("clavicle|collar", "shoulder"),
  upperArm: anyOf("up(per)? ?arm|arm upper|shldr", "arm", "shoulder"),
  lowerArm: anyOf("(low|lower|fore) ?arm|arm lower", "elbow"),
  hand: anyOf("hand|wrist|fist", "palm"),
  Thumb: anyOf("thumb"),
  Index: anyOf("index"),
  Middle: anyOf("mid(dle)?"),
  Ring: anyOf("ring"),
  Little: anyOf("little|pinky"),
};

export const LEFT = 0,
  RIGHT = 1,
  CENTRE = 2;

function wordsOf(name: string): string[] {
  let text = name.replace(/^.*[:|]/, "").replace(/FBXASC\d{3}/g, " "); // a namespace, and FBX's escaped punctuation
  if (/[^ -~]/.test(text)) text = text.normalize("NFKC").replace(JAPANESE_WORD, (word) => ` ${JAPANESE[word]} `);
  return text.match(WORD) ?? [];
}

export class Names {
  readonly sides: number[] = [];
  private readonly texts: string[] = [];
  private readonly ranks: number[] = [];
  private readonly bonesOfSide: number[][] = [[], [], []];

  constructor(private readonly rig: Rig) {
    rig.tree.names.forEach((name, bone) => {
      const words = wordsOf(name),
        text = ` ${words.join(" ").toLowerCase()} `;
      this.texts.push(text);
      this.sides.push(/ (l|left) /.test(text) ? LEFT : / (r|right) /.test(text) ? RIGHT : CENTRE);
      // The plainest name wins, then the bone nearest the root. MMD skins to copies of the leg bones, marked D.
      const extra = / (thigh|knee|foot) d $/.test(text) ? 0 : words.filter((word) => !/\d/.test(word)).length;
      const isIdle = rig.tree.skinned?.[bone] === 0;
      this.ranks.push(-extra - (rig.depth[bone] + (isIdle ? 0.5 : 0)) / rig.at.length);
    });
    // Rigify exports its controls too, under better names than the bones that deform.
    const hasDeformBones = this.texts.some((text) => / def thigh /.test(text));
    this.texts.forEach((text, bone) => {
      if (this.isHelper(bone) || (hasDeformBones && !/ def /.test(text))) return;
      this.bonesOfSide[this.sides[bone]].push(bone);
    });
  }

  /** Character Creator's neck is named as a twist bone. */
  isHelper = (bone: number): boolean => HELPER.test(this.texts[bone]) && !this.texts[bone].includes(" neck twist ");

  /** The bone for a part, among the descendants of `under` if that is given. */
  find(part: keyof typeof PARTS, side: number, under = -1): number {
    const isUnder = (bone: number): boolean => under < 0 || (bone !== under && this.rig.fork(bone, under) === under);
    for (const pattern of PARTS[part]) {
      const matches = this.bonesOfSide[side].filter((bone) => pattern.test(this.texts[bone]) && isUnder(bone));
      if (matches.length > 0) return best(matches, (bone) => this.ranks[bone])!;
    }
    return -1;
  }

  /** Left first, if all four are named and shaped like limbs. */
  limbs(): Limbs | undefined {
    const legs = [LEFT, RIGHT].flatMap((side) => this.limb(side, "upperLeg", "lowerLeg", "foot"));
    const arms = [LEFT, RIGHT].flatMap((side) => this.limb(side, "upperArm", "lowerArm", "hand"));
    return legs.length + arms.length === 4 ? { legs, arms } : undefined;
  }

  private limb(side: number, ...[upperPart, lowerPart, endPart]: (keyof typeof PARTS)[]): Limb[] {
    const { rig } = this;
    const upper = this.find(upperPart, side);
    if (upper < 0) return [];
    // Baked rigs may have no hierarchy, and rigs made for IK parent their feet to the root.
    const lower = this.find(lowerPart, side, rig.children[upper].length > 0 ? upper : -1);
    if (lower < 0) return [];
    const carried = this.find(endPart, side, lower);
    const limb = { upper, lower, end: carried < 0 ? this.find(endPart, side) : carried };
    const ratio = rig.apart(upper, lower) / distance(rig.at[lower], rig.endOf(limb));
    return ratio > 1 / 4 && ratio < 4 ? [limb] : [];
  }
}
