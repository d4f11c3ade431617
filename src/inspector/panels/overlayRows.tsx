import type { ReactElement } from "react";
import { RAMPS } from "../../components/overlays/colors.js";
import { type DrapeOverlayOptions, OVERLAY_PARAMETERS } from "../../components/overlays/drapeOverlay.js";
import type { AnyBehavior } from "../selection/behaviors.js";
import { labelOf } from "../editing/parameterLayout.js";
import { ButtonRow, Toggle } from "./controls.js";
import { type Options, ParameterRow } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { Legend, percent } from "./status.js";

/** A button for each overlay that a Behavior has. */
export function OverlayRows({
  behavior,
  names,
}: {
  behavior: AnyBehavior;
  names: readonly (keyof DrapeOverlayOptions)[];
}): ReactElement {
  const { editor, viewport } = useSession();
  const overlay = viewport.overlayOf(behavior);
  useLive(() => [overlay.hottestStrain, ...names.map((name) => overlay[name])]);
  const options: Options = {
    owner: overlay,
    table: OVERLAY_PARAMETERS,
    get: (name) => overlay[name as keyof DrapeOverlayOptions],
    set: (name, value) => editor.attempt(overlay, () => Object.assign(overlay, { [name]: value }), name),
  };
  return (
    <>
      <ButtonRow label="Show" captioned>
        {names.map((name) => (
          <Toggle
            key={name}
            label={labelOf(name)}
            help={OVERLAY_PARAMETERS[name].help}
            on={overlay[name] === true}
            onClick={() => options.set(name, !overlay[name])}
          />
        ))}
      </ButtonRow>
      {overlay.strain && <Legend label="Strain" ramp={RAMPS.spectrum} low="0" high={percent(overlay.hottestStrain)} />}
      {overlay.strain && <ParameterRow options={options} name="hottestStrain" />}
    </>
  );
}
