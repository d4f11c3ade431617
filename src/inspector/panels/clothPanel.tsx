import type { ReactElement } from "react";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import type { ClothStats } from "../../components/cloth/clothView.js";
import { unitsDoubtOf } from "../editing/unitsDoubt.js";
import { PaintRows } from "./brushPanel.js";
import { FabricRows, ProxyRows } from "./clothRows.js";
import { ColliderListRows } from "./colliderRows.js";
import { useStyles, WideRow } from "./controls.js";
import { BakeRows } from "./keepRows.js";
import { OverlayRows } from "./overlayRows.js";
import { optionsOf, Parameters } from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { count, Message, percent } from "./status.js";
import { Transport } from "./transport.js";

const OVERLAYS = ["colliders", "pins", "tethers", "proxy", "contacts", "strain"] as const;
const SPECIAL_ROWS = { fabric: FabricRows, colliders: ColliderListRows, proxy: ProxyRows };

export function ClothPanel({ behavior: cloth }: { behavior: ClothBehavior }): ReactElement {
  const { editor } = useSession();
  const doubt = useLive(() => cloth.attachedNode && unitsDoubtOf(cloth.attachedNode));
  return (
    <>
      {doubt && <Message intent="warning" text={doubt} />}
      <Transport behavior={cloth} />
      <Figures cloth={cloth} />
      <OverlayRows behavior={cloth} names={OVERLAYS} />
      <PaintRows behavior={cloth} />
      <Parameters options={optionsOf(editor, cloth)} special={SPECIAL_ROWS} />
      <BakeRows behavior={cloth} cloth={cloth} />
    </>
  );
}

function figuresOf({ particles, contacts, stretch, asleep, quality, milliseconds }: ClothStats): string[][] {
  return [
    ["Particles", count(particles)],
    ["Contacts", count(contacts)],
    ["Stretch", percent(stretch)],
    ["Quality", asleep ? "asleep" : `${Math.round(100 * quality)}%`],
    ...Object.entries(milliseconds).map(([stage, time]) => [
      stage.replace(/^./, (first) => first.toUpperCase()),
      `${time.toFixed(2)} ms`,
    ]),
  ];
}

function Figures({ cloth }: { cloth: ClothBehavior }): ReactElement | null {
  const styles = useStyles();
  const figures = useLive(() => {
    const { stats } = cloth;
    return stats ? figuresOf(stats) : [];
  });
  if (figures.length === 0) return null;
  return (
    <WideRow label="Figures">
      <div className={styles.figures}>
        {figures.map(([name, value]) => (
          <div key={name}>
            <div className={styles.unit}>{name}</div>
            <output aria-label={name}>{value}</output>
          </div>
        ))}
      </div>
    </WideRow>
  );
}
