import type { ReactElement } from "react";
import type { ColliderBehavior } from "../../components/colliders/colliderBehavior.js";
import { movableOf } from "../editing/colliderList.js";
import { GizmoRow } from "./colliderRows.js";
import { OverlayRows } from "./overlayRows.js";
import { optionsOf, Parameters } from "./parameters.js";
import { useSession } from "./session.js";

export function ColliderPanel({ behavior }: { behavior: ColliderBehavior }): ReactElement {
  const movable = movableOf(behavior.attachedNode!);
  return (
    <>
      {movable && <GizmoRow owner={behavior} collider={movable} />}
      <OverlayRows behavior={behavior} names={["colliders"]} />
      <Parameters options={optionsOf(useSession().editor, behavior)} />
    </>
  );
}
