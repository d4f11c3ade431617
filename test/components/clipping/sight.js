// How much of a fix can be seen, by three-mesh-bvh's rays: it shares no code with the search.
import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";

const { cos, max, PI, sin, sqrt } = Math;

/** Directions spread evenly over the sphere. */
const SKY = Array.from({ length: 48 }, (_, i) => {
  const y = 1 - (2 * i + 1) / 48,
    turn = i * PI * (3 - sqrt(5));
  return new Vector3(sqrt(1 - y * y) * cos(turn), y, sqrt(1 - y * y) * sin(turn));
});

function geometryOf({ positions, indices }) {
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
  return geometry.setIndex(new BufferAttribute(Uint32Array.from(indices), 1));
}

/**
 * The largest moves of the innermost layer, in metres, between two lists of `{ positions, indices }` in one pose:
 * - `inView`, of a vertex that is left seeing over half of its sky;
 * - `glimpsed`, of one that is left seeing over a quarter of it.
 */
export function dentsOf(before, after) {
  const skin = geometryOf(before[0]),
    trees = after.map((layer) => new MeshBVH(geometryOf(layer)));
  skin.computeVertexNormals();
  const [ray, normal, was] = [new Ray(), new Vector3(), new Vector3()],
    worst = { inView: 0, glimpsed: 0 };
  const isOpen = (direction) =>
    ray.direction.copy(direction) && !trees.some((tree) => tree.raycastFirst(ray, DoubleSide));
  for (let i = 0; i < before[0].positions.length; i += 3) {
    const move = ray.origin.fromArray(after[0].positions, i).distanceTo(was.fromArray(before[0].positions, i));
    if (move <= worst.inView) continue;
    ray.origin.addScaledVector(normal.fromArray(skin.attributes.normal.array, i), 0.0003);
    const sky = SKY.filter((direction) => direction.dot(normal) > 0),
      share = sky.filter(isOpen).length / sky.length;
    if (share > 0.5) worst.inView = move;
    if (share > 0.25) worst.glimpsed = max(worst.glimpsed, move);
  }
  return worst;
}
