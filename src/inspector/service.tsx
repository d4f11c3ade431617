import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { IDisposable, Scene } from "@babylonjs/core/scene.js";
import {
  type IPropertiesService,
  type ISceneContext,
  type ISceneExplorerService,
  type ISelectionService,
  PropertiesServiceIdentity,
  SceneContextIdentity,
  SceneExplorerServiceIdentity,
  SelectionServiceIdentity,
} from "@babylonjs/inspector";
import { BeakerRegular } from "@fluentui/react-icons";
import type { ReactElement } from "react";
import { drapeBehaviorsOf } from "../components/behavior/drapeBehavior.js";
import "../gltf/loader.js";
import { type AnyBehavior, behaviorsFor, hasSurface, kindOf, KINDS } from "./selection/behaviors.js";
import { skinnedMeshesFor } from "./editing/figureJob.js";
import { pickDrawn, rayThrough } from "./selection/picking.js";
import { Session } from "./editing/session.js";
import { WearJob } from "./editing/wearJob.js";
import { BehaviorSection } from "./panels/behaviorSection.js";
import { DrapeSection } from "./panels/drapeSection.js";
import { SessionContext } from "./panels/session.js";
import { WearPanel } from "./panels/wearPanel.js";
import { reselectAcrossRotations } from "./workarounds.js";

/** How often the panels look for live figures and for changes made in code, in milliseconds. */
const POLL_INTERVAL = 200;
/** Ahead of the Inspector's own sections, which count from 0. */
const FIRST_ORDER = -100;

type Services = [IPropertiesService, ISceneExplorerService, ISelectionService];

/**
 * The panels as a service, for those who open the Inspector themselves.
 * @example
 * ShowInspector(scene, { serviceDefinitions: [DrapeInspectorService] });
 */
export const DrapeInspectorService = {
  friendlyName: "Drape",
  consumes: [
    SceneContextIdentity,
    PropertiesServiceIdentity,
    SceneExplorerServiceIdentity,
    SelectionServiceIdentity,
  ] as [
    typeof SceneContextIdentity,
    typeof PropertiesServiceIdentity,
    typeof SceneExplorerServiceIdentity,
    typeof SelectionServiceIdentity,
  ],
  factory(context: ISceneContext, ...services: Services): IDisposable {
    let parts: IDisposable[] = [];
    const serve = (scene: Scene | null): void => {
      for (const part of parts.reverse()) part.dispose();
      parts = scene ? partsFor(new Session(scene), ...services) : [];
    };
    serve(context.currentScene);
    const observer = context.currentSceneObservable.add(serve);
    return { dispose: () => (observer.remove(), serve(null)) };
  },
};

function partsFor(session: Session, ...[properties, explorer, selection]: Services): IDisposable[] {
  const { onChangedObservable } = session.editor;
  const timer = setInterval(() => onChangedObservable.notifyObservers(), POLL_INTERVAL);
  const observer = selection.onSelectedEntityChanged.add(() => session.release());
  return [
    session,
    { dispose: () => (clearInterval(timer), observer.remove()) },
    ...["Drape", ...KINDS.map(({ title }) => title), "Wear"].map((identity, i) =>
      properties.addSection({ identity, order: FIRST_ORDER + i }),
    ),
    addPanels(session, properties, selection),
    addExplorerSection(session, explorer),
    listenForKeys(session),
    selectOnTap(session, selection),
    reselectAcrossRotations(selection),
  ];
}

