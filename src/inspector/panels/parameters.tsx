// A row for each entry of a parameter table.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ArrowResetRegular } from "@fluentui/react-icons";
import { Fragment, type ReactElement, type ReactNode } from "react";
import { isVectorObject, toTuple } from "../../components/scene/vectors.js";
import { isList } from "../../kernel/core.js";
import { type AnyBehavior, type Changes, distinctNames, garmentOf, garmentsIn } from "../selection/behaviors.js";
import type { Editor } from "../editing/editor.js";
import { peakOf, withPeak } from "../editing/painted.js";
import {
  type AnyParameter,
  choicesOf,
  controlOf,
  groupsOf,
  labelOf,
  sliderOf,
  tooltipOf,
} from "../editing/parameterLayout.js";
import { Choice, Flag, Heading, IconAction, NumberField, Row, VectorField } from "./controls.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

/** Where a table's values live. */
export interface Options {
  /** Whose notices are shown by the rows that they concern. */
  owner: object;
  table: Record<string, AnyParameter>;
  /** Shorter names, where the usual ones would not fit. */
  labels?: Record<string, string>;
  /** The node that they are for, which no picker offers. */
  node?: TransformNode | null;
  get(name: string): unknown;
  /** `undefined` restores the default. */
  set(name: string, value: unknown, isDragging?: boolean): unknown;
}

export interface ParameterProps {
  options: Options;
  name: string;
}

export function optionsOf(editor: Editor, behavior: AnyBehavior): Options {
  return {
    owner: behavior,
    table: behavior.parameters as Options["table"],
    node: behavior.attachedNode,
    get: (name) => (behavior as unknown as Changes)[name],
    set: (name, value, isDragging) => editor.setOption(behavior, name, value, isDragging),
  };
}

/** The value, with a copy for a vector, since its owner may edit that in place. */
export function useOption({ options, name }: ParameterProps): unknown {
  return useLive(() => {
    const value = options.get(name) ?? options.table[name].default;
    return isVectorObject(value) ? toTuple(value) : Array.isArray(value) && value.length === 3 ? [...value] : value;
  });
}

/** The label, the tooltip, the reset button, and any refusal, round the controls of one parameter. */
export function ParameterFrame({
  options,
  name,
  label = labelOf(name),
  value,
  children,
}: ParameterProps & {
  label?: string;
  value: unknown;
  children: ReactNode;
}): ReactElement {
  const parameter = options.table[name];
  const usual = parameter.default;
  const isDefault =
    Array.isArray(usual) && isList(value)
      ? value.length === usual.length && usual.every((item, i) => item === value[i])
      : value === usual;
  const reset = (): unknown => options.set(name, undefined);
  return (
    <>
      <Row id={name} label={label} help={tooltipOf(parameter)}>
        {children}
        <IconAction
          label={`Reset ${options.labels?.[name] ?? labelOf(name)}`}
          icon={<ArrowResetRegular />}
          disabled={isDefault}
          onClick={reset}
        />
      </Row>
      <Status owner={options.owner} concerning={name} />
    </>
  );
}

/** The scene's other garments, as the options of a `Choice`. */
export function useGarments(except?: TransformNode | null): [TransformNode, string][] {
  const { scene } = useSession().editor;
  const [garments, names] = useLive(() => {
    const all = garmentsIn(scene);
    return [all, distinctNames(all)] as const;
  });
  const own = except && garmentOf(except);
  return garments
    .map((garment, i): [TransformNode, string] => [garment, names[i]])
    .filter(([garment]) => garment !== own);
}

/** Words for a value that no control can show. */
export function summaryOf(value: unknown): string {
  if (isList(value)) return `${value.length} vertices`;
  return typeof value === "function" ? "A function" : ((value as { name?: string })?.name ?? "Set in code");
}

function NodeChoice({ options, name, value }: ParameterProps & { value: unknown }): ReactElement {
  const choices = [[undefined, "None"] as const, ...useGarments(options.node)];
  const choose = (node: unknown): unknown => options.set(name, node);
  return (
    <Choice<unknown>
      label={labelOf(name)}
      value={value}
      options={choices}
      otherwise={summaryOf(value)}
      onChange={choose}
    />
  );
}

export function ParameterRow({ options, name }: ParameterProps): ReactElement | null {
  const value = useOption({ options, name });
  const parameter = options.table[name];
  const { unit } = parameter;
  const [label, control] = [options.labels?.[name] ?? labelOf(name), controlOf(parameter, options.node)];
  const set = (next: unknown, isDragging?: boolean): unknown => options.set(name, next, isDragging);
  if (!control) return null;
  const painted = control === "number" && isList(value) ? (value as ArrayLike<number>) : undefined;
  // What is refused goes on as it is, to be refused in words.
  const setNumber = (next: unknown, isDragging: boolean): unknown =>
    set(painted && typeof next === "number" && parameter.accepts(next) ? withPeak(painted, next) : next, isDragging);
  return (
    <ParameterFrame
      options={options}
      name={name}
      value={value}
      label={control === "vector" && unit ? `${label} (${unit})` : label}
    >
      {control === "switch" && <Flag label={label} value={value as boolean} onChange={set} />}
      {control === "vector" && <VectorField label={label} value={value as number[] | undefined} onChange={set} />}
      {control === "node" && <NodeChoice options={options} name={name} value={value} />}
      {control === "choice" && (
        <Choice<unknown>
          label={label}
          value={value}
          options={choicesOf(parameter)!}
          otherwise={summaryOf(value)}
          onChange={set}
        />
      )}
      {control === "number" && (
        <NumberField
          label={label}
          unit={painted ? `${unit ?? ""} peak` : unit}
          slider={sliderOf(name, parameter)}
          whole={!parameter.accepts(parameter.min! + 0.5) && parameter.max! > 1}
          value={painted ? Number(peakOf(painted).toPrecision(3)) : typeof value === "number" ? value : undefined}
          placeholder={painted ? "painted" : String(value ?? "default")}
          onChange={setNumber}
        />
      )}
    </ParameterFrame>
  );
}

/** `special` has the rows that take more than one control, and null for those that are shown elsewhere. */
export function Parameters({
  options,
  special = {},
}: {
  options: Options;
  special?: Record<string, ((props: ParameterProps) => ReactElement) | null>;
}): ReactElement {
  return (
    <>
      {groupsOf(Object.keys(options.table)).map(({ title, names }) => (
        <Fragment key={title ?? ""}>
          {title && <Heading title={title} />}
          {names.map((name) => {
            const Editor = name in special ? special[name] : ParameterRow;
            return Editor && <Editor key={name} options={options} name={name} />;
          })}
        </Fragment>
      ))}
    </>
  );
}
