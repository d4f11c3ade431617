// Cuts a layer into parts, one for each bone that leads some of its points, and finds the parts that adjoin.
import type { Layer } from "./layer.js";

/** Parts share a joint if some point has more than this weight on each. */
const LEAST_WEIGHT = 0.2;

export interface Parts {
  count: number;
  ofPoint: Int32Array;
  /** At `count * a + b`: 1 if a and b are one part, or share a joint. */
  adjoins: Uint8Array;
}

export function partsOf({ count: pointCount, influences, data }: Layer): Parts {
  const [{ starts, joints, weights }, { boneOfJoint }] = [influences, data.articulation!];
  const partOfBone = new Map<number, number>();
  const ofPoint = Int32Array.from({ length: pointCount }, (_, point) => {
    let leading = starts[point];
    for (let i = leading + 1; i < starts[point + 1]; i++) if (weights[i] > weights[leading]) leading = i;
    const bone = boneOfJoint[joints[leading]];
    return partOfBone.get(bone) ?? partOfBone.set(bone, partOfBone.size).get(bone)!;
  });
  const count = partOfBone.size;
  const adjoins = new Uint8Array(count * count);
  ofPoint.forEach((part, point) => {
    const followed = [part];
    for (let i = starts[point]; i < starts[point + 1]; i++)
      if (weights[i] > LEAST_WEIGHT) followed.push(partOfBone.get(boneOfJoint[joints[i]]) ?? part);
    for (const a of followed) for (const b of followed) adjoins[count * a + b] = 1;
  });
  return { count, ofPoint, adjoins };
}
