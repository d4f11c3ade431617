// The options of cloth that take more than one control.
import { type ReactElement, useContext } from "react";
import { type Fabric, FABRIC_PARAMETERS, type FabricName, resolveFabric } from "../../kernel/core.js";
import { choicesOf } from "../editing/parameterLayout.js";
import { Choice, NumberField, Row, RowScope } from "./controls.js";
import {
  type Options,
  ParameterFrame,
  type ParameterProps,
  Parameters,
  summaryOf,
  useGarments,
  useOption,
} from "./parameters.js";

/** The edge length that a proxy starts with, in metres. */
const USUAL_EDGE = 0.025;

/** A preset, and under it the measured values. Changing one of those makes the fabric custom. */
export function FabricRows({ options, name }: ParameterProps): ReactElement {
  const value = useOption({ options, name });
  const measured = (): Fabric => resolveFabric(options.get(name) as FabricName | Partial<Fabric>);
  const values: Options = {
    owner: FABRIC_PARAMETERS,
    table: FABRIC_PARAMETERS,
    get: (key) => measured()[key as keyof Fabric],
    set: (key, next, isDragging) =>
      options.set(name, { ...measured(), [key]: next ?? FABRIC_PARAMETERS[key as keyof Fabric].default }, isDragging),
    labels: {
      stretchStiffness: "Stretch",
      shearStiffness: "Shear",
      bendStiffness: "Bend",
      friction: "Fabric friction",
    },
  };
  const presets = choicesOf(options.table[name])!;
  return (
    <>
      <ParameterFrame options={options} name={name} value={value}>
        <Choice<unknown>
          label="Fabric"
          value={value}
          options={presets}
          otherwise="Custom"
          onChange={(next) => options.set(name, next)}
        />
      </ParameterFrame>
      <RowScope.Provider value={`${useContext(RowScope)}fabric `}>
        <Parameters options={values} />
      </RowScope.Provider>
    </>
  );
}

export function ProxyRows({ options, name }: ParameterProps): ReactElement {
  const value = useOption({ options, name });
  const edge = typeof value === "number" ? value : USUAL_EDGE;
  const choices = [["auto", "Auto"], [false, "None"], [edge, "By edge length"], ...useGarments(options.node)] as const;
  const set = (next: unknown): unknown => options.set(name, next);
  return (
    <>
      <ParameterFrame options={options} name={name} value={value}>
        <Choice<unknown>
          label="Proxy mesh"
          value={value}
          options={choices}
          otherwise={summaryOf(value)}
          onChange={set}
        />
      </ParameterFrame>
      {typeof value === "number" && (
        <Row label="Proxy edge" help="The length of the proxy's edges. Longer ones are quicker, and fold less finely.">
          <NumberField label="Proxy edge" unit="m" value={value} onChange={set} />
        </Row>
      )}
    </>
  );
}
