// Tells the bones that should swing from those that shape the body, the face or a prop. A telling name settles it.
// Otherwise it goes by the skin that they move: where that lies, how far it reaches from its joint, and how thick it is.
import { HANGING, TRIM } from "../figure/figureData.js";
import { boundsOf } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, cross, distance, dot, dotWith, normalized, subtract, vec3At } from "../mesh/vec3.js";
import { type BodyShape, headShapeOf } from "./bodyShapes.js";
import {
  centreOf,
  humanBoneOver,
  meanOver,
  type Patch,
  patchesOf,
  quantileOf,
  type SkinnedFigure,
} from "./boneSkin.js";

const SWINGS =
  /\b(hair|bangs?|fringe|braid|\w*tails?|ahoge|ears?|earrings?|skirt|dress|robe|cape|cloak|coat|mantle|scarf|sleeve|ribbon|tassel|necktie|mane|antenna)\b|髪|尻尾|しっぽ|耳|スカート|リボン|マント|袖/;
const STAYS =
  /\b(eye\w*|brow|lid|lash|lips?|jaw|chin|mouth|tongue|teeth|cheek|nose|face|twist|roll|ik|pole|target|ctrl|control|corrective|helper|detail|weapon|sword|blade|gun|shield|prop|slot|socket|backpack|glasses)\b|目|眉|捩/;

/** A chain hangs if it points within 60° of straight down. */
const HANGS = 0.5;
/** Skin that a bone swings has its middle at least this many of its own radii from the joint. An eye's lies round it. */
const LEAST_LEVER = 0.9;
/** What stands off the body does so by this share of its length, on average. */
const LEAST_GAP = 0.1;
/** A short chain whose skin is thicker than this share of its length is a pack or a pouch. */
const STOUTEST = 0.15;
/** A vertex this many times as far from its joint as most are is a stray. */
const STRAY = 3;
/** What sticks out of a head ends this many of the skull's radii from its centre. */
const CLEAR_OF_SKULL = 1.25;

export interface FoundChain {
  /** Root first. Each carries skin, or has one below it that does. */
  bones: number[];
  /** Where the last one's skin ends. */
  tip: Vec3;
  /** If not, it sticks out, as an ear does. */
  hangs: boolean;
  /** Of the skin about the bones, the thin way. */
  thickness: number;
}

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\d_.:-]+/g, " ")
    .toLowerCase();

export class ChainFinder {
  private readonly figure: SkinnedFigure;
  private readonly names: string[];
  private readonly patches: Patch[];
  /** Only those that carry skin, or lead to some. */
  private readonly children: number[][];
  private readonly skull: BodyShape | undefined;

  constructor(figure: SkinnedFigure, names: readonly string[]) {
    const { parents, names: humanNames } = figure.bones;
    this.figure = figure;
    this.names = names.map(wordsOf);
    this.patches = patchesOf(figure).map((patch, bone) => this.withoutStrays(patch, bone));
    this.children = names.map(() => []);
    this.patches.forEach(({ points }, leaf) => {
      for (let bone = leaf; (points.length > 0 || humanNames[leaf]) && parents[bone] >= 0; bone = parents[bone])
        if (!this.children[parents[bone]].includes(bone)) this.children[parents[bone]].push(bone);
    });
    const others = [...names.keys()].filter((bone) => !humanNames[bone] && !this.holdsSkull(bone));
    this.skull = headShapeOf(figure, new Set(others));
  }

  /** Those that should swing. */
  find(): FoundChain[] {
    const { parents } = this.figure.bones;
    const visit = (bone: number): FoundChain[] => {
      const chains = this.isFree(bone) && !this.isHub(bone) ? this.chainsFrom(bone) : [];
      return chains.length > 0 && this.swings(chains[0]) ? chains : this.children[bone].flatMap(visit);
    };
    return [...this.names.keys()].filter((bone) => parents[bone] < 0).flatMap(visit);
  }

