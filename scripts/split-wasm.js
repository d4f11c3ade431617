// Cuts one WebAssembly module in two, with no code in both. The second imports the memory, and the functions and globals
// that it shares, from the exports of the first, as "kernel".
import binaryen from "assemblyscript/binaryen";

const NAME = String.raw`\$(?:"[^"]*"|[^\s()]+)`;
const DEFINITION = new RegExp(String.raw`^ \((func|global) (${NAME})`);
const USE = new RegExp(String.raw`\((call|return_call|func|start|global\.[gs]et) (${NAME})`, "g");

/** The module's top-level forms, in the text format. A function or a global has a `key`, by which others' `uses` name it. */
function formsOf(bytes) {
  const module = binaryen.readBinary(bytes);
  const texts = module.emitText().trimEnd().slice(0, -1).split(/\n(?= \()/).slice(1);
  module.dispose();
  const keyOf = ([, word, name]) => `${word.startsWith("global") ? "global" : "func"} ${name}`;
  return texts.map((text) => {
    const definition = DEFINITION.exec(text);
    return { text, kind: /\w+/.exec(text)[0], key: definition && keyOf(definition), uses: [...text.matchAll(USE)].map(keyOf) };
  });
}

/** The definitions that `roots` lead to, without looking into those of `given`. */
function reachedFrom(roots, forms, given = new Set()) {
  const reached = new Set(roots);
  for (const form of reached) {
    if (!given.has(form)) for (const key of form.uses) reached.add(forms.find((other) => other.key === key));
  }
  return new Set(forms.filter((form) => form.key && reached.has(form)));
}

function binaryOf(texts, keepsNames) {
  const module = binaryen.parseText(`(module\n${texts.join("\n")}\n)`);
  const { SIMD128, BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt } = binaryen.Features;
  module.setFeatures(SIMD128 | BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt);
  if (!module.validate()) throw new Error("Splitting the kernel gave an invalid module.");
  binaryen.setDebugInfo(keepsNames);
  binaryen.setOptimizeLevel(3); // for the order of instructions on the stack
  const bytes = module.emitBinary();
  module.dispose();
  return bytes;
}

/** Returns the two binaries. The second has the exports whose names match `moved`, and the code that only they reach. */
export function splitWasm(bytes, moved, keepsNames) {
  const forms = formsOf(bytes);
  const ofKind = (...kinds) => forms.filter(({ kind }) => kinds.includes(kind));
  if (ofKind("import", "table", "elem").length > 0) throw new Error("The kernel has imports or indirect calls, which cannot be split.");
  const goes = ({ kind, text }) => kind === "export" && moved.test(/"(.*?)"/.exec(text)[1]);
  const [firstRoots, secondRoots] = [ofKind("export", "start", "memory", "data").filter((form) => !goes(form)), forms.filter(goes)];
  const first = reachedFrom(firstRoots, forms);
  const second = [...reachedFrom(secondRoots, forms, first)];
  const shared = second.filter((form) => first.has(form));
  // A function's first line is its signature, and a global's type comes before its value.
  const signatureOf = ({ kind, key, text }) =>
    kind === "func" ? `${text.split("\n")[0]})` : `(${key} ${/\(mut \w+\)|\w+/.exec(text.slice(key.length + 2))[0]})`;
  const textsOf = (...lists) => lists.flatMap((list) => [...list].map(({ text }) => text));
  return [
    [...textsOf(ofKind("type"), first, firstRoots), ...shared.map(({ key }, i) => `(export "${i}" (${key}))`)],
    [
      ...textsOf(ofKind("type")),
      `(import "kernel" "memory" ${ofKind("memory")[0].text})`,
      ...shared.map((form, i) => `(import "kernel" "${i}" ${signatureOf(form)})`),
      ...textsOf(second.filter((form) => !first.has(form)), secondRoots),
    ],
  ].map((texts) => binaryOf(texts, keepsNames));
}
