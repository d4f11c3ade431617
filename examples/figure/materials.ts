import type { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { CREAM, fabricMaterial, paintTexture, plainMaterial, RED } from "../host/materials.js";
import { girthAt, SKIRT_LENGTH, WAIST_V } from "./dress.js";
import type { Figure } from "./figure.js";

const SKIN = "#e6bda2";
const HAIR = "#43271c";
const DOT_SPACING = 0.052;
const DOT_RADIUS = 0.0068;

/** Polka dots between a hem band and a belt. Each row is stretched against the dress's girth, so the dots come out round. */
function paintDress(pen: CanvasRenderingContext2D, colour: string): void {
  const vPerMetre = WAIST_V / SKIRT_LENGTH;
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = CREAM;
  for (const [from, to] of [
    [0, 0.03],
    [0.043, 0.051],
    [WAIST_V - 0.016, WAIST_V + 0.022],
  ])
    pen.fillRect(0, from, 1, to - from);
  for (let row = 0, v = 0.09; v < WAIST_V - 0.03; row++, v += 0.85 * DOT_SPACING * vPerMetre) {
    const girth = girthAt(v),
      count = Math.round(girth / DOT_SPACING);
    for (let dot = 0; dot <= count; dot++) {
      pen.beginPath();
      pen.ellipse((dot + (row % 2) / 2) / count, v, DOT_RADIUS / girth, DOT_RADIUS * vPerMetre, 0, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

/** The half of the face that the texture holds, in metres: out from the nose, and up from FACE_Y. */
const FACE_WIDTH = 0.1;
const FACE_Y = 1.48;
const FACE_HEIGHT = 0.2;

/** A mannequin's painted face: a brow, a closed eye and lips. */
function paintFace(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = SKIN;
  pen.fillRect(0, 0, 1, 1);
  pen.scale(0.001 / FACE_WIDTH, 0.001 / FACE_HEIGHT); // millimetres
  const blush = pen.createRadialGradient(42, 74, 0, 42, 74, 24);
  blush.addColorStop(0, "rgb(226 120 110 / 0.35)");
  blush.addColorStop(1, "rgb(226 120 110 / 0)");
  const shapes = [
    [blush, "M 10 40 H 80 V 110 H 10 Z"],
    [HAIR, "M 15 121 Q 36 132 53 119 Q 36 128 15 118.5 Z"],
    [HAIR, "M 16 102 Q 31 94 51 105 Q 33 87 16 102 Z"],
    [RED, "M 0 54 Q 4 58 9 55 L 19 51 Q 10 41 0 42 Z"],
    ["#8c1d28", "M 0 50.4 L 19 51 Q 9 48.5 0 49 Z"],
  ] as const;
  for (const [style, path] of shapes) {
    pen.fillStyle = style;
    pen.fill(new Path2D(path));
  }
}

/** Mirrored about the nose, so there is no seam. The rest of the body falls on the texture's plain border. */
function faceUVs(positions: ArrayLike<number>): number[] {
  return Array.from({ length: positions.length / 3 }, (_, i) => [
    (0.085 * Math.atan2(Math.abs(positions[3 * i]), positions[3 * i + 2])) / FACE_WIDTH,
    (positions[3 * i + 1] - FACE_Y) / FACE_HEIGHT,
  ]).flat();
}

export function dressMaterial(scene: Scene, colour: string, pixels: number): PBRMaterial {
  return fabricMaterial(paintTexture(scene, pixels, pixels / 2, (pen) => paintDress(pen, colour)));
}

export function paintFigure({ root, body, hair, shoes, dress }: Figure): void {
  const scene = root.getScene();
  body.setVerticesData("uv", faceUVs(body.getVerticesData("position")!));
  body.material = Object.assign(plainMaterial(scene, "#ffffff", 0.52), {
    albedoTexture: paintTexture(scene, 256, 512, paintFace),
  });
  hair.material = plainMaterial(scene, HAIR, 0.45);
  shoes.material = plainMaterial(scene, RED, 0.3);
  dress.material = dressMaterial(scene, RED, 2048);
}
