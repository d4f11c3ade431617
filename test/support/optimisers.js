import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const COMMANDS = {
  "gltf-transform": (input, output) => ["node_modules/@gltf-transform/cli/bin/cli.js", "optimize", input, output],
  gltfpack: (input, output) => ["node_modules/gltfpack/cli.js", "-i", input, "-o", output, "-kn", "-ke", "-kv"],
};

export const OPTIMISERS = Object.keys(COMMANDS);

/** A .glb after that tool's own command line. */
export function optimised(tool, bytes, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), "babylon-drape-"));
  const [input, output] = ["in.glb", "out.glb"].map((name) => join(folder, name));
  try {
    writeFileSync(input, bytes);
    execFileSync(process.execPath, [...COMMANDS[tool](input, output), ...flags], { stdio: "pipe" });
    return new Uint8Array(readFileSync(output));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