function addPanels(session: Session, properties: IPropertiesService, selection: ISelectionService): IDisposable {
  const { scene, onChangedObservable } = session.editor;
  const add = (
    section: string,
    shows: (entity: unknown) => boolean,
    render: (entity: object) => ReactElement,
  ): IDisposable => {
    const component = ({ context }: { context: object }): ReactElement => (
      <SessionContext.Provider value={session}>{render(context)}</SessionContext.Provider>
    );
    const predicate = (entity: unknown): entity is object => shows(entity);
    return properties.addSectionContent({ key: `Drape ${section}`, predicate, content: [{ section, component }] });
  };
  const parts = [
    add(
      "Drape",
      (entity) =>
        entity === scene || hasSurface(entity) || Boolean(kindOf(entity)) || skinnedMeshesFor(entity, scene).length > 0,
      (entity) => <DrapeSection entity={entity} />,
    ),
    add(
      "Wear",
      (entity) => WearJob.of(session.editor, entity) !== undefined,
      (entity) => <WearPanel entity={entity} />,
    ),
    ...KINDS.map((kind) =>
      add(
        kind.title,
        (entity) => behaviorsFor(entity).some((behavior) => behavior instanceof kind.Class),
        (entity) => <BehaviorSection entity={entity} kind={kind} />,
      ),
    ),
  ];

  const { all, onAddedObservable, onRemovedObservable } = drapeBehaviorsOf(scene);
  const nodes = new WeakMap(all.map((behavior) => [behavior, behavior.attachedNode]));
  const refresh = (behavior: AnyBehavior): void => {
    if (behavior.attachedNode) nodes.set(behavior, behavior.attachedNode);
    else if (selection.selectedEntity === behavior)
      selection.selectedEntity = nodes.get(behavior)?.isDisposed() ? scene : nodes.get(behavior)!;
    // The Inspector asks the predicates again only when its list of contents changes.
    add(
      "Drape",
      () => false,
      () => <></>,
    ).dispose();
    onChangedObservable.notifyObservers();
  };
  const observers = [onAddedObservable.add(refresh), onRemovedObservable.add(refresh)];
  return {
    dispose: () => (observers.forEach((observer) => observer.remove()), parts.forEach((part) => part.dispose())),
  };
}

function addExplorerSection({ editor }: Session, explorer: ISceneExplorerService): IDisposable {
  const { all, onAddedObservable, onRemovedObservable } = drapeBehaviorsOf(editor.scene);
  return explorer.addSection<AnyBehavior>({
    displayName: "Drape",
    order: FIRST_ORDER,
    getRootEntities: () => [...all],
    getEntityDisplayInfo(behavior) {
      // The Inspector offers to edit any name that it can write, and a Behavior's name is its kind.
      Object.defineProperty(behavior, "name", { writable: false });
      const read = (): string =>
        `${behavior.attachedNode?.name}: ${kindOf(behavior)?.title}${behavior.enabled ? "" : " (off)"}`;
      const onChange = new Observable<void>();
      let name = read();
      const observer = editor.onChangedObservable.add(() => {
        if (!behavior.attachedNode || name === read()) return;
        name = read();
        onChange.notifyObservers();
      });
      return {
        get name() {
          return name;
        },
        onChange,
        dispose: () => observer.remove(true),
      };
    },
    entityIcon: () => <BeakerRegular />,
    getEntityAddedObservables: () => [onAddedObservable],
    getEntityRemovedObservables: () => [onRemovedObservable],
  });
}

function listenForKeys(session: Session): IDisposable {
  const page = session.editor.scene.getEngine().getRenderingCanvas()?.ownerDocument ?? document;
  const listener = (event: KeyboardEvent): void => {
    // A text field has its own undo.
    const isTyping = (event.composedPath()[0] as HTMLElement).matches?.(
      "textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=file])",
    );
    if (!isTyping && !event.defaultPrevented && session.pressKey(event)) event.preventDefault();
  };
  page.addEventListener("keydown", listener);
  return { dispose: () => page.removeEventListener("keydown", listener) };
}

/** Babylon sends no tap after a drag, so looking round selects nothing. */
function selectOnTap({ editor: { scene }, viewport }: Session, selection: ISelectionService): IDisposable {
  const observer = scene.onPointerObservable.add(({ event }) => {
    const picked =
      event.button === 0 && !viewport.tool && pickDrawn(scene, rayThrough(scene, scene.pointerX, scene.pointerY));
    if (picked) selection.selectedEntity = picked;
  }, PointerEventTypes.POINTERTAP);
  return { dispose: () => observer.remove() };
}
