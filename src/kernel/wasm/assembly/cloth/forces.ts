// Gravity, damping and air. They change slowly, so they are summed into an acceleration that several substeps reuse.
import * as layout from "../../clothLayout";
import { FRET_DAMPING, squeezeOf } from "../contact/squeeze";
import { intAt, pointAt, setPoint } from "../memory";
import { add, addScaled, cross, dot, lane0, lane1, lane2, least, length, most, mul, normalize, point, scale, splat, sub, zero } from "../vector";
import { carriedVelocity } from "./frame";
import { Cloth } from "./state";

/** Drag along the surface, as a share of the drag across it. It is what streams a flag out downwind. */
const SKIN_FRICTION: f32 = 0.04;

export function sumForces(cloth: Cloth, duration: f32): void {
  const gravity = cloth.vectorSetting(layout.SETTING_GRAVITY), wind = cloth.vectorSetting(layout.SETTING_WIND);
  const drag = cloth.setting(layout.SETTING_DRAG), gust = cloth.setting(layout.SETTING_GUSTINESS) * length(wind);
  // The rate that takes off exactly 1 - exp(-damping t) of the velocity.
  const even = -Mathf.expm1(-cloth.setting(layout.SETTING_DAMPING) * duration) / duration;
  const slowPhase = phaseOf(cloth, wind, LARGE_EDDY), fastPhase = phaseOf(cloth, wind, SMALL_EDDY);
  const free = cloth.list(layout.LIST_FREE);
  for (let k = 0, count = cloth.size(layout.LIST_FREE); k < count; k++) {
    const index = intAt(free, k), particle = cloth.particle(index);
    // Damping is relative to the animated pose, or it would drag against a wearer who walks.
    const poseVelocity = scale(sub(pointAt(cloth.targets, index), pointAt(cloth.targetsBefore, index)), cloth.progressRate);
    const damping = cloth.squeezes ? least(even + FRET_DAMPING * squeezeOf(cloth, index).fret, most(even, 0.7 / duration)) : even;
    let acceleration = addScaled(gravity, sub(poseVelocity, particle.velocity), damping);
    if (drag > 0) {
      let air = sub(add(wind, carriedVelocity(cloth, particle.base)), particle.velocity);
      if (gust > 0) {
        const waves = wavesAt(particle.position);
        const eddies = add(swell(addScaled(slowPhase, waves, 1 / LARGE_EDDY)), swell(addScaled(fastPhase, waves, 1 / SMALL_EDDY)));
        air = addScaled(air, eddies, 0.5 * gust);
      }
      // Pressure acts along the normal, as ρ Cd |v| (v.n) / 2: drag and lift in one.
      // The rate is capped at what would bring the cloth to the air's speed.
      const normal = pointAt(cloth.normals, index);
      const rate = least(drag * length(air), 1 / duration - damping);
      acceleration = addScaled(acceleration, addScaled(scale(air, SKIN_FRICTION), normal, (1 - SKIN_FRICTION) * dot(air, normal)), rate);
    }
    particle.acceleration = acceleration;
  }
}

// Gusts are a frozen pattern that the wind carries along: for each component, two plane waves of these lengths in metres.
const LARGE_EDDY: f32 = 7.3;
const SMALL_EDDY: f32 = 1.1;

/** A point's distance along three unrelated directions, one for each component of the gust. */
@inline function wavesAt(p: v128): v128 {
  return add(add(mul(lane0(p), point(0.57, 0.83, 0.71)), mul(lane1(p), point(0.61, -0.31, 0.43))), mul(lane2(p), point(-0.55, 0.46, 0.56)));
}

/** The phase at the cloth's origin, in turns. Doubles keep it smooth after hours and far from the world's origin. */
function phaseOf(cloth: Cloth, wind: v128, wavelength: f32): v128 {
  const period: f64 = 100 * <f64>wavelength; // wavesAt has two decimals, so the pattern repeats after this
  const x = (cloth.originX - f32x4.extract_lane(wind, 0) * cloth.time) % period;
  const y = (cloth.originY - f32x4.extract_lane(wind, 1) * cloth.time) % period;
  const z = (cloth.originZ - f32x4.extract_lane(wind, 2) * cloth.time) % period;
  return scale(wavesAt(point(<f32>x, <f32>y, <f32>z)), 1 / wavelength);
}

/** Close to sin(2π turns), from two parabolas. */
@inline function swell(turns: v128): v128 {
  const x = sub(turns, f32x4.nearest(turns));
  return mul(x, sub(splat(8), scale(f32x4.abs(x), 16)));
}

/** Unit normals of the particles' bases or, with `ofTargets`, of the animated pose. */
export function findNormals(cloth: Cloth, ofTargets: bool): void {
  const normals = ofTargets ? cloth.targetNormals : cloth.normals;
  const points = ofTargets ? cloth.targets : cloth.particles;
  const stride = ofTargets ? 1 : layout.PARTICLE_WORDS / 4;
  for (let i = 0; i < cloth.count; i++) setPoint(normals, i, zero());
  const faces = cloth.list(layout.LIST_FACES);
  for (let corner = 0, end = 3 * cloth.size(layout.LIST_FACES); corner < end; corner += 3) {
    const a = intAt(faces, corner), b = intAt(faces, corner + 1), c = intAt(faces, corner + 2);
    const origin = pointAt(points, a * stride);
    const normal = cross(sub(pointAt(points, b * stride), origin), sub(pointAt(points, c * stride), origin));
    setPoint(normals, a, add(pointAt(normals, a), normal));
    setPoint(normals, b, add(pointAt(normals, b), normal));
    setPoint(normals, c, add(pointAt(normals, c), normal));
  }
  for (let i = 0; i < cloth.count; i++) setPoint(normals, i, normalize(pointAt(normals, i)));
}
