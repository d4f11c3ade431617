import { Caption1, Textarea, tokens } from "@fluentui/react-components";
import { type ReactElement, useMemo } from "react";
import { AvatarOverlay } from "../../components/overlays/avatarOverlay.js";
import { FigureJob } from "../editing/figureJob.js";
import { labelOf } from "../editing/parameterLayout.js";
import { Action, ButtonRow, Toggle, useStyles, WideRow } from "./controls.js";
import { useLive, useSession } from "./session.js";
import { Status } from "./status.js";

/** For any part of a rigged figure: dresses all of it, and shows how it was read. */
export function FigureRows({ entity }: { entity: object }): ReactElement | null {
  const { editor, viewport } = useSession();
  const job = useMemo(() => FigureJob.of(editor, entity), [editor, entity]);
  const [isBusy, isShown, report] = useLive(
    () => [job && editor.taskOf(job) !== undefined, viewport.shownFigure === job, job?.report] as const,
  );
  if (!job) return null;
  return (
    <>
      <ButtonRow label="Figure" captioned>
        <Action
          primary
          label="Drape avatar"
          help="Gives cloth to what hangs, and fixes clipping. Behaviors that the figure has are kept."
          disabled={isBusy}
          onClick={() => job.drapeAsync()}
        />
        <Toggle
          label="Vertex kinds"
          help="Colours each vertex by what it was taken to be."
          on={isShown}
          onClick={() => editor.attempt(job, () => viewport.showFigure(isShown ? undefined : job))}
        />
      </ButtonRow>
      {isShown && <KindLegend />}
      <Status owner={job} />
      {report && <ReportRow label="Report" text={report} />}
    </>
  );
}

export function ReportRow({ label, text }: { label: string; text: string }): ReactElement {
  const style = { fontSize: tokens.fontSizeBase200, height: 140 };
  return (
    <WideRow label={label}>
      <Textarea readOnly aria-label={label} value={text} style={{ width: "100%" }} textarea={{ style }} />
    </WideRow>
  );
}

function KindLegend(): ReactElement {
  const styles = useStyles();
  return (
    <WideRow label="Legend">
      <div className={styles.wrap} style={{ columnGap: 10 }}>
        {Object.entries(AvatarOverlay.colors).map(([kind, [r, g, b]]) => (
          <Caption1 key={kind}>
            <span aria-hidden style={{ color: `rgb(${255 * r} ${255 * g} ${255 * b})` }}>
              ■
            </span>{" "}
            {labelOf(kind)}
          </Caption1>
        ))}
      </div>
    </WideRow>
  );
}
