// The manual stays true to the code.
import * as drape from "babylon-drape";
import * as kernel from "babylon-drape/kernel";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const runScript = (...args) => spawnSync(process.execPath, args, { encoding: "utf8" });

test("the parameter reference is what the tables give", () => {
  expect(runScript("scripts/reference.js", "--check")).toMatchObject({ stderr: "", status: 0 });
});

test("the manual names all that is exported, and the reference has a section for whatever takes options", () => {
  const manual = PAGES.map((page) => readFileSync(page, "utf8")).join("\n");
  const headings = readFileSync("docs/reference.md", "utf8")
    .match(/^### .*/gm)
    .join("\n");
  const isIn = (text, name) => new RegExp(`\\b${name}\\b`).test(text);
  const takesOptions = (value) =>
    /^(?:(?:async )?function \w+|class[^]*?constructor)\([^)]*\boptions\b/.test(String(value));
  const exported = Object.entries({ ...drape, ...kernel });
  expect(exported.map(([name]) => name).filter((name) => !isIn(manual, name))).toEqual([]);
  const passedOn = ["DrapeBehavior", "DrapeError"]; // their options are a subclass's, and Error's
  const configurable = exported
    .filter(([name, value]) => !passedOn.includes(name) && takesOptions(value))
    .map(([name]) => name);
  expect(configurable).toEqual(expect.arrayContaining(["bakeToMesh", "parseDrapeAsync", "ClothSim"]));
  expect(configurable.filter((name) => !isIn(headings, name))).toEqual([]);
});

test("every code sample compiles, and a wrong one beside them does not", () => {
  const folder = mkdtempSync(join(tmpdir(), "babylon-drape-"));
  const wrong = join(folder, "wrong.md");
  writeFileSync(
    wrong,
    'Tweed:\n```ts\nflag.addBehavior(new ClothBehavior());\nnew ClothBehavior({ fabric: "tweed" });\n```\n',
  );
  const { stderr } = runScript("scripts/check-samples.js", ...PAGES, wrong);
  rmSync(folder, { recursive: true });
  expect(stderr.trim().split("\n")).toEqual([expect.stringMatching(/wrong\.md:4: .*"tweed"/)]);
});

test("every link between pages leads to a file, and to a heading if it names one", () => {
  const anchorsOf = (page) =>
    [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("troubleshooting explains every error code", () => {
  const codes = readFileSync("src/kernel/errors.ts", "utf8").match(/(?<=\| ")[A-Z_]+/g);
  const page = readFileSync("docs/troubleshooting.md", "utf8");
  expect(codes).toContain("INVALID_OPTION");
  expect(codes.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
