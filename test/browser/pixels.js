import { PNG } from "pngjs";

// Hues that only one thing in each sample has, however it is lit.
export const red = (r, g, b) => r > 70 && r > 2.2 * g && r > 1.8 * b && g < b + 12;
export const yellow = (r, g, b) => r > 90 && g > 0.6 * r && b < 0.4 * g;

/** The pixels of a PNG that pass `hue`: how many, their bounds and centroid, and a mask. y grows downwards. */
export function region(png, hue) {
  const { data, width, height } = PNG.sync.read(png),
    mask = new Uint8Array(width * height);
  const found = { mask, count: 0, x: 0, y: 0, left: width, right: -1, top: height, bottom: -1 };
  for (let y = 0, i = 0; y < height; y++)
    for (let x = 0; x < width; x++, i++) {
      if (!hue(data[4 * i], data[4 * i + 1], data[4 * i + 2])) continue;
      mask[i] = 1;
      found.count++;
      found.x += x;
      found.y += y;
      if (x < found.left) found.left = x;
      if (x > found.right) found.right = x;
      if (y < found.top) found.top = y;
      found.bottom = y;
    }
  return { ...found, x: found.x / found.count, y: found.y / found.count };
}

/** The pixels in only one of two regions, as a share of those in either: 0 if they are the same, 1 if they are apart. */
export function mismatch(a, b) {
  const shared = a.mask.reduce((sum, inside, i) => sum + (inside & b.mask[i]), 0);
  return 1 - shared / (a.count + b.count - shared);
}
