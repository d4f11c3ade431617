import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Caption1 } from "@fluentui/react-components";
import { ArrowRedoRegular, ArrowUndoRegular } from "@fluentui/react-icons";
import { type ReactElement, useMemo } from "react";
import { sceneWindOf, setSceneWind } from "../../components/cloth/sceneWind.js";
import { CLOTH_BEHAVIOR_PARAMETERS } from "../../components/cloth/clothOptions.js";
import { SCENE_PARAMETERS } from "../../components/scene/sceneParameters.js";
import { configureDrape, drapeSettingsOf } from "../../components/scene/sceneSettings.js";
import { behaviorsFor, type Changes, KINDS, nodeFor } from "../selection/behaviors.js";
import type { Editor } from "../editing/editor.js";
import { Action, ButtonRow, Toggle, WideRow } from "./controls.js";
import { FigureRows } from "./figureRows.js";
import { FileRows } from "./keepRows.js";
import { type Options, Parameters } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

/** What is not about one Behavior: undo, adding, the scene's settings, and keeping the result. */
export function DrapeSection({ entity }: { entity: object }): ReactElement {
  const { editor } = useSession();
  const node = nodeFor(entity);
  return (
    <div role="region" aria-label="Drape">
      <UndoRow />
      <FigureRows entity={entity} />
      {node && <AddRow node={node} />}
      <FileRows />
      <Status owner={editor} />
      {entity === editor.scene && <SceneRows />}
    </div>
  );
}

function UndoRow(): ReactElement {
  const { editor, viewport } = useSession();
  const [undo, redo, isHeld] = useLive(
    () => [editor.history.nextUndo, editor.history.nextRedo, viewport.holdsClips] as const,
  );
  return (
    <ButtonRow label="History">
      <Action
        label="Undo"
        help={undo && `Undo ${undo} (Ctrl+Z)`}
        icon={<ArrowUndoRegular />}
        disabled={!undo}
        onClick={() => editor.undo()}
      />
      <Action
        label="Redo"
        help={redo && `Redo ${redo} (Ctrl+Y)`}
        icon={<ArrowRedoRegular />}
        disabled={!redo}
        onClick={() => editor.redo()}
      />
      <Toggle
        label="Pause clips"
        help="Holds the figures in their present pose, to paint on."
        on={isHeld}
        onClick={() => editor.attempt(editor, () => (viewport.holdsClips = !isHeld))}
      />
    </ButtonRow>
  );
}

function AddRow({ node }: { node: TransformNode }): ReactElement {
  const { editor } = useSession();
  const present = useLive(() => behaviorsFor(node));
  return (
    <ButtonRow label="Add" captioned>
      {KINDS.map((kind) => (
        <Action
          key={kind.title}
          label={kind.title}
          aria-label={`Add ${kind.title.toLowerCase()}`}
          help={kind.help}
          disabled={!kind.stacks && present.some((behavior) => behavior instanceof kind.Class)}
          onClick={() => editor.add(node, kind, editor)}
        />
      ))}
    </ButtonRow>
  );
}

/** The scene's settings and its wind, as properties that the editor can set and undo. */
function sceneOptions(editor: Editor): Options {
  const { scene } = editor;
  const table = {
    ...SCENE_PARAMETERS,
    wind: { ...CLOTH_BEHAVIOR_PARAMETERS.wind, help: "A wind that every cloth in the scene feels on top of its own." },
  };
  const settings: Changes = {};
  for (const name of Object.keys(table)) {
    Object.defineProperty(settings, name, {
      get: () => (name === "wind" ? sceneWindOf(scene) : (drapeSettingsOf(scene) as Changes)[name]),
      set: (value) => (name === "wind" ? setSceneWind(scene, value) : configureDrape(scene, { [name]: value })),
    });
  }
  return {
    owner: settings,
    table,
    get: (name) => settings[name],
    set: (name, value, continuous) => editor.set(settings, { [name]: value }, { continuous, concerning: name }),
  };
}

function SceneRows(): ReactElement {
  const { editor } = useSession();
  const options = useMemo(() => sceneOptions(editor), [editor]);
  return (
    <>
      <Parameters options={options} />
      <WideRow label="Hint">
        <Caption1>Select a mesh to add cloth, a collider, a fit or a clipping fix.</Caption1>
      </WideRow>
    </>
  );
}
