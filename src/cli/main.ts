#!/usr/bin/env node
// The babylon-drape command. Each command's code is imported when it runs, so that help and mistakes answer at once.
/// <reference types="node" />
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { createRequire } from "node:module";
import { FABRICS } from "../kernel/cloth/fabric.js";
import { complain, EXIT } from "./io/terminal.js";

const { version } = createRequire(import.meta.url)("../../package.json");

const program = new Command("babylon-drape")
  .description("Cloth, springs, fitting and clipping for glTF, VRM and OBJ files. Lengths are in metres.")
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text) => complain(text.replace(/^error: /, "")) });
const examples: string[] = [];

function amount(text: string): number {
  if (text.trim() && Number(text) >= 0 && Number(text) < Infinity) return Number(text);
  throw new InvalidArgumentError("Give a number that is not negative.");
}

const another = (text: string, earlier: string[] = []): string[] => [...earlier, text];

function command(name: string, input: string, description: string, example: string): Command {
  examples.push(`  babylon-drape ${name} ${example}`);
  return program
    .command(name)
    .argument(`<${input}>`)
    .description(description)
    .option("--json", "print the report as JSON, and nothing else")
    .addHelpText("after", `\nExample:\n${examples.at(-1)}`);
}

const writing = (one: Command): Command =>
  one.requiredOption("-o, --output <file>", "the file to write").option("--overwrite", "allow writing over an input");
const sheet = (): Option => new Option("--sheet <png>", "draw the figure before and after");

command("inspect", "avatar", "print what a figure is made of, and what on it hangs", "avatar.glb").action(
  async (input, options) => (await import("./commands/inspect.js")).inspectAsync(input, options),
);

command("check", "avatar", "list clipping, and exit with 1 if any is too deep", "avatar.glb --max-depth 0.005")
  .option("--max-depth <metres>", "the deepest clipping that passes", amount, 0.005)
  .addOption(sheet())
  .action(async (input, options) => (await import("./commands/check.js")).checkAsync(input, options));

writing(command("drape", "avatar", "add cloth and springs, and fix clipping", "avatar.glb -o out.glb --wear coat.glb"))
  .option("--wear <file>", "put a garment on first; file.glb#Coat takes one mesh. Repeat it, innermost first", another)
  .option("--no-cloth", "add no cloth")
  .option("--no-springs", "add no springs")
  .option("--no-clipping", "leave clipping as it is")
  .option("--bones", "bake the cloth to bones and springs")
  .addOption(sheet())
  .action(async (input, options) => (await import("./commands/drape.js")).drapeAsync(input, options));

writing(command("wrap", "obj", "shrinkwrap a mesh onto another", "belt.obj --target body.obj -o out.obj"))
  .requiredOption("--target <obj>", "the mesh to wrap onto")
  .option("--offset <metres>", "the gap to leave", amount)
  .option("--smoothing <rounds>", "how often to even out the displacement", amount)
  .action(async (input, options) => (await import("./commands/wrap.js")).wrapAsync(input, options));

writing(
  command(
    "reproject",
    "obj",
    "subdivide a cage, and give it a sculpt's detail",
    "cage.obj --source sculpt.obj --levels 3 -o out.obj",
  ),
)
  .requiredOption("--source <obj>", "the mesh that has the detail")
  .option("--levels <count>", "how often to subdivide (default: until it is as dense as the source)", amount)
  .option("--max-distance <metres>", "how far a vertex looks (default: a tenth of the cage)", amount)
  .action(async (input, options) => (await import("./commands/reproject.js")).reprojectAsync(input, options));

writing(
  command(
    "simulate",
    "obj",
    "drop a cloth, and keep its last shape",
    "cloth.obj --collider sphere.obj --fabric silk --seconds 3 -o out.obj",
  ),
)
  .option("--collider <obj>", "a mesh that the cloth cannot pass. Repeat it for several", another)
  .addOption(new Option("--fabric <name>", "what it is made of").choices(Object.keys(FABRICS)).default("cotton"))
  .option("--seconds <seconds>", "how long it falls", amount, 3)
  .option("--pins <vertices>", "those that stay put, counted from 1 as in the file: 1,32", (text) =>
    text.split(",").map(amount),
  )
  .option("--thickness <metres>", "the gap kept to colliders", amount)
  .option("--self-collision", "keep the cloth from passing through itself")
  .action(async (input, options) => (await import("./commands/simulate.js")).simulateAsync(input, options));

program.addHelpText(
  "after",
  `\nExamples:\n${examples.join("\n")}\n\nIt exits with 0, with 1 if a check fails, or with 2 for bad input.`,
);

// A reader such as head may stop early.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) complain(error instanceof Error ? error.message : String(error));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT.badInput;
}
