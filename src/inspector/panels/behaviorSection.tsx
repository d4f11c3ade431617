import { CodeRegular, DeleteRegular } from "@fluentui/react-icons";
import { type ComponentType, type ReactElement, useEffect, useRef } from "react";
import { type AnyBehavior, behaviorsFor, type Kind } from "../selection/behaviors.js";
import { wordsOf } from "../editing/editor.js";
import { ClippingPanel } from "./clippingPanel.js";
import { ClothPanel } from "./clothPanel.js";
import { ColliderPanel } from "./colliderPanel.js";
import { Flag, IconAction, RowScope, useStyles, WideRow } from "./controls.js";
import { FitPanel } from "./fitPanel.js";
import { useCode } from "./keepRows.js";
import { useLive, useSession } from "./session.js";
import { SpringPanel } from "./springPanel.js";
import { Message, Status } from "./status.js";

const PANELS: Record<string, ComponentType<{ behavior: never }>> = {
  Cloth: ClothPanel,
  SpringBone: SpringPanel,
  Collider: ColliderPanel,
  Shrinkwrap: FitPanel,
  SurfaceDeform: FitPanel,
  Reproject: FitPanel,
  ClippingFix: ClippingPanel,
};

const keys = new WeakMap<AnyBehavior, number>();
let keyCount = 0;
const keyOf = (behavior: AnyBehavior): number => keys.get(behavior) ?? (keys.set(behavior, ++keyCount), keyCount);

/** The selection's Behaviors of one kind. */
export function BehaviorSection({ entity, kind }: { entity: object; kind: Kind }): ReactElement {
  const behaviors = useLive(() => behaviorsFor(entity).filter((behavior) => behavior instanceof kind.Class));
  return (
    <>
      {behaviors.map((behavior, i) => {
        const Panel = PANELS[behavior.name];
        return (
          <RowScope.Provider key={`${i} ${keyOf(behavior)}`} value={i > 0 ? `${i} ` : ""}>
            <div role="region" aria-label={kind.title}>
              <Header behavior={behavior} kind={kind} />
              <Panel behavior={behavior as never} />
            </div>
          </RowScope.Provider>
        );
      })}
    </>
  );
}

function Header({ behavior, kind }: { behavior: AnyBehavior; kind: Kind }): ReactElement {
  const { editor } = useSession();
  const styles = useStyles();
  const [enabled, error, name] = useLive(
    () => [behavior.enabled, behavior.error, behavior.attachedNode?.name] as const,
  );
  const { copy, preview } = useCode(behavior, behavior);
  const title = kind.title.toLowerCase();
  const top = useRef<HTMLDivElement>(null);
  // Under a cloth's long section, a new one would come out of sight, and "Add" would seem to do nothing.
  useEffect(() => {
    if (editor.unseen !== behavior) return;
    editor.unseen = undefined;
    const sight = new IntersectionObserver(([{ isIntersecting, target }]) => {
      if (!isIntersecting) target.scrollIntoView({ block: "center" });
      sight.disconnect();
    });
    if (top.current) sight.observe(top.current);
  }, [editor, behavior]);
  const enable = (on: boolean): unknown =>
    editor.set(behavior, { enabled: on }, { label: `switch ${title} ${on ? "on" : "off"}` });
  return (
    <>
      <WideRow label="Enabled">
        <div ref={top} className={styles.row}>
          <Flag label="Enabled" value={enabled} onChange={enable} />
          <span className={`${styles.grow} ${styles.ellipsis}`} title={name}>
            {name}
          </span>
          <IconAction label={`Copy ${title} as code`} icon={<CodeRegular />} onClick={copy} />
          <IconAction label={`Remove ${title}`} icon={<DeleteRegular />} onClick={() => editor.remove(behavior)} />
        </div>
      </WideRow>
      {preview}
      {error ? <Message intent="error" text={wordsOf(error)} /> : null}
      <Status owner={behavior} />
    </>
  );
}
