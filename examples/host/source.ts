import { byId, element } from "./panel.js";
import type { Sample } from "./sample.js";

const TOKENS = {
  comment: /\/\/.*|\/\*\*.*|^\s*\*.*/,
  string: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`/,
  keyword:
    /\b(?:as|async|await|catch|const|else|export|for|from|function|if|import|interface|let|new|of|return|try|type)\b/,
  number: /\b\d[\d.e]*\b/,
};
const TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

/** The lines that a scene is about. */
const USES_DRAPE =
  /(?:\wBehavior|(?:drapeAvatar|wear|fixClipping|transferSkinWeights|copyDrape)Async|setSceneWind|configureDrape)\(/;

function lineOf(line: string): HTMLElement {
  const text = line.trimStart(),
    parts: (Node | string)[] = [];
  let at = 0;
  for (const match of text.matchAll(TOKEN)) {
    const className = Object.keys(TOKENS)[match.slice(1).findIndex(Boolean)];
    parts.push(text.slice(at, match.index), element("span", { className }, match[0]));
    at = match.index + match[0].length;
  }
  const className = line.startsWith("import ")
    ? "imports"
    : USES_DRAPE.test(text) && !text.startsWith("code:")
      ? "ours"
      : "";
  const made = element("div", { className }, ...parts, text.slice(at));
  made.style.setProperty("--indent", `${line.length - text.length}ch`); // a line that wraps hangs under its own start
  return made;
}

async function textOf(path: string): Promise<string> {
  const response = await fetch(path).catch(() => undefined);
  return response?.ok ? response.text() : "// The file could not be fetched.";
}

/** Shows a sample's own file, which the server hands out as it is, scrolled to where it first uses the package. */
export async function showSourceAsync({ id, moreSource }: Sample, signal: AbortSignal): Promise<void> {
  const path = `samples/${id.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())}.ts`,
    pane = byId("source-text");
  byId("source-name").textContent = `examples/${path}`;
  pane.replaceChildren();
  const [own, more] = await Promise.all([textOf(path), moreSource && textOf(moreSource)]);
  if (signal.aborted) return;
  pane.replaceChildren(
    ...(more ? `${own}\n// examples/${moreSource}\n${more}` : own).trimEnd().split(/\r?\n/).map(lineOf),
  );
  const first = pane.querySelector<HTMLElement>(".ours");
  pane.scrollTop = first ? first.offsetTop - pane.offsetTop - pane.clientHeight / 2 : 0;
}
