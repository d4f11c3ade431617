import { drapeAvatarAsync, drapeBehaviorsOf, humanoidOf } from "../../index.js";
import { readGltfAsync } from "../files/gltfFile.js";
import { aboutFileAsync } from "../io/disk.js";
import { quoted, report, type ReportOptions } from "../io/terminal.js";
import { describeAvatar, describeBehaviors } from "../stage/reports.js";
import { Stage } from "../stage/stage.js";

export async function inspectAsync(input: string, options: ReportOptions): Promise<void> {
  const stage = new Stage();
  const { root, animationGroups } = await stage.loadAsync(await readGltfAsync(input));
  const carried = describeBehaviors("It carries:", drapeBehaviorsOf(stage.scene).all);
  const draped = await aboutFileAsync("cannot inspect", input, () =>
    drapeAvatarAsync(root, { cloth: false, clipping: false }),
  );
  const avatar = describeAvatar(draped.report);
  const humanoid = stage.scene.skeletons.map((skeleton) => humanoidOf(skeleton)).find(Boolean) ?? {};
  const bones = Object.fromEntries(
    Object.entries(humanoid).map(([name, bone]) => [name, (bone as { name: string }).name]),
  );
  const clips = animationGroups.map(({ name }) => name);
  report(options, { ...avatar.facts, bones, clips, behaviors: carried.facts }, [
    ...avatar.lines,
    `Humanoid bones: ${Object.keys(bones).length}${bones.hips ? `, with ${quoted(bones.hips)} as the hips` : ""}`,
    `Clips: ${clips.map(quoted).join(", ") || "none"}`,
    ...carried.lines,
  ]);
}
