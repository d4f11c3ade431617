// What a panel says back: errors, progress and live figures.
import {
  Button,
  Caption1,
  MessageBar,
  MessageBarActions,
  MessageBarBody,
  ProgressBar,
} from "@fluentui/react-components";
import { DismissRegular } from "@fluentui/react-icons";
import { type ReactElement, useEffect, useRef } from "react";
import type { Ramp } from "../../components/overlays/colors.js";
import { IconAction, Row, useStyles, WideRow } from "./controls.js";
import { useLive, useSession } from "./session.js";

export function Message({
  intent,
  text,
  onDismiss,
}: {
  intent: "error" | "warning" | "success" | "info";
  text: string;
  onDismiss?: () => void;
}): ReactElement {
  const dismiss = onDismiss && <IconAction label="Dismiss" icon={<DismissRegular />} onClick={onDismiss} />;
  return (
    <MessageBar
      intent={intent}
      layout="singleline"
      role={intent === "error" ? "alert" : "status"}
      style={{ margin: "4px 0" }}
    >
      <MessageBarBody style={{ whiteSpace: "normal", overflowWrap: "anywhere", padding: "6px 4px 6px 0" }}>
        {text}
      </MessageBarBody>
      {dismiss && <MessageBarActions containerAction={dismiss} style={{ padding: 0 }} />}
    </MessageBar>
  );
}

export function Progress({
  label,
  done,
  onCancel,
}: {
  label: string;
  done: number | undefined;
  onCancel?: () => void;
}): ReactElement {
  const styles = useStyles();
  return (
    <div className={styles.wrap} style={{ margin: "6px 0" }}>
      <Caption1>{label}…</Caption1>
      <ProgressBar className={styles.grow} thickness="large" aria-label={label} value={done} />
      {onCancel && (
        <Button size="small" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </div>
  );
}

/** The long work of an owner, and how its latest action went. */
export function Status({ owner, concerning }: { owner: object; concerning?: string }): ReactElement {
  const { editor } = useSession();
  const [notice, task, done] = useLive(
    () => [editor.noticeOf(owner), editor.taskOf(owner), editor.taskOf(owner)?.progress] as const,
  );
  const place = useRef<HTMLDivElement>(null);
  const shown = notice?.concerning === concerning ? notice : undefined;
  const atMount = useRef(shown);
  useEffect(() => {
    if (shown && shown !== atMount.current) place.current?.scrollIntoView({ block: "nearest" });
  }, [shown]);
  const taskAtMount = useRef(task);
  useEffect(() => {
    if (task && !concerning && task !== taskAtMount.current) place.current?.scrollIntoView({ block: "nearest" });
  }, [task, concerning]);
  return (
    <div ref={place}>
      {task && !concerning && <Progress label={task.label} done={done} onCancel={task.cancel} />}
      {shown && <Message intent={shown.intent} text={shown.text} onDismiss={() => editor.notify(owner, undefined)} />}
    </div>
  );
}

export function Figure({
  label,
  help,
  read,
}: {
  label: string;
  help?: string;
  read(): string | undefined;
}): ReactElement {
  const styles = useStyles();
  return (
    <Row label={label} help={help}>
      <output className={styles.figure} aria-label={label}>
        {useLive(read) ?? "–"}
      </output>
    </Row>
  );
}

/** What the colours of a heat map stand for. */
export function Legend({
  label,
  ramp,
  low,
  high,
}: {
  label: string;
  ramp: Ramp;
  low: string;
  high: string;
}): ReactElement {
  const styles = useStyles();
  const stops = ramp.map(([r, g, b]) => `rgb(${255 * r} ${255 * g} ${255 * b})`).join(", ");
  return (
    <WideRow label={label}>
      <div className={styles.wrap}>
        <Caption1>{low}</Caption1>
        <div
          className={styles.grow}
          style={{ height: 8, borderRadius: 4, background: `linear-gradient(to right, ${stops})` }}
        />
        <Caption1>{high}</Caption1>
      </div>
    </WideRow>
  );
}

export const count = (value: number): string => value.toLocaleString("en");
export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
