import { DismissRegular } from "@fluentui/react-icons";
import type { ReactElement } from "react";
import { distinctNames } from "../selection/behaviors.js";
import { type SpringBoneBehavior, springsOf } from "../../components/springs/springBoneBehavior.js";
import { CURVES, type Joint, type JointReference } from "../../components/springs/springOptions.js";
import { isList } from "../../kernel/core.js";
import { labelOf, sliderOf } from "../editing/parameterLayout.js";
import { ColliderListRows } from "./colliderRows.js";
import { Choice, IconAction, NumberField, Row } from "./controls.js";
import { OverlayRows } from "./overlayRows.js";
import { optionsOf, ParameterFrame, type ParameterProps, Parameters, useOption } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { count, Figure, Message } from "./status.js";
import { Transport } from "./transport.js";

const SPECIAL_ROWS = {
  ...Object.fromEntries(CURVES.map((name) => [name, CurveRows])),
  colliders: ColliderListRows,
  roots: RootRows,
};

export function SpringPanel({ behavior }: { behavior: SpringBoneBehavior }): ReactElement {
  const plan = useLive(() => springsOf(behavior)?.plan);
  const names = plan?.chains.map(({ name }, i) => name ?? i).join(", ");
  return (
    <>
      {plan?.chains.length === 0 && (
        <Message intent="warning" text="No bones here hang or stick out. Choose the ones to swing under Roots." />
      )}
      <Transport behavior={behavior} />
      {plan && <Figure label="Chains" help={names} read={() => count(plan.chains.length)} />}
      {plan && <Figure label="Joined pairs" read={() => count(plan.model.neighbours.length)} />}
      <OverlayRows behavior={behavior} names={["chains", "colliders"]} />
      <Parameters options={optionsOf(useSession().editor, behavior)} special={SPECIAL_ROWS} />
    </>
  );
}

/** Editing starts from the roots that it found. */
function RootRows({ options, name }: ParameterProps): ReactElement {
  const behavior = options.owner as SpringBoneBehavior;
  const [given, springs] = useLive(() => [behavior.roots, springsOf(behavior)] as const);
  const found = behavior.chains ? [] : (springs?.plan.chains.map(({ joints }) => joints[0]) ?? []);
  const roots: readonly JointReference[] = given ?? found;
  const bones: Joint[] = springs?.figure.skeletons.flatMap((skeleton) => skeleton.bones) ?? [];
  const names = distinctNames(bones);
  const set = (next: JointReference[]): unknown => options.set(name, next);
  return (
    <>
      <ParameterFrame options={options} name={name} value={given}>
        <Choice<Joint | undefined>
          label="Add a root"
          value={undefined}
          otherwise="Add…"
          options={bones.map((bone, i) => [bone, names[i]] as const)}
          onChange={(bone) => set([...roots, bone!])}
        />
      </ParameterFrame>
      {roots.map((root, i) => {
        const label = typeof root === "string" ? root : root.name;
        return (
          <Row key={i} id={`root ${i}`} label={label}>
            <IconAction
              label={`Remove ${label}`}
              icon={<DismissRegular />}
              onClick={() => set(roots.filter((one) => one !== root))}
            />
          </Row>
        );
      })}
    </>
  );
}

/** The value at the root, and once there is one, the value at the tip. Any between them stay. */
function CurveRows({ options, name }: ParameterProps): ReactElement {
  const value = useOption({ options, name });
  const [parameter, label] = [options.table[name], labelOf(name)];
  const values = isList(value) ? Array.from(value) : typeof value === "number" ? [value] : [];
  const field = { unit: parameter.unit, slider: sliderOf(name, parameter), placeholder: "auto" };
  const setRoot = (next: unknown, isDragging: boolean): unknown =>
    options.set(name, values.length > 1 && typeof next === "number" ? [next, ...values.slice(1)] : next, isDragging);
  const setTip = (next: unknown, isDragging: boolean): unknown =>
    options.set(
      name,
      next === undefined ? values[0] : [...values.slice(0, Math.max(1, values.length - 1)), next],
      isDragging,
    );
  return (
    <>
      <ParameterFrame options={options} name={name} value={value}>
        <NumberField {...field} label={label} value={values[0] as number | undefined} onChange={setRoot} />
      </ParameterFrame>
      {values.length > 0 && (
        <Row label={`${label} at tip`} help="The value runs evenly from each chain's root to this.">
          <NumberField {...field} label={`${label} at tip`} value={values.at(-1) as number} onChange={setTip} />
        </Row>
      )}
    </>
  );
}
