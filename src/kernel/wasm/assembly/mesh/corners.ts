import { allocate, intAt, setInt } from "../memory";

/**
 * Lists the corners at each point, as `placesOf` does: `pointCount` + 1 starts, and then the corners. Triangle t has
 * its points at `stride` × t, and its corners are numbered 3 t + k. Free the result with `release`.
 */
export function listCorners(triangles: usize, stride: i32, triangleCount: i32, pointCount: i32): usize {
  const starts = allocate(4 * (pointCount + 1 + 3 * triangleCount)),
    corners = starts + 4 * (pointCount + 1);
  for (let corner = 0; corner < 3 * triangleCount; corner++) {
    const point = intAt(triangles, stride * (corner / 3) + (corner % 3));
    setInt(starts, point, intAt(starts, point) + 1);
  }
  for (let point = 1; point <= pointCount; point++)
    setInt(starts, point, intAt(starts, point) + intAt(starts, point - 1));
  for (let corner = 3 * triangleCount - 1; corner >= 0; corner--) {
    const point = intAt(triangles, stride * (corner / 3) + (corner % 3)),
      at = intAt(starts, point) - 1;
    setInt(starts, point, at);
    setInt(corners, at, corner);
  }
  return starts;
}
