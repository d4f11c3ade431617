import { edgesOf, nextCorner, slotsFor } from "./topology.js";

export function flipTriangles(triangles: Uint32Array): Uint32Array {
  const flipped = triangles.slice();
  for (let t = 0; t < triangles.length; t += 3) {
    flipped[t + 1] = triangles[t + 2];
    flipped[t + 2] = triangles[t + 1];
  }
  return flipped;
}

/**
 * Winds the faces of a welded mesh so that neighbours agree, and the whole encloses a positive volume.
 * Each connected patch keeps the winding that most of its faces have, so a cavity stays a cavity.
 */
export function windOutward(positions: Float32Array, triangles: Uint32Array): Uint32Array {
  const wound = windAlike(triangles, positions.length / 3);
  return volumeOf(positions, wound) < 0 ? flipTriangles(wound) : wound;
}

/** Six times the volume between the faces and their centre: positive if they face away from it. */
function volumeOf(positions: Float32Array, triangles: Uint32Array): number {
  // The sum of normal . (corner - centre), gathered in one pass. Measuring from the first corner keeps the terms small.
  const [x0, y0, z0] = positions.subarray(3 * triangles[0], 3 * triangles[0] + 3);
  let [volume, normalX, normalY, normalZ, sumX, sumY, sumZ] = [0, 0, 0, 0, 0, 0, 0];
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t],
      b = 3 * triangles[t + 1],
      c = 3 * triangles[t + 2];
    const x = positions[a],
      y = positions[a + 1],
      z = positions[a + 2];
    const ux = positions[b] - x,
      uy = positions[b + 1] - y,
      uz = positions[b + 2] - z;
    const vx = positions[c] - x,
      vy = positions[c + 1] - y,
      vz = positions[c + 2] - z;
    const nx = uy * vz - uz * vy,
      ny = uz * vx - ux * vz,
      nz = ux * vy - uy * vx;
    volume += nx * (x - x0) + ny * (y - y0) + nz * (z - z0);
    normalX += nx;
    normalY += ny;
    normalZ += nz;
    sumX += 3 * (x - x0) + ux + vx;
    sumY += 3 * (y - y0) + uy + vy;
    sumZ += 3 * (z - z0) + uz + vz;
  }
  return volume - (normalX * sumX + normalY * sumY + normalZ * sumZ) / triangles.length;
}

/** Flips the faces that disagree with most of their connected patch. */
export function windAlike(triangles: Uint32Array, pointCount: number): Uint32Array {
  return windsAlike(triangles, pointCount) ? triangles.slice() : rewind(triangles, pointCount);
}

/** Whether no two faces run along an edge the same way. Most meshes pass, at a fraction of the cost of mending one. */
function windsAlike(triangles: Uint32Array, pointCount: number): boolean {
  const lastInSlot = slotsFor(5 * pointCount);
  const mask = lastInSlot.length - 1;
  const previous = new Int32Array(triangles.length);
  for (let side = 0; side < triangles.length; side++) {
    const from = triangles[side];
    // With `from` known, a slot stands for one other end.
    const slot = (6 * from + triangles[nextCorner(side)]) & mask;
    for (let other = lastInSlot[slot]; other >= 0; other = previous[other]) if (triangles[other] === from) return false;
    previous[side] = lastInSlot[slot];
    lastInSlot[slot] = side;
  }
  return true;
}

function rewind(triangles: Uint32Array, pointCount: number): Uint32Array {
  const { sides, edgeOfSide } = edgesOf(triangles, pointCount);
  const wound = triangles.slice();
  const signs = new Int8Array(triangles.length / 3);
  const patch = new Uint32Array(signs.length);
  for (let seed = 0; seed < signs.length; seed++) {
    if (signs[seed] !== 0) continue;
    signs[seed] = 1;
    patch[0] = seed;
    let size = 1;
    let balance = 0;
    for (let i = 0; i < size; i++) {
      const t = patch[i];
      balance += signs[t];
      for (let side = 3 * t; side < 3 * t + 3; side++) {
        const pair = 2 * edgeOfSide[side];
        const other = sides[pair] === side ? sides[pair + 1] : sides[pair + 1] === side ? sides[pair] : -1;
        const neighbour = (other / 3) | 0;
        if (other < 0 || signs[neighbour] !== 0) continue;
        signs[neighbour] = triangles[other] === triangles[side] ? -signs[t] : signs[t];
        patch[size++] = neighbour;
      }
    }
    for (let i = 0; i < size; i++) {
      const t = patch[i];
      if (signs[t] > 0 === balance >= 0) continue;
      wound[3 * t + 1] = triangles[3 * t + 2];
      wound[3 * t + 2] = triangles[3 * t + 1];
    }
  }
  return wound;
}
