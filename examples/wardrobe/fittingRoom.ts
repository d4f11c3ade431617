// The garments that a figure has been given, and the list in which they are reordered and taken off.
import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { type Figure, wearAsync, type Worn } from "babylon-drape";
import { element } from "../host/panel.js";
import type { Stage } from "../host/sample.js";
import { garmentOf } from "../viewer/showModel.js";

interface Hanger {
  node: TransformNode;
  isOn: boolean;
  worn?: Worn;
}

/** What is not on show is not downloaded either. */
function show(node: TransformNode, isShown: boolean): void {
  node.setEnabled(isShown);
  for (const part of [node, ...node.getChildMeshes(true).filter((mesh) => garmentOf(mesh) === node)])
    part.doNotSerialize = !isShown;
}

export class FittingRoom {
  /** Innermost first. */
  private readonly _hangers: Hanger[] = [];
  private readonly _list = element("ol", { className: "outfit", ariaLabel: "Outfit, innermost first" });
  private _busy: Promise<void> = Promise.resolve();

  constructor(
    private readonly _stage: Stage,
    private readonly _figure: Figure,
  ) {
    _stage.panel.add(this._list);
    _stage.takeGarments(_figure, ({ containers, meshes }) => this.addAsync(meshes, containers));
  }

  /** Puts garments on, outermost. If one cannot be worn, none is, and their files are disposed. */
  async addAsync(meshes: AbstractMesh[], files: AssetContainer[] = []): Promise<void> {
    const added = [...new Set(meshes.map(garmentOf))].map((node) => ({ node, isOn: true }));
    for (const mesh of meshes) mesh.alwaysSelectAsActiveMesh = true;
    for (const { node } of added) show(node, false);
    try {
      await this._changeAsync(() => this._hangers.push(...added) - added.length);
      this._stage.studio.add(...meshes);
    } catch (error) {
      for (const { worn } of this._hangers.splice(this._hangers.indexOf(added[0]), added.length)) worn?.dispose();
      for (const file of files) file.dispose();
      this._showList();
      throw error;
    }
  }

  /** Shows or hides something that the figure came in, and fits the garments to what is left. */
  showOwn(node: TransformNode, isShown: boolean): void {
    this._change(() => (show(node, isShown), 0));
  }

  private _change(edit: () => number): void {
    const { panel, signal } = this._stage;
    this._changeAsync(edit).catch((error) => signal.aborted || panel.complain("The outfit did not go on.", error));
  }

  /** `edit` returns the first layer that it has changed. That and all over it go on afresh. */
  private _changeAsync(edit: () => number): Promise<void> {
    const { panel, signal } = this._stage;
    const done = this._busy.then(async () => {
      const changed = this._hangers.slice(edit());
      this._showList();
      for (const { node, worn } of [...changed].reverse()) {
        worn?.dispose();
        show(node, false);
      }
      for (const hanger of changed.filter(({ isOn }) => isOn)) {
        panel.say(`Fitting “${hanger.node.name}”…`);
        hanger.worn = await wearAsync(hanger.node, { on: this._figure, signal });
        show(hanger.node, true);
      }
      const reports = this._hangers.flatMap(({ isOn, worn }) => (isOn ? worn!.report : []));
      panel.say(`${reports.length} ${reports.length === 1 ? "garment is" : "garments are"} on.`);
      panel.report("Report", reports.join("\n"));
    });
    this._busy = done.catch(() => {});
    this._stage.beforeDownload(this._busy);
    return done;
  }

  private _showList(): void {
    const hangers = this._hangers;
    const rowOf = (hanger: Hanger, at: number): HTMLElement => {
      const { name } = hanger.node;
      const onchange = (): void => this._change(() => ((hanger.isOn = !hanger.isOn), hangers.indexOf(hanger)));
      const moveIn = (): number => {
        const to = Math.max(0, hangers.indexOf(hanger) - 1);
        hangers.splice(to, 0, ...hangers.splice(hangers.indexOf(hanger), 1));
        return to;
      };
      const ariaLabel = `Move ${name} in`;
      return element(
        "li",
        {},
        element("button", { ariaLabel, title: ariaLabel, hidden: at === 0, onclick: () => this._change(moveIn) }, "⇄"),
        element(
          "label",
          {},
          element("input", { type: "checkbox", role: "switch", checked: hanger.isOn, onchange }),
          name,
        ),
      );
    };
    this._list.replaceChildren(...hangers.map(rowOf));
  }
}
