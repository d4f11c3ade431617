import { ArrowResetRegular, NextRegular, PauseRegular } from "@fluentui/react-icons";
import type { ReactElement } from "react";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import type { SpringBoneBehavior } from "../../components/springs/springBoneBehavior.js";
import { Action, ButtonRow, Toggle } from "./controls.js";
import { useLive, useSession } from "./session.js";

export function Transport({ behavior }: { behavior: ClothBehavior | SpringBoneBehavior }): ReactElement {
  const { editor } = useSession();
  const [paused, disabled] = useLive(() => [behavior.paused, !behavior.enabled]);
  const act = (action: () => unknown) => (): unknown => editor.attempt(behavior, action);
  const step = (): void => {
    behavior.paused = true;
    behavior.step();
  };
  return (
    <ButtonRow label="Simulation">
      <Toggle
        label="Pause"
        help="Stops time for this Behavior."
        icon={<PauseRegular />}
        on={paused}
        onClick={act(() => (behavior.paused = !paused))}
      />
      <Action
        label="Step"
        help="Pauses, and lets 1/60 s pass."
        icon={<NextRegular />}
        disabled={disabled}
        onClick={act(step)}
      />
      <Action
        label="Reset"
        help="Starts again from the animated pose."
        icon={<ArrowResetRegular />}
        disabled={disabled}
        onClick={act(() => behavior.reset())}
      />
      {"settle" in behavior && (
        <Action
          label="Settle"
          help="Lets the cloth fall into place for 2 s, at once."
          disabled={disabled}
          onClick={act(() => behavior.settle())}
        />
      )}
    </ButtonRow>
  );
}
