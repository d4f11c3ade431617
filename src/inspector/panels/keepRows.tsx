// Files, code and baking.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { Textarea, tokens } from "@fluentui/react-components";
import { DismissRegular } from "@fluentui/react-icons";
import { type ReactElement, useContext, useState } from "react";
import { RECORD_PARAMETERS } from "../../components/baking/recordCloth.js";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { drapeAsCode } from "../../components/saving/index.js";
import { checkOption, numberParameter } from "../../kernel/core.js";
import { type AnyBehavior, type Changes, distinctNames } from "../selection/behaviors.js";
import {
  bakeBonesAsync,
  bakeMeshAsync,
  bakeMorphAsync,
  type Deliver,
  exportAsync,
  loadAsync,
  recordAsync,
  save,
} from "../editing/keeping.js";
import {
  Action,
  ButtonRow,
  Choice,
  FileAction,
  Heading,
  IconAction,
  Row,
  RowScope,
  useStyles,
  WideRow,
} from "./controls.js";
import { type Options, ParameterRow } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

/** A download may not have started when its click returns. */
const URL_LIFETIME = 60_000;

/** It also tells the page, which may be keeping track of unsaved work. */
const downloadFrom =
  (scene: Scene): Deliver =>
  (content, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME);
    const saved = new CustomEvent("drapesave", { detail: content.type, bubbles: true });
    scene.getEngine().getRenderingCanvas()?.dispatchEvent(saved);
  };

/** Copies the settings as code, and shows it too: a page may have no clipboard. */
export function useCode(
  subject: AnyBehavior | Scene,
  owner: object,
): { copy(): Promise<void>; preview: ReactElement | null } {
  const { editor } = useSession();
  const styles = useStyles();
  const [code, setCode] = useState<string>();
  const copy = async (): Promise<void> => {
    let text = "";
    if (!editor.attempt(owner, () => setCode((text = drapeAsCode(subject))))) return;
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    editor.attempt(owner, () =>
      isCopied ? "Copied." : "This page may not use the clipboard. Copy the code from the box.",
    );
  };
  const style = { fontFamily: tokens.fontFamilyMonospace, height: 160, whiteSpace: "pre" };
  const preview =
    code === undefined ? null : (
      <WideRow label="Code">
        <div className={styles.row} style={{ alignItems: "start" }}>
          <Textarea readOnly size="small" className={styles.grow} aria-label="Code" value={code} textarea={{ style }} />
          <IconAction label="Hide the code" icon={<DismissRegular />} onClick={() => setCode(undefined)} />
        </div>
      </WideRow>
    );
  return { copy, preview };
}

export function FileRows(): ReactElement {
  const session = useSession();
  const { editor } = session;
  const { copy, preview } = useCode(editor.scene, editor);
  const download = downloadFrom(editor.scene);
  const disabled = useLive(() => editor.taskOf(editor) !== undefined);
  return (
    <>
      <ButtonRow label="Scene" captioned>
        <Action
          label="Save JSON"
          help="Downloads every Behavior's settings, paint and fixes."
          onClick={() => save(editor, download)}
        />
        <FileAction
          label="Load JSON…"
          help="Puts saved settings on this model."
          accept=".json,application/json"
          disabled={disabled}
          onFile={(file) => loadAsync(editor, file)}
        />
        <Action
          label="Export .glb"
          help="Downloads the scene with its Behaviors inside."
          disabled={disabled}
          onClick={() => (session.release(), exportAsync(editor, download))}
        />
        <Action
          label="Copy as code"
          help="Copies TypeScript that gives the same model all these Behaviors."
          onClick={copy}
        />
      </ButtonRow>
      {preview}
    </>
  );
}

const BAKE_ROWS = {
  solidify: numberParameter({
    default: 0,
    min: 0,
    max: 1,
    unit: "m",
    help: "The thickness of a baked mesh. 0 leaves it a sheet.",
  }),
  duration: RECORD_PARAMETERS.duration,
  frameRate: RECORD_PARAMETERS.frameRate,
};

/** What a Behavior's bake rows are set to. It also owns their notices, which so outlast a change of selection. */
const bakeSettings = new WeakMap<AnyBehavior, Changes>();

/** Any Behavior that shapes a mesh bakes to a new one. Cloth has more ways. */
export function BakeRows({ behavior, cloth }: { behavior: AnyBehavior; cloth?: ClothBehavior }): ReactElement {
  const { editor, viewport } = useSession();
  if (!bakeSettings.has(behavior)) bakeSettings.set(behavior, {});
  const settings = bakeSettings.get(behavior)!;
  const [disabled, clips, clip] = useLive(
    () =>
      [
        !behavior.enabled || editor.taskOf(settings) !== undefined,
        [...editor.scene.animationGroups],
        settings.animationGroup,
      ] as const,
  );
  const options: Options = {
    owner: settings,
    table: BAKE_ROWS,
    get: (name) => settings[name],
    set: (name, value) =>
      editor.attempt(
        settings,
        () => {
          if (name in options.table) checkOption(options.table[name], name, value, "Bake");
          settings[name] = value;
        },
        name,
      ),
  };
  const record = (): Promise<void> => {
    const { animationGroup, duration, frameRate } = settings as {
      animationGroup?: AnimationGroup;
      duration?: number;
      frameRate?: number;
    };
    viewport.holdsClips = false;
    return recordAsync(editor, cloth!, { animationGroup, duration, frameRate }, settings);
  };
  const names = distinctNames(clips);
  return (
    <RowScope.Provider value={`${useContext(RowScope)}bake `}>
      <Heading title="Bake" />
      <ParameterRow options={options} name="solidify" />
      <ButtonRow label="Bake">
        <Action
          label="Bake to mesh"
          help="Adds a static copy of the mesh as it looks now."
          disabled={disabled}
          onClick={() => bakeMeshAsync(editor, behavior, Number(settings.solidify ?? 0), settings)}
        />
        {cloth && (
          <Action
            label="Bake to morph target"
            help="Keeps the present shape as a morph target."
            disabled={disabled}
            onClick={() => bakeMorphAsync(editor, cloth, settings)}
          />
        )}
        {cloth && (
          <Action
            label="Bake to bones"
            help="Replaces the cloth by spring bones that the GPU skins."
            disabled={disabled}
            onClick={() => bakeBonesAsync(editor, cloth)}
          />
        )}
      </ButtonRow>
      {cloth && (
        <>
          <Row label="Clip to record" help={RECORD_PARAMETERS.animationGroup.help}>
            <Choice<unknown>
              label="Clip to record"
              value={clip}
              options={[[undefined, "None"], ...clips.map((one, i) => [one, names[i]] as const)]}
              onChange={(next) => options.set("animationGroup", next)}
            />
          </Row>
          {!clip && <ParameterRow options={options} name="duration" />}
          <ParameterRow options={options} name="frameRate" />
          <ButtonRow label="Record">
            <Action
              label="Record"
              help="Makes an animation that plays with no solver."
              disabled={disabled}
              onClick={record}
            />
          </ButtonRow>
        </>
      )}
      <Status owner={settings} />
    </RowScope.Provider>
  );
}
