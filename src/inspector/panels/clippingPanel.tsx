import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Caption1, Dropdown, Option, ToggleButton } from "@fluentui/react-components";
import { ArrowDownRegular, ArrowUpRegular, DismissRegular } from "@fluentui/react-icons";
import { type ReactElement, useEffect, useState } from "react";
import {
  CLIPPING_PARAMETERS,
  type ClippingFixBehavior,
  type ClippingLayer,
  type ClippingRegion,
} from "../../components/clipping/index.js";
import { RAMPS } from "../../components/overlays/colors.js";
import { type Changes, distinctNames } from "../selection/behaviors.js";
import { nodesOfLayer } from "../../components/clipping/layers.js";
import type { ClippingJob } from "../editing/clippingJob.js";
import { spaced } from "../editing/editor.js";
import { PaintRows } from "./brushPanel.js";
import { Action, ButtonRow, Choice, Heading, IconAction, Row, Toggle, useStyles, WideRow } from "./controls.js";
import {
  type Options,
  optionsOf,
  ParameterFrame,
  type ParameterProps,
  Parameters,
  useGarments,
  useOption,
} from "./parameters.js";
import { useLive, useSession } from "./session.js";
import { count, Legend, Status } from "./status.js";

const REGIONS_A_PAGE = 6;

export function ClippingPanel({ behavior }: { behavior: ClippingFixBehavior }): ReactElement | null {
  const session = useSession();
  const [job, setJob] = useState<ClippingJob>();
  // Guessing the layers may complain, which must not happen while React renders.
  useEffect(() => setJob(session.clippingJobOf(behavior)), [session, behavior]);
  const report = useLive(() => behavior.report);
  useEffect(() => job?.follow(behavior), [job, behavior, report]);
  if (!job) return null;
  const { editor } = session;
  const search: Options = {
    owner: job,
    table: CLIPPING_PARAMETERS,
    get: (name) => (job.options as Changes)[name],
    set: (name, value, continuous) =>
      editor.set(
        job,
        { options: { ...job.options, [name]: value } },
        { label: `change ${spaced(name)}`, concerning: name, continuous },
      ),
  };
  return (
    <>
      <Search job={job} />
      <Regions job={job} />
      <Layers job={job} />
      <Heading title="Search" />
      <Parameters options={search} special={{ animationGroups: ClipRow }} />
      <Heading title="This mesh" />
      <Parameters options={optionsOf(editor, behavior)} special={{ excluded: ExcludedRow }} />
      <PaintRows behavior={behavior} />
    </>
  );
}

function Search({ job }: { job: ClippingJob }): ReactElement {
  const { editor } = useSession();
  const [isBusy, isFixed, isApplied] = useLive(() => [editor.taskOf(job) !== undefined, job.isFixed, job.isApplied]);
  return (
    <>
      <ButtonRow label="Clipping">
        <Action
          label="Find clipping"
          help="Reports the clipping, and changes nothing."
          disabled={isBusy}
          onClick={() => job.findAsync()}
        />
        <Action
          primary
          label={isFixed ? "Rerun the fix" : "Fix clipping"}
          help="Finds the clipping, and fixes it with morph targets."
          disabled={isBusy}
          onClick={() => job.fixAsync()}
        />
        {isFixed && (
          <Toggle
            label="Applied"
            help="Switches every layer's fix, to compare before and after."
            on={isApplied}
            disabled={isBusy}
            onClick={() => editor.set(job, { isApplied: !isApplied }, { label: "switch the clipping fix" })}
          />
        )}
      </ButtonRow>
      <Status owner={job} />
    </>
  );
}

/** A fix may break one large region into many small ones, so their count does not tell how well it did. */
function areaOf(regions: readonly ClippingRegion[]): string {
  const through = regions.map(
    ({ depths, area }) => (area * depths.filter((depth) => depth > 0).length) / depths.length,
  );
  return `${count(Math.round(1e4 * through.reduce((sum, area) => sum + area, 0)))} cm²`;
}

