// Draws shaded triangles and a few capitals, without a GPU.
import { PNG } from "pngjs";

export type Color = readonly [number, number, number];

export interface Solid {
  /** In pixels from the top left, with z towards the viewer. */
  points: Float32Array;
  triangles: ArrayLike<number>;
  color: Color;
  /** Vertices to draw in the warning colour. */
  marked?: ReadonlySet<number>;
}

export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

const BACKGROUND = 244;
const WARNING: Color = [255, 20, 30];
const LIGHT = [-0.35, -0.45, 0.82];
/** Each pixel of the file is the mean of this many, squared. */
const SAMPLES = 2;
const GLYPH_ORDER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:";
/** Five columns of seven pixels for each, in hexadecimal, with the top row in the lowest bit. */
const GLYPHS = (
  "7e0909097e 7f49494936 3e41414122 7f4141413e 7f49494941 7f09090901 3e4149497a 7f0808087f 00417f4100 2040413f01 " +
  "7f08142241 7f40404040 7f020c027f 7f0408107f 3e4141413e 7f09090906 3e4151215e 7f09192946 2649494932 01017f0101 " +
  "3f4040403f 1f2040201f 3f4038403f 6314081463 0304780403 6151494543 3e5149453e 00427f4000 6251494946 2241494936 " +
  "1814127f10 2745454539 3e49494932 0171090503 3649494936 264949493e 0060600000 0808080808 4040404040 0036360000"
).split(" ");

export class Picture {
  private readonly colors: Uint8ClampedArray;
  private readonly depths: Float32Array;

  constructor(
    private readonly width: number,
    private readonly height: number,
  ) {
    this.depths = new Float32Array(SAMPLES ** 2 * width * height).fill(-Infinity);
    this.colors = new Uint8ClampedArray(3 * this.depths.length).fill(BACKGROUND);
  }

  draw({ points, triangles, color, marked }: Solid, area: Area): void {
    const [left, top, right, bottom] = [area.left, area.top, area.left + area.width, area.top + area.height].map(
      (edge) => SAMPLES * edge,
    );
    for (let t = 0; t < triangles.length; t += 3) {
      const corners = [triangles[t], triangles[t + 1], triangles[t + 2]];
      const [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = corners.map((vertex) =>
        [0, 1, 2].map((k) => SAMPLES * points[3 * vertex + k]),
      );
      const normal = [
        (by - ay) * (cz - az) - (bz - az) * (cy - ay),
        (bz - az) * (cx - ax) - (bx - ax) * (cz - az),
        (bx - ax) * (cy - ay) - (by - ay) * (cx - ax),
      ];
      const facing =
        (Math.sign(normal[2]) * (normal[0] * LIGHT[0] + normal[1] * LIGHT[1] + normal[2] * LIGHT[2])) /
        Math.hypot(...normal);
      const shade = 0.4 + 0.6 * Math.max(0, facing);
      const shaded = (corners.every((vertex) => marked?.has(vertex)) ? WARNING : color).map((value) => shade * value);
      const [lastX, lastY] = [Math.min(right - 1, Math.max(ax, bx, cx)), Math.min(bottom - 1, Math.max(ay, by, cy))];
      for (let y = Math.max(top, Math.ceil(Math.min(ay, by, cy))); y <= lastY; y++) {
        for (let x = Math.max(left, Math.ceil(Math.min(ax, bx, cx))); x <= lastX; x++) {
          const u = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / normal[2];
          const v = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / normal[2];
          const [depth, pixel] = [az + u * (bz - az) + v * (cz - az), y * SAMPLES * this.width + x];
          if (!(u >= 0 && v >= 0 && u + v <= 1 && depth > this.depths[pixel])) continue;
          this.depths[pixel] = depth;
          this.colors.set(shaded, 3 * pixel);
        }
      }
    }
  }

  /** Each character takes 6 × 7 dots of `size` pixels. One that the font lacks is left blank. */
  write(text: string, left: number, top: number, size: number, color: Color = [40, 40, 40]): void {
    const dot = SAMPLES * size;
    [...text.normalize("NFD").replace(/\p{M}/gu, "").toUpperCase()].forEach((character, place) => {
      const columns = Buffer.from(GLYPHS[GLYPH_ORDER.indexOf(character)] ?? "", "hex");
      for (let y = 0; y < 7 * dot; y++) {
        for (let x = 0; x < 5 * dot; x++) {
          const pixel = (SAMPLES * top + y) * SAMPLES * this.width + SAMPLES * left + 6 * dot * place + x;
          if ((columns[Math.floor(x / dot)] >> Math.floor(y / dot)) & 1) this.colors.set(color, 3 * pixel);
        }
      }
    });
  }

  toPng(): Uint8Array {
    const { width, height, colors } = this;
    const png = new PNG({ width, height });
    for (let i = 0; i < png.data.length; i++) {
      const [x, y, k] = [(i >> 2) % width, Math.floor((i >> 2) / width), i % 4];
      let sum = 0;
      for (let s = 0; s < SAMPLES ** 2; s++)
        sum +=
          colors[3 * ((SAMPLES * y + Math.floor(s / SAMPLES)) * SAMPLES * width + SAMPLES * x + (s % SAMPLES)) + k];
      png.data[i] = k === 3 ? 255 : sum / SAMPLES ** 2;
    }
    return PNG.sync.write(png);
  }
}
