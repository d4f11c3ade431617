import { Triangle, Vector3 } from "three";

const TOLERANCE = 1e-4; // metres, on a ball of radius 1
const GRAZING_RAYS = 1e-4; // the share of rays that rounding may send either way at an edge

const at = (array, i) => new Vector3().fromArray(array, 3 * i);

function distanceToTriangle({ positions, indices }, t, point) {
  const triangle = new Triangle(...[0, 1, 2].map((k) => at(positions, indices[3 * t + k])));
  return triangle.closestPointToPoint(point, new Vector3()).distanceTo(point);
}

/**
 * Gives the faults. It holds answers to the reference's hits and distances, and to themselves: each point must lie on the triangle
 * it names, at the distance it states. Triangle numbers are not compared, as neighbours tie along shared edges.
 */
export function check({ inputs: [origins, directions] }, mesh, { triangles, distances, points }, reference) {
  const agrees = (i) => {
    if (reference.triangles[i] === -1 || triangles[i] === -1) return triangles[i] === reference.triangles[i];
    const [origin, point] = [at(origins, i), at(points, i)];
    const errors = [
      distances[i] - reference.distances[i],
      distanceToTriangle(mesh, triangles[i], point),
      directions
        ? origin.addScaledVector(at(directions, i), distances[i]).distanceTo(point)
        : origin.distanceTo(point) - distances[i],
    ];
    return errors.every((error) => Math.abs(error) <= TOLERANCE);
  };
  const queries = reference.triangles.length;
  const wrong = [...reference.triangles.keys()].filter((i) => !agrees(i));
  const allowed = directions ? GRAZING_RAYS * queries : 0;
  return wrong.length > allowed ? [`${wrong.length} of ${queries} answers disagree, first at query ${wrong[0]}`] : [];
}