function Regions({ job }: { job: ClippingJob }): ReactElement | null {
  const { editor } = useSession();
  const styles = useStyles();
  const [report, shows, showsHeat, focus] = useLive(() => [job.report, job.shows, job.showsHeat, job.focus] as const);
  const [listed, setListed] = useState(REGIONS_A_PAGE);
  if (!report) return null;
  const { regions } = job;
  const act = (action: () => unknown) => (): unknown => editor.attempt(job, () => void action());
  const listButton = (label: string, list: typeof shows): ReactElement => (
    <Toggle
      label={`${label}: ${count(report[list].filter(({ depth }) => depth > 0).length)}`}
      on={shows === list}
      help="Regions where one layer is through another, in any pose."
      onClick={act(() => (job.shows = list))}
    />
  );
  return (
    <>
      <ButtonRow label="Show" captioned>
        {listButton("Found", "regions")}
        {job.isFixed && listButton("Left", "remaining")}
        <Toggle
          label="Depth"
          help="A heat map of how deep the clipping gets."
          on={showsHeat}
          onClick={act(() => (job.showsHeat = !showsHeat))}
        />
      </ButtonRow>
      <WideRow label="Area">
        <Caption1>
          {areaOf(report.regions)} found{job.isFixed && `, and ${areaOf(report.remaining)} left`}
        </Caption1>
      </WideRow>
      {showsHeat && <Legend label="Depth" ramp={RAMPS.fault} low="0" high="20 mm" />}
      <WideRow label="Regions">
        {regions.slice(0, listed).map((region, i) => (
          <ToggleButton
            key={i}
            size="small"
            appearance="subtle"
            className={styles.listItem}
            checked={region === focus}
            title="Frames it in its worst pose. Click again to let the pose go."
            onClick={act(() => job.look(region === focus ? undefined : region))}
          >
            <RegionText region={region} />
          </ToggleButton>
        ))}
        <div className={styles.wrap}>
          <Caption1 className={styles.grow}>
            {count(report.poses)} poses in {(report.milliseconds / 1000).toFixed(1)} s
          </Caption1>
          {regions.length > listed && <Action label="More" onClick={() => setListed(2 * listed)} />}
        </div>
      </WideRow>
    </>
  );
}

function RegionText({ region: { mesh, against, depth, area, worstPose } }: { region: ClippingRegion }): ReactElement {
  const { ellipsis, unit } = useStyles();
  return (
    <>
      <div className={ellipsis}>
        {(1000 * depth).toFixed(1)} mm: {mesh.name} and {against[0].name}
      </div>
      <div className={`${ellipsis} ${unit}`}>
        {(1e4 * area).toFixed(1)} cm², worst in {worstPose.description}
      </div>
    </>
  );
}

function Layers({ job }: { job: ClippingJob }): ReactElement {
  const { editor } = useSession();
  const styles = useStyles();
  const layers = useLive(() => job.layers);
  const garments = useGarments();
  const nameOf = (node: TransformNode): string => garments.find(([garment]) => garment === node)?.[1] ?? node.name;
  const set = (next: ClippingLayer[]): unknown => editor.set(job, { layers: next });
  const swap = (i: number): unknown => set([...layers.slice(0, i), layers[i + 1], layers[i], ...layers.slice(i + 2)]);
  return (
    <>
      <Heading title="Layers, innermost first" />
      <WideRow label="Layers">
        {layers.map((layer, i) => {
          const name = nodesOfLayer(layer).map(nameOf).join(", ");
          return (
            <div key={i} className={styles.row}>
              <span className={`${styles.grow} ${styles.ellipsis}`}>
                {i + 1}. {name}
              </span>
              <IconAction
                label={`Move ${name} in`}
                icon={<ArrowUpRegular />}
                disabled={i === 0}
                onClick={() => swap(i - 1)}
              />
              <IconAction
                label={`Move ${name} out`}
                icon={<ArrowDownRegular />}
                disabled={i === layers.length - 1}
                onClick={() => swap(i)}
              />
              <IconAction
                label={`Leave ${name} out`}
                icon={<DismissRegular />}
                onClick={() => set(layers.filter((one) => one !== layer))}
              />
            </div>
          );
        })}
      </WideRow>
      <Row label="Add layer">
        <Choice<TransformNode | undefined>
          label="Add layer"
          value={undefined}
          otherwise="Choose…"
          options={garments.filter(([garment]) => !job.covers(garment))}
          onChange={(garment) => set([...layers, garment!])}
        />
      </Row>
    </>
  );
}

function ClipRow({ options, name }: ParameterProps): ReactElement {
  const { scene } = useSession().editor;
  const styles = useStyles();
  const chosen = useOption({ options, name }) as readonly AnimationGroup[];
  const clips = useLive(() => [...scene.animationGroups]);
  const text =
    chosen.length === 0 ? "None: bend the joints" : chosen.length === 1 ? chosen[0].name : `${chosen.length} clips`;
  return (
    <ParameterFrame options={options} name={name} label="Clips" value={chosen}>
      <Dropdown
        multiselect
        size="small"
        className={styles.dropdown}
        aria-label="Clips"
        value={text}
        button={{ children: <span className={styles.ellipsis}>{text}</span> }}
        selectedOptions={chosen.map((clip) => String(clips.indexOf(clip)))}
        onOptionSelect={(_, { selectedOptions }) =>
          options.set(
            name,
            clips.filter((_, i) => selectedOptions.includes(String(i))),
          )
        }
      >
        {distinctNames(clips).map((words, i) => (
          <Option key={i} value={String(i)} text={words}>
            {words}
          </Option>
        ))}
      </Dropdown>
    </ParameterFrame>
  );
}

function ExcludedRow({ options, name }: ParameterProps): ReactElement {
  const value = useOption({ options, name }) as ArrayLike<number>;
  return (
    <ParameterFrame options={options} name={name} value={value}>
      <output aria-label="Excluded">{count(value.length)} vertices</output>
    </ParameterFrame>
  );
}
