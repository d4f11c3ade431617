import type { Scene } from "@babylonjs/core/scene.js";
import { describe, DrapeError } from "../../kernel/core.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import { CodeWriter } from "./codeWriter.js";
import { KINDS, PHASES } from "./kinds.js";
import { snapshotsOf } from "./serialize.js";
import { settingsOf } from "./settings.js";
import { checkScene, isAlive, type Snapshot, snapshotOf } from "./snapshot.js";

const SUBJECT = "drapeAsCode";

/**
 * A TypeScript module whose `applyDrapeAsync(scene)` gives the same model the present settings: those of one Behavior,
 * or of all in a scene and of the scene itself. Options at their defaults are left out.
 */
export function drapeAsCode(subject: AnyDrapeBehavior | Scene): string {
  const code = new CodeWriter();
  if (KINDS.has((subject as AnyDrapeBehavior)?.name)) {
    const behavior = subject as AnyDrapeBehavior;
    if (!behavior.attachedNode) {
      throw new DrapeError(
        "INVALID_STATE",
        `${SUBJECT}: the ${behavior.name}Behavior is on no mesh. Add it, and await whenReadyAsync().`,
      );
    }
    writeBehavior(code, snapshotOf({ behavior, node: behavior.attachedNode }, isAlive, SUBJECT));
  } else if ("rootNodes" in Object(subject)) {
    writeScene(code, subject as Scene);
  } else {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${SUBJECT}: it was given ${describe(subject)}. Give a Behavior or a Scene.`,
    );
  }
  return code.module("applyDrapeAsync");
}

function writeScene(code: CodeWriter, scene: Scene): void {
  checkScene(scene, SUBJECT);
  const { wind, ...settings } = settingsOf(scene);
  if (Object.keys(settings).length > 0) code.line(`${code.use("configureDrape")}(scene, ${code.value(settings)});`);
  if (wind) code.line(`${code.use("setSceneWind")}(scene, ${code.value(wind)});`);
  for (const snapshot of snapshotsOf(scene, isAlive, SUBJECT)) writeBehavior(code, snapshot);
}

function writeBehavior(code: CodeWriter, { type, node, enabled, options, fix, holds }: Snapshot): void {
  const kept = Object.fromEntries(Object.entries(options).filter(([, value]) => code.canWrite(value)));
  const isOn = enabled && Object.keys(kept).length === Object.keys(options).length;
  const given = isOn ? kept : { ...kept, enabled: false };
  const owner = code.value(node);
  const made = `new ${code.use(`${type}Behavior`)}(${Object.keys(given).length > 0 ? code.value(given) : ""})`;
  if (isOn && (KINDS.get(type)!.phase === PHASES.fit || holds.length > 0)) {
    const name = code.newName(type);
    code.line(`const ${name} = ${made};`, `${owner}.addBehavior(${name}, true);`, `await ${name}.whenReadyAsync();`);
    for (const hold of holds) {
      const holder = code.value(hold.node) + (hold.bone === undefined ? "" : `.skeleton!.bones[${hold.bone}]!`);
      code.line(
        `${code.use("pinToPlaces")}(${name}, ${code.value(hold.vertices)}, ${holder}, ${code.value(hold.places)});`,
      );
    }
  } else {
    code.line(`${owner}.addBehavior(${made}, true);`);
  }
  if (fix) code.line(`${code.use("applyClippingFix")}(${code.value(fix.meshes)}, ${code.value(fix.saved)});`);
}
