// The anim drive, as Chaos Cloth calls it: a damped spring from each particle to its animated place. A spring alone keeps
// no silhouette at a sprint unless it is too stiff to swing, so three more effects grow with its frequency.

/** The frequencies, in Hz, at which each is at half strength. */
const HALF_SUPPORT = 0.5;
const HALF_LEAD = 1.35;
const HALF_GIVE = 0.9;
/** Any stiffer spring is rigid within a round of forces. */
const STIFFEST = 1e4;

/** From 0 to 1. */
export const strengthAt = (frequency: number, half: number): number =>
  frequency > 0 ? 1 / (1 + (half / frequency) ** 2) : 0;

/**
 * A particle's PARTICLE_DRIVE, for the upward part of its modelled normal, `slope`.
 * - The artist modelled the garment as it hangs, so gravity would act twice, and a flared skirt would sag. `support` holds
 *   up the part of gravity that pressed on the modelled surface.
 * - `lead` is the least share of the animation's accelerations that the particle is given, and so does not feel.
 * - `give` is how far its rest lengths follow the animated pose.
 */
export function driveOf(
  frequency: number,
  slope: number,
): [angularFrequency: number, support: number, lead: number, give: number] {
  const at = (half: number): number => strengthAt(frequency, half);
  return [2 * Math.PI * Math.min(frequency, STIFFEST), slope * at(HALF_SUPPORT), at(HALF_LEAD), at(HALF_GIVE)];
}
