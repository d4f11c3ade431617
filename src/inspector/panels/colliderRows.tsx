// Gizmos, and a cloth's list of colliders.
import { ArrowMoveRegular, DismissRegular } from "@fluentui/react-icons";
import { type ReactElement, useContext } from "react";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import type { ColliderEntry, Colliders } from "../../components/cloth/clothOptions.js";
import { checkCollider, type Primitive } from "../../kernel/core.js";
import { type AnyBehavior, distinctNames } from "../selection/behaviors.js";
import { GIZMO_MODES, type GizmoMode, type Movable } from "../editing/colliderGizmo.js";
import { automaticColliders, movableOf, nameOfEntry, shapeFor } from "../editing/colliderList.js";
import { labelOf } from "../editing/parameterLayout.js";
import { type EditableShape, isEditableShape, plainShape, SHAPE_KINDS } from "../editing/shapes.js";
import {
  ButtonRow,
  Choice,
  IconAction,
  NumberField,
  Row,
  RowScope,
  Toggle,
  useStyles,
  VectorField,
  WideRow,
} from "./controls.js";
import { ParameterFrame, type ParameterProps, useGarments, useOption } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

function useGrip(
  owner: AnyBehavior,
  collider: Movable | undefined,
): [GizmoMode | undefined, (mode: GizmoMode | undefined) => void] {
  const { viewport } = useSession();
  const held = useLive(() => (collider && viewport.gizmo?.collider === collider ? viewport.gizmo.mode : undefined));
  return [
    held,
    (mode) => {
      if (!mode) return viewport.dropTool();
      viewport.overlayOf(owner).colliders = true;
      viewport.grip(owner, collider!, mode);
    },
  ];
}

export function GizmoRow({ owner, collider }: { owner: AnyBehavior; collider: Movable }): ReactElement {
  const [held, grip] = useGrip(owner, collider);
  return (
    <ButtonRow label="Gizmo" captioned>
      {GIZMO_MODES.map((mode) => (
        <Toggle
          key={mode}
          label={labelOf(mode)}
          on={held === mode}
          onClick={() => grip(held === mode ? undefined : mode)}
        />
      ))}
    </ButtonRow>
  );
}

/** A shape's fields, in the scene's units. */
function ShapeRows({ shape }: { shape: EditableShape }): ReactElement {
  const { editor } = useSession();
  const fields = useLive(() =>
    Object.entries(plainShape(shape)).filter(([name]) => name !== "kind" && name !== "rotation"),
  );
  const set = (name: string, value: unknown): unknown =>
    editor.attempt(shape, () => checkCollider({ ...plainShape(shape), [name]: value } as Primitive, "Collider")) &&
    editor.set(shape, { [name]: value });
  return (
    <>
      {fields.map(([name, value]) => (
        <Row key={name} label={labelOf(name)}>
          {Array.isArray(value) ? (
            <VectorField label={labelOf(name)} value={value} onChange={(next) => set(name, next)} />
          ) : (
            <NumberField label={labelOf(name)} value={value as number} onChange={(next) => set(name, next)} />
          )}
        </Row>
      ))}
      <Status owner={shape} />
    </>
  );
}

function Entry({
  cloth,
  entry,
  name,
  onRemove,
}: {
  cloth: ClothBehavior;
  entry: ColliderEntry;
  name: string;
  onRemove(): void;
}): ReactElement {
  const styles = useStyles();
  const movable = movableOf(entry);
  const [held, grip] = useGrip(cloth, movable);
  return (
    <>
      <WideRow label="Collider">
        <div className={styles.row} style={{ paddingLeft: 12 }}>
          <span className={`${styles.grow} ${styles.ellipsis}`}>{name}</span>
          {movable && (
            <IconAction
              label={`Edit ${name}`}
              icon={<ArrowMoveRegular />}
              onClick={() => grip(held ? undefined : "move")}
            />
          )}
          <IconAction label={`Remove ${name}`} icon={<DismissRegular />} onClick={onRemove} />
        </div>
      </WideRow>
      {held && <GizmoRow owner={cloth} collider={movable!} />}
      {held && isEditableShape(entry) && <ShapeRows shape={entry} />}
    </>
  );
}

export function ColliderListRows({ options, name }: ParameterProps): ReactElement {
  const cloth = options.owner as ClothBehavior;
  const { scene } = useSession().editor;
  const scope = useContext(RowScope);
  const value = useOption({ options, name }) as Colliders;
  const all = [value].flat();
  const [list, isAuto] = [all.filter((entry) => entry !== "auto"), all.includes("auto")];
  const setList = (entries: ColliderEntry[], withAuto = isAuto): unknown =>
    set(!withAuto ? entries : entries.length > 0 ? ["auto", ...entries] : "auto");
  const set = (next: unknown): unknown => options.set(name, next);
  const names = distinctNames(list.map((entry) => ({ name: nameOfEntry(entry) })));
  const offers: (readonly [ColliderEntry | Primitive["kind"], string])[] = [
    ...SHAPE_KINDS.map((kind) => [kind, `New ${kind}`] as const),
    ...useGarments(options.node),
    ...scene.skeletons.map((skeleton) => [skeleton, nameOfEntry(skeleton)] as const),
  ];
  return (
    <>
      <ParameterFrame options={options} name={name} value={value}>
        <Choice
          label="Colliders"
          value={isAuto}
          options={[
            [true, "Auto"],
            [false, "Only those listed"],
          ]}
          onChange={(next) =>
            next !== isAuto && setList(next ? list : [...new Set([...automaticColliders(cloth), ...list])], next)
          }
        />
      </ParameterFrame>
      {list.map((entry, i) => (
        <RowScope.Provider key={i} value={`${scope}collider ${i} `}>
          <Entry
            cloth={cloth}
            entry={entry}
            name={names[i]}
            onRemove={() => setList(list.filter((other) => other !== entry))}
          />
        </RowScope.Provider>
      ))}
      <Row
        label="Add collider"
        help="A shape stands still in the world. To have one follow a node, give a mesh a Collider."
      >
        <Choice<ColliderEntry | Primitive["kind"] | undefined>
          label="Add collider"
          value={undefined}
          otherwise="Choose…"
          options={offers.filter(([offer]) => !list.includes(offer as ColliderEntry))}
          onChange={(offer) => setList([...list, typeof offer === "string" ? shapeFor(cloth, offer) : offer!])}
        />
      </Row>
    </>
  );
}
