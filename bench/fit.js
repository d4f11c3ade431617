// Shrinkwrap and reprojection beside the same jobs written on three-mesh-bvh. Both sides start from the meshes, so both
// build a tree. The peer does the least that gives the result: it neither checks nor welds its input, and repairs no faces.
import { readObj, reproject, shrinkwrap, subdivide } from "babylon-drape/kernel";
import { BufferAttribute, BufferGeometry, FrontSide, BackSide, Ray, Triangle, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";
import { copyOf } from "./harness/meshes.js";
import { fastestOf, time } from "./harness/timing.js";

const [DENSE, COARSE] = ["sculpts/koala.obj", "sculpts/koala_low_resolution.obj"];
/** In the koala's units: it is 9.3 long. */
const [OFFSET, REACH, TOLERANCE] = [0.02, 0.5, 1e-3];
const LEVELS = 2;

async function load({ readModel }, path) {
  const { positions, indices } = readObj(new TextDecoder().decode(await readModel(path)));
  return { positions, indices: Uint32Array.from(indices) };
}

const geometryOf = ({ positions, indices }) =>
  new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setIndex(new BufferAttribute(indices, 1));

/** Each vertex goes to its closest point, and off it along the line between them, on the outer side of the face. */
function peerShrinkwrap(source, target) {
  const tree = new MeshBVH(geometryOf(target));
  const out = new Float32Array(source.positions.length);
  const [point, normal, face, hit] = [new Vector3(), new Vector3(), new Triangle(), {}];
  const { indices } = target,
    corners = tree.geometry.attributes.position;
  for (let at = 0; at < out.length; at += 3) {
    const first = 3 * tree.closestPointToPoint(point.fromArray(source.positions, at), hit).faceIndex;
    face.setFromAttributeAndIndices(corners, indices[first], indices[first + 1], indices[first + 2]).getNormal(normal);
    point
      .sub(hit.point)
      .setLength(point.dot(normal) < 0 ? -OFFSET : OFFSET)
      .add(hit.point)
      .toArray(out, at);
  }
  return out;
}

/** Each vertex of the subdivided cage looks both ways along its normal, for the nearest face that faces as it does. */
function peerReproject(source, cage) {
  const tree = new MeshBVH(geometryOf(source));
  const { positions, indices: quads } = subdivide(cage, LEVELS); // three.js has no Catmull–Clark, so it borrows ours
  const normals = new Float32Array(positions.length);
  const [one, other, corner, ray] = [new Vector3(), new Vector3(), new Vector3(), new Ray()];
  const diagonal = (at, out) =>
    out.fromArray(positions, 3 * quads[at + 2]).sub(corner.fromArray(positions, 3 * quads[at]));
  for (let at = 0; at < quads.length; at += 4) {
    diagonal(at, one).cross(diagonal(at + 1, other));
    for (let k = at; k < at + 4; k++)
      corner
        .fromArray(normals, 3 * quads[k])
        .add(one)
        .toArray(normals, 3 * quads[k]);
  }
  for (let at = 0; at < positions.length; at += 3) {
    ray.origin.fromArray(positions, at);
    ray.direction.fromArray(normals, at).normalize();
    const ahead = tree.raycastFirst(ray, BackSide, 0, REACH);
    ray.direction.negate();
    (tree.raycastFirst(ray, FrontSide, 0, ahead?.distance ?? REACH) ?? ahead)?.point.toArray(positions, at);
  }
  return positions;
}

/** `share` of the vertices may differ: ours move where faces needed repair, and the peer's where one face misjudges the side. */
function disagreements(ours, theirs, share) {
  let count = 0;
  for (let at = 0; at < theirs.length; at += 3) {
    if (!(Math.hypot(ours[at] - theirs[at], ours[at + 1] - theirs[at + 1], ours[at + 2] - theirs[at + 2]) <= TOLERANCE))
      count++;
  }
  const note = `${count} of ${theirs.length / 3} vertices differ`;
  return { note, faults: ours.length !== theirs.length || count > (share * theirs.length) / 3 ? [note] : [] };
}

function row(name, title, models, jobs, share) {
  async function run(context) {
    const meshes = await Promise.all(models.map((path) => load(context, path)));
    const [ours, peer] = await fastestOf(
      jobs.map((job) => () => {
        const copies = meshes.map(copyOf);
        return time(() => job(...copies));
      }),
    );
    return {
      ours: ours.ms,
      peer: peer.ms,
      against: "three-mesh-bvh",
      ...disagreements(ours.result, peer.result, share),
    };
  }
  return { name, title, atLeast: 6, aim: 10, models, run };
}

const WRAPS = [
  (source, target) => shrinkwrap(source, target, { offset: OFFSET, snap: "outsideSurface" }).positions,
  peerShrinkwrap,
];
const REPROJECTIONS = [
  (source, cage) => reproject(source, cage, { levels: LEVELS, maxDistance: REACH }).sculpt.evaluate().positions,
  peerReproject,
];

export const rows = [
  row("shrinkwrap-cage", "Shrinkwrap, 3,560 vertices onto a koala of 100k triangles", [COARSE, DENSE], WRAPS, 0.001),
  row("shrinkwrap-dense", "Shrinkwrap, the koala's 50k vertices onto 7,116 triangles", [DENSE, COARSE], WRAPS, 0.001),
  row("reproject", "Reprojection of the koala onto 85k vertices", [DENSE, COARSE], REPROJECTIONS, 0.01),
];
