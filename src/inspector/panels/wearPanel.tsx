import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Caption1 } from "@fluentui/react-components";
import { ArrowDownRegular, ArrowUpRegular, DismissRegular } from "@fluentui/react-icons";
import { type ReactElement, useMemo } from "react";
import { WEAR_PARAMETERS } from "../../components/wear/wearOptions.js";
import { nameOf, WearJob } from "../editing/wearJob.js";
import type { Changes } from "../selection/behaviors.js";
import { Action, ButtonRow, Choice, IconAction, Row, useStyles, WideRow } from "./controls.js";
import { ReportRow } from "./figureRows.js";
import { type Options, ParameterRow, useGarments } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

/** For any part of a humanoid: puts garments on it, and lists those that it wears. */
export function WearPanel({ entity }: { entity: object }): ReactElement | null {
  const { editor } = useSession();
  const job = useMemo(() => WearJob.of(editor, entity), [editor, entity]);
  return job ? <WearRows job={job} /> : null;
}

function WearRows({ job }: { job: WearJob }): ReactElement {
  const [{ editor }, styles, nodes] = [useSession(), useStyles(), useGarments()];
  const [garment, from, report, isBusy, outfit] = useLive(
    () => [job.garment, job.from, job.report, editor.taskOf(job) !== undefined, job.outfit] as const,
  );
  const choose = (changes: Changes): unknown => editor.attempt(job, () => void Object.assign(job, changes));
  const options: Options = {
    owner: job,
    table: { clearance: WEAR_PARAMETERS.clearance },
    get: () => job.clearance,
    set: (_, clearance) => editor.attempt(job, () => void (job.clearance = clearance as number | undefined)),
  };
  return (
    <div role="region" aria-label="Wear">
      <Row label="Garment" help="Any mesh in the scene, rigged to another humanoid or not at all.">
        <Choice<TransformNode | undefined>
          label="Garment"
          value={garment}
          options={nodes.filter(([node]) => job.mayWear(node))}
          otherwise="Choose…"
          onChange={(node) => choose({ garment: node })}
        />
      </Row>
      <Row label="Made for" help={WEAR_PARAMETERS.from.help}>
        <Choice<TransformNode | undefined>
          label="Made for"
          value={from}
          options={[[undefined, "Unknown"], ...nodes.filter(([node]) => node !== garment)]}
          onChange={(node) => choose({ from: node })}
        />
      </Row>
      <ParameterRow options={options} name="clearance" />
      <ButtonRow label="Put on">
        <Action
          primary
          label="Put on"
          help="Fits it over all that the figure wears."
          disabled={!garment || isBusy}
          onClick={() => job.wearAsync()}
        />
      </ButtonRow>
      <Status owner={job} />
      {outfit.length > 0 && (
        <WideRow label="Outfit">
          <Caption1>Innermost first</Caption1>
          {outfit.map((item, i) => (
            <div key={item.garment.meshes[0].uniqueId} className={styles.row}>
              <span className={`${styles.grow} ${styles.ellipsis}`}>{nameOf(item)}</span>
              <IconAction
                label={`Move ${nameOf(item)} in`}
                icon={<ArrowUpRegular />}
                disabled={isBusy || i === 0}
                onClick={() => job.move(item, -1)}
              />
              <IconAction
                label={`Move ${nameOf(item)} out`}
                icon={<ArrowDownRegular />}
                disabled={isBusy || i === outfit.length - 1}
                onClick={() => job.move(item, 1)}
              />
              <IconAction
                label={`Take off ${nameOf(item)}`}
                icon={<DismissRegular />}
                disabled={isBusy}
                onClick={() => job.takeOff(item)}
              />
            </div>
          ))}
        </WideRow>
      )}
      {report && <ReportRow label="Fit" text={report} />}
    </div>
  );
}
