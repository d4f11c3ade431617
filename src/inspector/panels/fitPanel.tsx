import type { ReactElement } from "react";
import { ReprojectBehavior, ShrinkwrapBehavior, type SurfaceDeformBehavior } from "../../components/fit/index.js";
import { kindOf } from "../selection/behaviors.js";
import { PaintRows } from "./brushPanel.js";
import { Action, ButtonRow } from "./controls.js";
import { BakeRows } from "./keepRows.js";
import { OverlayRows } from "./overlayRows.js";
import { optionsOf, Parameters } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { count, Figure, Message, percent, Progress } from "./status.js";

type Fit = ShrinkwrapBehavior | SurfaceDeformBehavior | ReprojectBehavior;

export function FitPanel({ behavior }: { behavior: Fit }): ReactElement {
  const { editor } = useSession();
  return (
    <>
      <Work fit={behavior} />
      {behavior instanceof ShrinkwrapBehavior && (
        <>
          <Figure
            label="Hits"
            help="Vertices that found the target, and those that did not."
            read={() => hitsOf(behavior)}
          />
          <OverlayRows behavior={behavior} names={["misses"]} />
          <PaintRows behavior={behavior} />
        </>
      )}
      {behavior instanceof ReprojectBehavior && (
        <>
          <Figure
            label="Coverage"
            help="The share of the vertices that found the source."
            read={() => coverageOf(behavior)}
          />
          <OverlayRows behavior={behavior} names={["misses"]} />
        </>
      )}
      <Parameters options={optionsOf(editor, behavior)} />
      <BakeRows behavior={behavior} />
    </>
  );
}

const hitsOf = ({ hits, misses }: ShrinkwrapBehavior): string | undefined =>
  misses && `${count(hits!)} hit, ${count(misses.reduce((sum, miss) => sum + miss, 0))} missed`;

const coverageOf = ({ report }: ReprojectBehavior): string | undefined =>
  report && `${percent(Math.floor(1000 * report.coverage) / 1000)} of ${count(report.vertices)}`;

function Work({ fit }: { fit: Fit }): ReactElement {
  const { editor } = useSession();
  const needs = kindOf(fit)!.needs!;
  const [progress, isOn, isWaiting, warning] = useLive(
    () =>
      [
        fit.progress,
        fit.enabled,
        !optionsOf(editor, fit).get(needs),
        (fit as ReprojectBehavior).report?.warning,
      ] as const,
  );
  const isBound = needs === "target" && !(fit instanceof ShrinkwrapBehavior);
  return (
    <>
      {isWaiting && <Message intent="info" text={`Choose a ${needs} to start.`} />}
      {warning && <Message intent="warning" text={warning} />}
      <ButtonRow label="Fit">
        <Action
          label={isBound ? "Rebind" : "Rerun"}
          help="Reads both meshes as they are now, and fits again."
          disabled={!isOn}
          onClick={() => editor.attempt(fit, () => fit.rebind())}
        />
      </ButtonRow>
      {progress !== undefined && <Progress label="Fitting" done={progress} />}
    </>
  );
}
