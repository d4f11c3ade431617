import { edgesOf, triple } from "../harness/meshes.js";
import { FRAMES } from "./world.js";

const LIMITS = { meanStretch: 0.01, p99Stretch: 0.1, depth: 0.005, pinDrift: 0.001 };
const BINS = 10_000;

const apart = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]);

function edgeLengths(p, edges) {
  const lengths = new Float32Array(edges.length);
  for (let e = 0; e < edges.length; e++) {
    const a = 3 * edges[e].a;
    const b = 3 * edges[e].b;
    lengths[e] = Math.sqrt((p[a] - p[b]) ** 2 + (p[a + 1] - p[b + 1]) ** 2 + (p[a + 2] - p[b + 2]) ** 2);
  }
  return lengths;
}

/** The mean and 99th percentile of |length / rest - 1|. A histogram is far cheaper than sorting. */
function stretchOf(lengths, rest) {
  const counts = new Uint32Array(BINS + 1);
  let sum = 0;
  for (let e = 0; e < rest.length; e++) {
    const stretch = Math.abs(lengths[e] / rest[e] - 1);
    sum += stretch;
    counts[Math.min(BINS, Math.round(stretch * BINS))]++;
  }
  let bin = 0;
  for (let seen = counts[0]; seen < 0.99 * rest.length;) seen += counts[++bin];
  return { mean: sum / rest.length, p99: bin / BINS };
}

function centreOf(positions) {
  const centre = [0, 0, 0];
  for (let i = 0; i < positions.length; i++) centre[i % 3] += (3 * positions[i]) / positions.length;
  return centre;
}

/** Judges one run of a scene, frame by frame. Stretch is averaged over the frames; the rest is the worst seen. */
export class Gate {
  quality = { meanStretch: 0, p99Stretch: 0, depth: 0, pinDrift: 0, offTarget: Infinity };
  #lowest = Infinity;

  constructor(scene) {
    this.scene = scene;
    this.edges = edgesOf(scene.mesh);
    this.rest = edgeLengths(scene.mesh.positions, this.edges);
  }

  watch(positions) {
    const {
      quality,
      edges,
      rest,
      scene: { mesh, pins, depth, target },
    } = this;
    const stretch = stretchOf(edgeLengths(positions, edges), rest);
    quality.meanStretch += stretch.mean / FRAMES;
    quality.p99Stretch += stretch.p99 / FRAMES;
    for (let i = 0; depth && i < positions.length; i += 3) {
      quality.depth = Math.max(quality.depth, depth(positions[i], positions[i + 1], positions[i + 2]));
    }
    for (const pin of pins) {
      quality.pinDrift = Math.max(quality.pinDrift, apart(triple(positions, pin), triple(mesh.positions, pin)));
    }
    const centre = centreOf(positions);
    if (centre[1] < this.#lowest) {
      this.#lowest = centre[1];
      quality.offTarget = apart(centre, target.at);
    }
  }

  /** True once no later frame could save the run. */
  get lost() {
    return this.#over(LIMITS).length > 0;
  }

  /** Why the run, finished or lost, fails; empty if it passes. */
  get faults() {
    return this.#over(this.lost ? LIMITS : { offTarget: this.scene.target.within });
  }

  #over(limits) {
    return Object.entries(limits)
      .filter(([name, limit]) => !(this.quality[name] <= limit)) // NaN fails too
      .map(([name, limit]) => `${name} ${this.quality[name].toPrecision(3)} > ${limit}`);
  }
}
