import { finish } from "../work.js";
import { boundsOf } from "../mesh/measure.js";
import { FACING_SAME } from "../wasm/clippingLayout.js";
import { Layer, type LayerData } from "./layer.js";
import { orient } from "./orient.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** Layers that meet at about this many points say little about their order. */
const FEW = 20;
/** A body may be open at the eyes or the neck, but no more of its points than this are on a border. */
const OPEN_SHARE = 0.03;

/** The indices of the layers, innermost first, judged in the rest pose. Layers that do not meet keep their order. */
export function guessOrder(data: LayerData[], settings: ClippingSettings): number[] {
  const lengths = lengthsOf(settings);
  const layers: Layer[] = [];
  try {
    for (const one of data) finish(orient(layers[layers.push(new Layer(one, lengths, 1)) - 1], [], lengths));
    // From 1, where the other layer is over every point that meets it, to -1, where it is under.
    const leans = layers.map((layer) =>
      layers.map((other) => {
        if (other === layer) return 0;
        const [over, under] = [-1, 1].map(
          (way) => layer.cast(other, way, 0, settings.maxDepth, FACING_SAME).triangles.filter((hit) => hit >= 0).length,
        );
        return (over - under) / (over + under + FEW);
      }),
    );
    const inside = (a: number, b: number): number => leans[a][b] - leans[b][a];
    const left = [...layers.keys()];
    // A whole body goes first even if an outfit made for a slimmer one lies partly under its skin.
    const sizes = layers.map(({ home }) => boundsOf(home).diagonal);
    const largest = sizes.indexOf(Math.max(...sizes));
    const { onBorder } = layers[largest];
    const isBody =
      onBorder.filter(Boolean).length < OPEN_SHARE * onBorder.length &&
      left.some((other) => inside(largest, other) > 0);
    return layers.map((_, place) => {
      if (place === 0 && isBody) return left.splice(largest, 1)[0];
      const doubts = left.map((a) => left.reduce((sum, b) => sum + Math.max(0, inside(b, a)), 0));
      return left.splice(doubts.indexOf(Math.min(...doubts)), 1)[0];
    });
  } finally {
    for (const layer of layers) layer.dispose();
  }
}
