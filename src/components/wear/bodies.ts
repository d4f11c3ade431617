// Reads the figure that wears a garment, and the one that the garment was made for.
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import {
  BODY,
  DrapeError,
  EXTREMITY,
  HANGING,
  MAX_FIT_VERTICES,
  OWN_CLOTHES,
  PROP,
  type WearBody,
  type Wearer,
  WORN,
} from "../../kernel/core.js";
import { Avatar } from "../avatar/avatar.js";
import { type Figure, meshesOfFigure } from "../avatar/figure.js";
import { isShown } from "../avatar/figureData.js";
import { isUsable, rigOf } from "../avatar/rigs.js";
import { isBakedCorrective, isCorrective } from "../mesh/correctiveTargets.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import { targetsOf } from "../mesh/morphCopy.js";
import { STAGES } from "../mesh/stack.js";
import { Surface } from "../mesh/surface.js";
import { notHumanoidError, type Reading, readSurface } from "./reading.js";

const LIMBS = ["leftUpperArm", "rightUpperArm", "leftLowerLeg", "rightLowerLeg"] as const;

export interface WearerReading extends Reading {
  wearer: Wearer;
  /** The mesh whose skeleton and space the garments take, and its place in the surface. */
  main: AbstractMesh;
  mainIndex: number;
  skeleton: Skeleton;
  /** For each of the wearer's morphs. */
  leaders: MorphTarget[];
}

const namedIn = (figure: Figure): AbstractMesh[] =>
  [figure]
    .flat()
    .flatMap((node: TransformNode) => [...meshesAt(node), ...node.getChildMeshes()])
    .filter(isUsable);

/** A body may be hidden as a whole, as the one that a garment was made for often is. */
const shownOf = (meshes: AbstractMesh[]): AbstractMesh[] => (meshes.some(isShown) ? meshes.filter(isShown) : meshes);

const read = (meshes: AbstractMesh[], subject: string): Reading =>
  readSurface(new Surface(meshes, subject, MAX_FIT_VERTICES, undefined, STAGES.last));

function hasEveryLimb({ data: { bones, influences } }: Reading): boolean {
  const nameOf = (bone: number): string | undefined =>
    bone >= 0 ? (bones.names[bone] ?? nameOf(bones.parents[bone])) : undefined;
  const moved = new Set(influences.joints.filter((_, i) => influences.weights[i] > 0.5));
  const names = [...moved].map((bone) => nameOf(bone | 0));
  return LIMBS.every((name) => names.includes(name));
}

/** The meshes that were named, if they are a whole body, and otherwise all that their bones move. Props are left out. */
function readOwn(
  figure: Figure,
  isLeftOut: (mesh: AbstractMesh) => boolean,
  subject: string,
): { reading: Reading; clothes: AbstractMesh[] } {
  const all = meshesOfFigure(figure, subject).filter((mesh) => !isLeftOut(mesh));
  if (!all.some(({ skeleton }) => skeleton)) {
    const fault = `"${[figure].flat()[0].name}" has no body but the garments`;
    throw new DrapeError("INVALID_ARGUMENT", `${subject}: ${fault}. Give another figure, or fewer garments.`);
  }
  const named = shownOf(
    namedIn(figure)
      .filter((mesh) => all.includes(mesh))
      .filter((mesh, i, list) => list.indexOf(mesh) === i),
  );
  let reading = named.length > 0 ? read(named, subject) : undefined;
  const meshes = reading && hasEveryLimb(reading) ? named : [...new Set([...named, ...shownOf(all)])];
  const avatar = meshes.length > 1 ? Avatar.of(meshes, subject) : undefined;
  const kindOf = (mesh: AbstractMesh): "skin" | "clothes" | "prop" => {
    if (!avatar?.meshes.includes(mesh)) return "skin";
    const kinds = avatar.kindsOf(mesh).filter((kind) => kind >= 0);
    const countOf = (wanted: number): number => kinds.filter((kind) => kind === wanted).length;
    const { isHeld, pieceOfPoint, usedByMesh } = avatar.anatomy;
    const isLoose = !mesh.skeleton && 2 * (countOf(PROP) + countOf(HANGING)) > kinds.length;
    if (isLoose || usedByMesh[avatar.meshes.indexOf(mesh)].every((point) => isHeld[pieceOfPoint[point]])) return "prop";
    return 2 * (countOf(BODY) + countOf(EXTREMITY)) > kinds.length ? "skin" : "clothes";
  };
  const kinds = meshes.map(kindOf);
  const kept = kinds.includes("skin") ? meshes.filter((_, i) => kinds[i] !== "prop") : meshes;
  if (!reading || kept.length !== named.length || meshes !== named) reading = read(kept, subject);
  return { reading, clothes: kinds.includes("skin") ? meshes.filter((_, i) => kinds[i] === "clothes") : [] };
}

