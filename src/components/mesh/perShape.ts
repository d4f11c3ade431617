import type { Surface } from "./surface.js";

/**
 * Makes a function of a surface that runs once for all the copies of a mesh. Its result may not depend on where a copy
 * stands, and is shared, so no one may change it.
 */
export function perShape<T>(make: (surface: Surface) => T): (surface: Surface) => T {
  const known = new WeakMap<object, T>();
  return (surface) => {
    const key = surface.welded.triangles; // copies share it
    if (!known.has(key)) known.set(key, make(surface));
    return known.get(key)!;
  };
}