  /** A bone and all below it. The longest line comes first. None if they carry no skin. */
  chainsFrom(root: number): FoundChain[] {
    const { children, patches, figure } = this;
    const depthOf = (bone: number): number => 1 + Math.max(0, ...children[bone].map(depthOf));
    const [bones, branches] = [[root], [] as number[]];
    while (children[bones.at(-1)!].length > 0) {
      const [longest, ...others] = [...children[bones.at(-1)!]].sort((a, b) => depthOf(b) - depthOf(a));
      bones.push(longest);
      branches.push(...others);
    }
    const last = patches[bones.at(-1)!];
    if (last.points.length === 0) return [];
    const joint = this.placeOf(bones.at(-1)!);
    const centre = centreOf(last, figure.points);
    // A bone at the very end of its skin goes on as the one before it does.
    const onward = bones.length > 1 ? subtract(joint, this.placeOf(bones.at(-2)!)) : undefined;
    const isAhead = !onward || dot(subtract(centre, joint), onward) > 0;
    const along = normalized(isAhead ? subtract(centre, joint) : onward);
    const reach = last.points.reduce((most, point) => Math.max(most, dotWith(figure.points, point, along)), -Infinity);
    const tip = addScaled(joint, along, Math.max(reach - dot(joint, along), onward ? Math.hypot(...onward) / 4 : 0));
    const hangs = dot(normalized(subtract(tip, this.placeOf(root))), figure.up) < -HANGS;
    return [
      { bones, tip, hangs, thickness: this.thicknessOf(bones, tip) },
      ...branches.flatMap((b) => this.chainsFrom(b)),
    ];
  }

  /** It only gathers chains, as the root of a skirt or of a head of hair does. */
  isHub(bone: number): boolean {
    return this.children[bone].length > 1;
  }

  private placeOf(bone: number): Vec3 {
    return vec3At(this.figure.bones.positions, bone);
  }

  /** Painting leaves a few vertices far from the rest. */
  private withoutStrays({ points, weights }: Patch, bone: number): Patch {
    const aways = points.map((point) => distance(vec3At(this.figure.points, point), this.placeOf(bone)));
    const farthest = STRAY * quantileOf(aways, 0.5);
    const isKept = (_: number, i: number): boolean => aways[i] <= farthest;
    return { points: points.filter(isKept), weights: weights.filter(isKept) };
  }

  /** An end marker may have been given the weights of the head itself. */
  private holdsSkull(bone: number): boolean {
    const { bones, points, up } = this.figure;
    const [patch, head] = [this.patches[bone], bones.parents[bone]];
    if (patch.points.length === 0 || bones.names[head] !== "head") return false;
    const own = this.patches[head].points.filter((_, i) => this.patches[head].weights[i] >= 0.5);
    const isAbove = dot(subtract(centreOf(patch, points), this.placeOf(head)), up) > 0;
    return isAbove && (own.length === 0 || boundsOf(points, own).diagonal < this.spreadOf(patch));
  }

  /** The root mean square distance of some skin from its middle. */
  private spreadOf(patch: Patch): number {
    const { points } = this.figure;
    const centre = centreOf(patch, points);
    return Math.sqrt(meanOver(patch, (point) => distance(vec3At(points, point), centre) ** 2));
  }

  private isFree(bone: number): boolean {
    return !this.figure.bones.names[bone] && this.children[bone].every((child) => this.isFree(child));
  }

