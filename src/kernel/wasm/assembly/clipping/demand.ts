/** What a pose asks of a place on a garment: that direction . move >= need, with the move in the world at rest. */
@unmanaged export class Demand {
  x: f32;
  y: f32;
  z: f32;
  /** Negative if it has room. */
  need: f32;
  /** The place, by the weights of a triangle's second and third corners. */
  triangle: i32;
  v: f32;
  w: f32;
  /** The surface that it stands for. */
  area: f32;
  /** How hard it may push, and how hard it does. */
  strength: f32;
  push: f32;

  /** Its fourth lane is 0. */
  @inline get direction(): v128 {
    return f32x4.replace_lane(v128.load(changetype<usize>(this)), 3, 0);
  }


  @inline set direction(vector: v128) {
    v128.store(changetype<usize>(this), f32x4.replace_lane(vector, 3, this.need));
  }
}
