import { finish } from "../fit/work.js";
import { FACING_SAME } from "../wasm/clippingLayout.js";
import { Layer, type LayerData } from "./layer.js";
import { orient } from "./orient.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** The indices of the layers, innermost first, judged in the rest pose. Layers that do not meet keep their order. */
export function guessOrder(data: LayerData[], settings: ClippingSettings): number[] {
  const lengths = lengthsOf(settings);
  const layers: Layer[] = [];
  try {
    for (const one of data) finish(orient(layers[layers.push(new Layer(one, lengths, 1)) - 1], [], lengths));
    // The share of one layer's points that have another over them.
    const beneath = layers.map((layer) =>
      layers.map((other) => {
        if (other === layer) return 0;
        return layer.cast(other, -1, 0, settings.maxDepth, FACING_SAME).triangles.filter((triangle) => triangle >= 0).length;
      }));
    const above = layers.map((layer) =>
      layers.map((other) => {
        if (other === layer) return 0;
        return layer.cast(other, 1, 0, settings.maxDepth, FACING_SAME).triangles.filter((triangle) => triangle >= 0).length;
      }));
    const lean = (a: number, b: number): number => (beneath[a][b] - above[a][b]) / (beneath[a][b] + above[a][b] + FEW);
    const inside = (a: number, b: number): number => lean(a, b) - lean(b, a);
    const left = [...layers.keys()];
    return layers.map(() => {
      const doubts = left.map((a) => left.reduce((sum, b) => sum + Math.max(0, inside(b, a)), 0));
      return left.splice(doubts.indexOf(Math.min(...doubts)), 1)[0];
    });
  } finally {
    for (const layer of layers) layer.dispose();
  }
}

/** Layers that meet at about this many points say little about their order. */
const FEW = 20;