function bodyOf(
  { mesh, surface, pointsOfMesh }: Reading,
  clothes: AbstractMesh[],
  worn: AbstractMesh[] = [],
): WearBody {
  const layers = new Uint8Array(mesh.points.length / 3);
  surface.sources.forEach((source, s) => {
    const layer = worn.includes(source.mesh) ? WORN : clothes.includes(source.mesh) ? OWN_CLOTHES : 0;
    if (layer) for (const point of pointsOfMesh[s]) layers[point] = layer;
  });
  return { ...mesh, layers };
}

/** The body that garments were made for. It need not be rigged. */
export function readFormer(figure: Figure, isLeftOut: (mesh: AbstractMesh) => boolean, subject: string): WearBody {
  const named = [...new Set(namedIn(figure))].filter((mesh) => !isLeftOut(mesh));
  if (named.length > 0 && !named.some(rigOf)) return bodyOf(read(shownOf(named), subject), []);
  const { reading, clothes } = readOwn(figure, isLeftOut, subject);
  if (!reading.mesh.rig)
    throw notHumanoidError(subject, [figure].flat()[0].name, reading.bones, "Leave from out, or give a humanoid.");
  return bodyOf(reading, clothes);
}

/** The figure without anything that it was given to wear. */
export function readBare(
  figure: Figure,
  isLeftOut: (mesh: AbstractMesh) => boolean,
  subject: string,
): ReturnType<typeof readOwn> {
  const name = [figure].flat()[0].name;
  const named = namedIn(figure);
  if (named.length > 0 && !named.some(rigOf)) throw notHumanoidError(subject, name, [], "Give a rigged figure.");
  const own = readOwn(figure, isLeftOut, subject);
  if (!own.reading.mesh.rig)
    throw notHumanoidError(subject, name, own.reading.bones, "Give a figure with two arms and two legs.");
  return own;
}

/** The bare figure, with the garments `under` on it. */
export function readWearer(
  { reading: bare, clothes }: ReturnType<typeof readOwn>,
  under: AbstractMesh[],
  subject: string,
): WearerReading {
  const own = bare.surface.sources.map(({ mesh }) => mesh);
  const reading = under.length > 0 ? read([...own, ...under], subject) : bare;
  const { sources, bindMatrices } = reading.surface;
  const rankOf = (s: number): number =>
    (sources[s].skeleton?.bones.length ?? 0) + sources[s].triangles.length / 2 ** 32;
  const mainIndex = [...own.keys()].reduce((best, s) => (rankOf(s) > rankOf(best) ? s : best));

  // Meshes share a morph by its name. A fix dents the body away from clothes, which must not follow.
  const morphs = new Map<string, { leader: MorphTarget; shifts: Float32Array }>();
  for (const s of new Set([mainIndex, ...sources.keys()])) {
    const [{ mesh, base, authored }, m] = [sources[s], bindMatrices[s]];
    const lasting = targetsOf(authoredUnder(mesh, -Infinity).morphTargetManager);
    targetsOf(authored.morphTargetManager).forEach((target, i) => {
      const [shape, key] = [target.getPositions(), target.name || `#${i}`];
      if (shape?.length !== base.length || isCorrective(target) || isBakedCorrective(target)) return;
      if (!morphs.has(key) && s < own.length)
        morphs.set(key, { leader: lasting[i] ?? target, shifts: new Float32Array(reading.mesh.points.length) });
      const shifts = morphs.get(key)?.shifts;
      reading.pointsOfMesh[s].forEach((point, vertex) => {
        const at = 3 * vertex;
        for (let k = 0; shifts && point >= 0 && k < 3; k++) {
          shifts[3 * point + k] =
            (shape[at] - base[at]) * m[k] +
            (shape[at + 1] - base[at + 1]) * m[4 + k] +
            (shape[at + 2] - base[at + 2]) * m[8 + k];
        }
      });
    });
  }
  const list = [...morphs.values()];
  const wearer = {
    ...bodyOf(reading, clothes, under),
    rig: reading.mesh.rig!,
    morphs: list.map(({ leader, shifts }) => ({
      shifts,
      influence: Number.isFinite(leader.influence) ? leader.influence : 0,
    })),
  };
  const { mesh: main, skeleton } = sources[mainIndex];
  return { ...reading, wearer, main, mainIndex, skeleton: skeleton!, leaders: list.map(({ leader }) => leader) };
}
