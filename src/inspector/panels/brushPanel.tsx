import type { BaseTexture } from "@babylonjs/core/Materials/Textures/baseTexture.js";
import { Caption1 } from "@fluentui/react-components";
import { type ReactElement, useContext, useState } from "react";
import { checkOption, numberParameter } from "../../kernel/core.js";
import { type Brush, type BrushSettings, MIRRORS, TOOLS } from "../brush/brush.js";
import { rampOf } from "../brush/brushTool.js";
import { channelsOf } from "../brush/channels.js";
import {
  COLOR_CHANNELS,
  type ColorChannel,
  type Picture,
  pictureOfFileAsync,
  pictureOfTextureAsync,
  weightsFromColors,
  weightsFromPicture,
} from "../brush/weightSources.js";
import { type AnyBehavior, distinctNames } from "../selection/behaviors.js";
import { formatNumber, type SliderRange } from "../editing/numbers.js";
import { labelOf } from "../editing/parameterLayout.js";
import {
  Action,
  ButtonRow,
  Choice,
  FileAction,
  Flag,
  NumberField,
  Row,
  RowScope,
  Toggle,
  WideRow,
} from "./controls.js";
import { useLive, useSession } from "./session.js";
import { Legend, Status } from "./status.js";

/** A button for each thing that can be painted on a Behavior, and the brush's settings while one is down. */
export function PaintRows({ behavior }: { behavior: AnyBehavior }): ReactElement {
  const { viewport } = useSession();
  const scope = useContext(RowScope);
  const [brush, isOn] = useLive(
    () => [viewport.brush?.behavior === behavior ? viewport.brush : undefined, behavior.enabled] as const,
  );
  return (
    <>
      <ButtonRow label="Paint" captioned>
        {channelsOf(behavior).map((channel) => (
          <Toggle
            key={channel.label}
            label={channel.label}
            help={channel.help}
            on={brush?.channel === channel}
            disabled={!isOn}
            onClick={() => (brush?.channel === channel ? viewport.dropTool() : viewport.paint(behavior, channel))}
          />
        ))}
      </ButtonRow>
      {brush && (
        <RowScope.Provider value={`${scope}brush `}>
          <BrushRows key={brush.channel.label} brush={brush} />
        </RowScope.Provider>
      )}
    </>
  );
}

