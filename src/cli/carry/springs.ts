import { EXTENDED_COLLIDER, SPRING_BONE, type VrmSprings } from "../../gltf/vrmSpringFormat.js";
import { append, type Json } from "../files/gltfFile.js";
import { declare } from "./materials.js";

/** Adds the exported springs that the file lacks to its VRMC_springBone, for other players. Its own stay as they are. */
export function carrySprings(json: Json, exported: Json, numberOf: (exportedNode: number) => number): void {
  const from = exported.extensions?.[SPRING_BONE] as Required<VrmSprings> | undefined;
  if (!from) return;
  declare(json, SPRING_BONE);
  const to = ((json.extensions ??= {})[SPRING_BONE] ??= { specVersion: "1.0" }) as VrmSprings;
  const taken = new Set(to.springs?.flatMap(({ joints = [] }) => joints.map(({ node }) => node)));
  const once = (copyOf: (number: number) => number): ((number: number) => number) => {
    const copies: number[] = [];
    return (number) => (copies[number] ??= copyOf(number));
  };
  const colliderOf = once((number) => {
    const collider = from.colliders[number];
    if (collider.extensions) declare(json, EXTENDED_COLLIDER);
    return append((to.colliders ??= []), { ...collider, node: numberOf(collider.node!) });
  });
  const groupOf = once((number) =>
    append((to.colliderGroups ??= []), { colliders: from.colliderGroups[number].colliders!.map(colliderOf) }),
  );
  for (const { joints = [], colliderGroups, center, ...rest } of from.springs) {
    if (taken.has(numberOf(joints[0].node!))) continue;
    (to.springs ??= []).push({
      ...rest,
      joints: joints.map((joint) => ({ ...joint, node: numberOf(joint.node!) })),
      colliderGroups: colliderGroups?.map(groupOf),
      center: center === undefined ? center : numberOf(center),
    });
  }
}
