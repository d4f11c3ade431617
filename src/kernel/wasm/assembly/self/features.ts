// The nearest points of two features, as four weights: Σ weight × corner is the vector from one to the other.
import { clamp, dot, sub, TINY } from "../vector";

/** Whether the latest nearest points lay inside both features, and not at an end or on a rim. */
export let interior = false;

/** From the triangle abc to the point p. Regions as in Ericson, "Real-Time Collision Detection", 5.1.5. */
export function pointToTriangle(p: v128, a: v128, b: v128, c: v128): v128 {
  const ab = sub(b, a),
    ac = sub(c, a),
    ap = sub(p, a);
  const bb = dot(ab, ab) + TINY,
    bc = dot(ab, ac),
    cc = dot(ac, ac) + TINY,
    pb = dot(ap, ab),
    pc = dot(ap, ac);
  const area = bb * cc - bc * bc;
  let v = cc * pb - bc * pc,
    w = bb * pc - bc * pb;
  interior = v > 0 && w > 0 && v + w < area;
  if (interior) {
    v /= area;
    w /= area;
  } else if (v + w >= area && pb - bb < pc - bc && pc - cc < pb - bc) {
    w = clamp((pc - pb + bb - bc) / (bb - 2 * bc + cc + TINY), 0, 1);
    v = 1 - w;
  } else {
    // The nearer of the sides ab and ac.
    v = clamp(pb / bb, 0, 1);
    w = clamp(pc / cc, 0, 1);
    if (v * (v * bb - 2 * pb) < w * (w * cc - 2 * pc)) w = 0;
    else v = 0;
  }
  return f32x4(1, v + w - 1, -v, -w);
}

/** From the edge cd to the edge ab. */
export function edgeToEdge(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = sub(b, a),
    cd = sub(d, c),
    ca = sub(a, c);
  const bb = dot(ab, ab) + TINY,
    dd = dot(cd, cd) + TINY,
    bd = dot(ab, cd),
    alongB = dot(ab, ca),
    alongD = dot(cd, ca);
  const area = bb * dd - bd * bd;
  let s: f32 = area > 1e-4 * bb * dd ? clamp((bd * alongD - alongB * dd) / area, 0, 1) : 0;
  const t = clamp((bd * s + alongD) / dd, 0, 1);
  interior = s > 0 && s < 1 && t > 0 && t < 1;
  s = clamp((bd * t - alongB) / bb, 0, 1);
  return f32x4(1 - s, s, t - 1, -t);
}