function BrushRows({ brush }: { brush: Brush }): ReactElement {
  const { editor } = useSession();
  const { settings, channel, size } = brush;
  const { binary, unit } = channel;
  const [highest] = useLive(() => [brush.highest, ...Object.values(settings)] as const);
  const change = (changes: Partial<BrushSettings>): unknown =>
    editor.attempt(brush, () => Object.assign(settings, changes));
  const act = (action: () => void) => (): unknown => editor.attempt(brush, action);

  const numberRow = (
    name: keyof BrushSettings,
    help: string,
    max: number,
    slider: SliderRange,
    ownUnit?: string,
  ): ReactElement => {
    const parameter = numberParameter({ default: 0, min: slider[2] ? 1e-6 : 0, max, unit: ownUnit, help });
    const set = (value: unknown): unknown =>
      editor.attempt(brush, () => checkOption(parameter, name, value ?? "", "Brush")) && change({ [name]: value });
    return (
      <Row label={labelOf(name)} help={help}>
        <NumberField
          label={labelOf(name)}
          unit={ownUnit}
          slider={slider}
          value={settings[name] as number}
          onChange={set}
        />
      </Row>
    );
  };
  const valueRow = (name: "value" | "lowValue", help: string): ReactElement =>
    numberRow(name, help, unit ? Infinity : 1, [0, Number(channel.span(size).toPrecision(1))], unit);
  const axis = settings.mirror === "off" ? "x" : settings.mirror;
  return (
    <>
      <ButtonRow label="Tool" captioned>
        {TOOLS.map((tool) => (
          <Toggle key={tool} label={labelOf(tool)} on={settings.tool === tool} onClick={() => change({ tool })} />
        ))}
      </ButtonRow>
      {numberRow("radius", "The brush's radius. The keys [ and ] change it.", 1e6, [size / 200, size / 2, "log"], "m")}
      {!binary && numberRow("strength", "How much of the way to the value one stroke goes.", 1, [0, 1])}
      {!binary && valueRow("value", "What is painted. A gradient ends with it, and it is white in a texture.")}
      {!binary && valueRow("lowValue", "A gradient starts with it, and it is black in a texture.")}
      <Row label="Mirror" help="Paints both sides at once, across an axis of the mesh at rest.">
        <Choice
          label="Mirror"
          value={settings.mirror}
          options={MIRRORS.map((one) => [one, labelOf(one)])}
          onChange={(mirror) => change({ mirror })}
        />
      </Row>
      <Row
        label="Connected only"
        help="Leaves out what is within the radius but not joined to the surface under the brush."
      >
        <Flag label="Connected only" value={settings.connected} onChange={(connected) => change({ connected })} />
      </Row>
      <ButtonRow label="All" captioned>
        <Action label="Fill" help="Paints every vertex." onClick={act(() => brush.fill())} />
        <Action label="Clear" help="Erases every vertex." onClick={act(() => brush.clear())} />
        <Action label="Blur" help="Smooths every vertex once." onClick={act(() => brush.smoothAll())} />
        <Action
          label={`+${axis}→−${axis}`}
          help="Copies the positive half onto the negative."
          onClick={act(() => brush.mirror(1))}
        />
        <Action
          label={`−${axis}→+${axis}`}
          help="Copies the negative half onto the positive."
          onClick={act(() => brush.mirror(-1))}
        />
      </ButtonRow>
      <SourceRows brush={brush} />
      {!binary && (
        <Legend
          label="Values"
          ramp={rampOf(brush)}
          low="0"
          high={`${formatNumber(highest, 2)} ${unit ? `${unit}; grey is ∞` : ""}`}
        />
      )}
      <WideRow label="Keys">
        <Caption1>
          Drag on the mesh to paint, and beside it to look round. Shift smooths, Ctrl erases, Escape ends.
        </Caption1>
      </WideRow>
      <Status owner={brush} />
    </>
  );
}

function SourceRows({ brush }: { brush: Brush }): ReactElement {
  const { editor, viewport } = useSession();
  const [color, setColor] = useState<ColorChannel>("red");
  const { meshes } = brush.drawn;
  const textures = useLive(() =>
    editor.scene.textures.filter((one) => !one.isCube && !one.isRenderTarget && !one.name.includes("BRDF")),
  );
  const names = distinctNames(textures.map(({ displayName, name }) => ({ name: (displayName || name).slice(0, 80) })));
  const take = (read: () => Promise<Picture>): Promise<void> =>
    editor.attemptAsync(
      brush,
      "Reading the picture",
      async () => {
        const picture = await read();
        if (viewport.brush === brush) brush.assign(weightsFromPicture(meshes, picture, color));
      },
      false,
    );
  return (
    <>
      <ButtonRow label="From" captioned>
        <Action
          label="Vertex colours"
          onClick={() => editor.attempt(brush, () => brush.assign(weightsFromColors(meshes, color)))}
        />
        <FileAction
          label="Image file…"
          accept="image/*"
          onFile={(file) => take(() => pictureOfFileAsync(file, meshes[0]))}
        />
      </ButtonRow>
      <Row label="From texture" help="Takes the weights from one of the scene's textures, by the mesh's UVs.">
        <Choice<BaseTexture | undefined>
          label="From texture"
          value={undefined}
          otherwise="Choose…"
          options={textures.map((texture, i) => [texture, names[i]])}
          onChange={(texture) => take(() => pictureOfTextureAsync(texture!))}
        />
      </Row>
      <Row label="Colour channel" help="The channel of the colours, image or texture to read. Choose it first.">
        <Choice
          label="Colour channel"
          value={color}
          options={COLOR_CHANNELS.map((one) => [one, labelOf(one)])}
          onChange={setColor}
        />
      </Row>
    </>
  );
}
