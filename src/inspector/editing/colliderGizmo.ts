import { PositionGizmo } from "@babylonjs/core/Gizmos/positionGizmo.js";
import { RotationGizmo } from "@babylonjs/core/Gizmos/rotationGizmo.js";
import { ScaleGizmo } from "@babylonjs/core/Gizmos/scaleGizmo.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { UtilityLayerRenderer } from "@babylonjs/core/Rendering/utilityLayerRenderer.js";
import { meshesAt } from "../../components/mesh/findMeshes.js";
import type { Primitive } from "../../kernel/core.js";
import type { Editor } from "./editor.js";
import { type EditableShape, isEditableShape, placed, placementOf, plainShape } from "./shapes.js";

export const GIZMO_MODES = ["move", "turn", "size"] as const;

export type GizmoMode = (typeof GIZMO_MODES)[number];

/** A collider's node, or a shape in a cloth's list. */
export type Movable = TransformNode | EditableShape;

/** Handles on a collider. Each drag is one step to undo. */
export class ColliderGizmo {
  readonly collider: Movable;
  readonly mode: GizmoMode;
  readonly gizmo: PositionGizmo | RotationGizmo | ScaleGizmo;
  private readonly layer: UtilityLayerRenderer;

  constructor(editor: Editor, collider: Movable, mode: GizmoMode, owner: object) {
    this.collider = collider;
    this.mode = mode;
    const layer = (this.layer = new UtilityLayerRenderer(editor.scene));
    this.gizmo =
      mode === "move"
        ? new PositionGizmo(layer, 2)
        : mode === "turn"
          ? new RotationGizmo(layer, 32, false, 2)
          : new ScaleGizmo(layer, 2);
    // Babylon cannot turn an unevenly scaled node about its own axes. Only sizing needs them.
    if (mode !== "size") this.gizmo.updateGizmoRotationToMatchAttachedMesh = false;
    if (isEditableShape(collider)) this.holdShape(editor, collider, owner);
    else this.holdNode(editor, collider);
  }

  dispose(): void {
    if (this.layer.utilityLayerScene.isDisposed) return;
    this.gizmo.dispose();
    this.layer.dispose();
  }

  private holdNode(editor: Editor, node: TransformNode): void {
    const { gizmo } = this;
    const read = (): (() => void) => {
      const [position, rotation, scaling] = [node.position.clone(), node.rotation.clone(), node.scaling.clone()];
      const quaternion = node.rotationQuaternion?.clone();
      return () => {
        node.position.copyFrom(position);
        node.scaling.copyFrom(scaling);
        node.rotation.copyFrom(rotation);
        node.rotationQuaternion = quaternion?.clone() ?? null;
      };
    };
    let undo = read();
    gizmo.attachedNode = node;
    // A file's mesh often lies far from its origin, where handles would be out of sight.
    this.layer.utilityLayerScene.onBeforeCameraRenderObservable.add(() => {
      const offset = centreOf(meshesAt(node))?.subtractInPlace(node.getAbsolutePosition());
      if (this.mode === "move" && offset) gizmo.additionalTransformNode = this.shifted(offset);
    });
    gizmo.onDragStartObservable.add(() => (undo = read()));
    gizmo.onDragEndObservable.add(() =>
      editor.attempt(editor, () => editor.history.record({ label: `${this.mode} collider`, undo, redo: read() })),
    );
  }

  private shifted(offset: Vector3): TransformNode {
    const node = this.gizmo.additionalTransformNode ?? new TransformNode("offset", this.layer.utilityLayerScene);
    node.position.copyFrom(offset);
    node.computeWorldMatrix(true);
    return node;
  }

  private holdShape(editor: Editor, shape: EditableShape, owner: object): void {
    const {
      gizmo,
      layer: { utilityLayerScene: scene },
    } = this;
    const handle = new TransformNode("handle", scene);
    let dragged: Primitive | undefined;
    const follow = (): void => {
      if (dragged) return;
      const { position, rotation } = placementOf(plainShape(shape));
      Object.assign(handle, { position, rotationQuaternion: rotation, scaling: Vector3.One() }).computeWorldMatrix(
        true,
      );
    };
    follow();
    scene.onBeforeRenderObservable.add(follow);
    gizmo.attachedNode = handle;
    gizmo.onDragStartObservable.add(() => (dragged = plainShape(shape)));
    gizmo.onDragObservable.add(() => {
      const next = placed(dragged!, handle.position, handle.rotationQuaternion!, handle.scaling);
      editor.set(shape, next, { label: `${this.mode} collider`, continuous: true, owner });
    });
    gizmo.onDragEndObservable.add(() => {
      dragged = undefined;
      editor.history.endGesture();
    });
  }
}

function centreOf(meshes: AbstractMesh[]): Vector3 | undefined {
  if (meshes.length === 0) return undefined;
  const sum = new Vector3();
  for (const mesh of meshes) sum.addInPlace(mesh.getBoundingInfo().boundingBox.centerWorld);
  return sum.scaleInPlace(1 / meshes.length);
}