  private swings(chain: FoundChain): boolean {
    const { figure, names, patches } = this;
    const { bones, tip, thickness } = chain;
    const name = names[bones[0]];
    const owner = figure.bones.names[humanBoneOver(figure.bones, bones[0])];
    // "tail" is also Blender's word for the far end of any bone.
    const isEnd = bones.length === 1 && /\S\s+(tail|end|leaf|top|nub)\b/.test(name) && !/hair|pony|twin/.test(name);
    if (STAYS.test(name) && !/hair/.test(name)) return false;
    if (SWINGS.test(name) && !isEnd) return true;
    if (!owner || !/hips|spine|hest|neck|head|Shoulder|Arm|Leg/.test(owner)) return false;
    // A bone with no skin before one with a telling name only holds it.
    if (bones.slice(1).some((bone) => STAYS.test(names[bone]))) return false;

    const skinned = bones.filter((bone) => patches[bone].points.length > 0);
    const skin: Patch = {
      points: skinned.flatMap((bone) => patches[bone].points),
      weights: skinned.flatMap((bone) => patches[bone].weights),
    };
    const [root, centre] = [this.placeOf(bones[0]), centreOf(skin, figure.points)];
    const spread = this.spreadOf(skin);
    const isOnCloth = meanOver(skin, (point) => Number([HANGING, TRIM].includes(figure.kinds[point]))) > 0.5;
    const length = distance(root, tip);
    if (bones.length === 1 && this.holdsSkull(bones[0])) return false;
    if (owner === "head") return distance(root, centre) > LEAST_LEVER * spread && this.isHair(chain, centre);
    if (/Arm|Leg/.test(owner) && this.liesInLimb(bones[0], centre, spread)) return false;
    if (isOnCloth) return chain.hangs;
    if (distance(root, centre) < LEAST_LEVER * spread) return false;
    if (!(meanOver(skin, (point) => figure.gaps[point]) > LEAST_GAP * length)) return false;
    if (skinned.length > 2) return true;
    const isRigid = skinned.length === 1 && skin.weights.every((weight) => weight > 0.99);
    return !isRigid && thickness < STOUTEST * length && (chain.hangs || skinned.length > 1);
  }

  /** A twist bone's skin is a ring round its limb, however wide the sleeve. */
  private liesInLimb(bone: number, centre: Vec3, spread: number): boolean {
    const { bones } = this.figure;
    const limb = humanBoneOver(bones, bone);
    const next = [...bones.names.keys()].find(
      (other) => bones.names[other] && humanBoneOver(bones, bones.parents[other]) === limb,
    );
    if (next === undefined) return false;
    const axis = normalized(subtract(this.placeOf(next), this.placeOf(limb)));
    return Math.hypot(...cross(subtract(centre, this.placeOf(limb)), axis)) < spread / 2;
  }

  /** Hair, ears and earrings hang from the skull or stick out of it. Brows run across the face, and a jaw starts inside it. */
  private isHair({ bones, tip, hangs }: FoundChain, centre: Vec3): boolean {
    const { skull, figure } = this;
    if (!skull) return hangs;
    const root = this.placeOf(bones[0]);
    const [rootOut, tipOut, skinOut] = [root, tip, centre].map((place) => distance(place, skull.a) / skull.radius);
    const isHigh = dot(subtract(root, skull.a), figure.up) > 0;
    if (hangs) return (isHigh && skinOut > 0.75) || (rootOut > 0.75 && tipOut > CLEAR_OF_SKULL) || tipOut > 2;
    return skinOut > CLEAR_OF_SKULL && (tipOut - rootOut) * skull.radius > distance(root, tip) / 2;
  }

  /** The skin's standard deviation across its stoutest bone, in the direction in which that is least. */
  private thicknessOf(bones: number[], tip: Vec3): number {
    const { patches, figure } = this;
    const widths = bones.flatMap((bone, i) => {
      const patch = patches[bone];
      if (patch.points.length === 0) return [];
      const along = normalized(subtract(i + 1 < bones.length ? this.placeOf(bones[i + 1]) : tip, this.placeOf(bone)));
      const u = normalized(cross(along, Math.abs(along[0]) < 0.7 ? [1, 0, 0] : [0, 1, 0]));
      const centre = centreOf(patch, figure.points);
      const [x, y] = [u, cross(along, u)].map(
        (axis) => (point: number) => dotWith(figure.points, point, axis) - dot(centre, axis),
      );
      const [xx, xy, yy] = [
        [x, x],
        [x, y],
        [y, y],
      ].map(([one, other]) => meanOver(patch, (point) => one(point) * other(point)));
      return Math.sqrt(Math.max(0, (xx + yy) / 2 - Math.hypot((xx - yy) / 2, xy)));
    });
    return Math.max(...widths);
  }
}
