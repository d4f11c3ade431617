// Rows and controls in the Inspector's own style. Each shows only what it is given, so a refused value never lingers.
import { LineContainer, PropertyLine } from "@babylonjs/inspector";
import {
  Button,
  Caption1,
  Divider,
  Dropdown,
  Input,
  makeStyles,
  Option,
  Slider,
  Switch,
  ToggleButton,
  tokens,
} from "@fluentui/react-components";
import { createContext, type ReactElement, type ReactNode, useContext, useRef, useState } from "react";
import { formatNumber, parseNumber, shareOf, type SliderRange, valueAt } from "../editing/numbers.js";
import { useSession } from "./session.js";

const SLIDER_STEPS = 200;

export const useStyles = makeStyles({
  row: { display: "flex", alignItems: "center", gap: "2px", minWidth: 0 },
  wrap: { display: "flex", flexWrap: "wrap", alignItems: "center", gap: "4px" },
  caption: { color: tokens.colorNeutralForeground3, width: "42px", flexShrink: 0 },
  grow: { flex: "1 1 0", minWidth: 0 },
  ellipsis: { overflow: "hidden", textOverflow: "ellipsis", whiteSpace: "nowrap" },
  button: { minWidth: 0, flex: "1 1 auto" },
  number: { width: "96px", minWidth: 0, "& input": { textAlign: "right", textOverflow: "ellipsis" } },
  short: {
    width: "53px",
    minWidth: 0,
    paddingLeft: "2px",
    paddingRight: "2px",
    "& input": { textAlign: "right", padding: "0 2px" },
  },
  unit: { color: tokens.colorNeutralForeground3, whiteSpace: "nowrap" },
  slider: { width: "66px", minWidth: 0 },
  dropdown: { width: "164px", minWidth: 0 },
  heading: { flexGrow: 0, marginTop: "6px", marginBottom: "2px" },
  figure: { fontVariantNumeric: "tabular-nums" },
  figures: {
    display: "grid",
    gridTemplateColumns: "repeat(4, 1fr)",
    gap: "2px 4px",
    fontSize: tokens.fontSizeBase200,
    lineHeight: tokens.lineHeightBase200,
    fontVariantNumeric: "tabular-nums",
  },
  listItem: { display: "block", width: "100%", textAlign: "left" },
});

/** The Inspector pins and filters rows by an id that must be unique in its section. */
export const RowScope = createContext("");

interface RowProps {
  label: string;
  id?: string;
  help?: string;
  children?: ReactNode;
}

/** A label, with a button for its help, and controls on the right. */
export function Row({ label, id = label, help, children }: RowProps): ReactElement {
  const [scope, styles] = [useContext(RowScope), useStyles()];
  return (
    <PropertyLine uniqueId={scope + id} label={label} description={help}>
      <div className={styles.row} title={help}>
        {children}
      </div>
    </PropertyLine>
  );
}

/** The whole width. The label is for the Inspector's filter and for screen readers. */
export function WideRow({ label, children }: RowProps): ReactElement {
  return (
    <LineContainer uniqueId={useContext(RowScope) + label} label={label}>
      <div role="group" aria-label={label}>
        {children}
      </div>
    </LineContainer>
  );
}

export function ButtonRow({ label, captioned, children }: RowProps & { captioned?: boolean }): ReactElement {
  const styles = useStyles();
  return (
    <WideRow label={label}>
      <div className={styles.row}>
        {captioned && <Caption1 className={styles.caption}>{label}</Caption1>}
        <div className={`${styles.wrap} ${styles.grow}`}>{children}</div>
      </div>
    </WideRow>
  );
}

export function Heading({ title }: { title: string }): ReactElement {
  const styles = useStyles();
  return (
    <LineContainer uniqueId={`${useContext(RowScope)}heading ${title}`} label={title}>
      <Divider className={styles.heading} alignContent="start" appearance="brand">
        {title}
      </Divider>
    </LineContainer>
  );
}

interface ActionProps {
  label: string;
  help?: string;
  icon?: ReactElement;
  disabled?: boolean;
  onClick(): unknown;
}

export function Action({ label, help, primary, ...rest }: ActionProps & { primary?: boolean }): ReactElement {
  const appearance = primary ? "primary" : "secondary";
  return (
    <Button size="small" className={useStyles().button} appearance={appearance} title={help} {...rest}>
      {label}
    </Button>
  );
}

export function IconAction({ label, ...rest }: ActionProps): ReactElement {
  return <Button size="small" appearance="transparent" aria-label={label} title={label} {...rest} />;
}

/** A button that stays down. */
export function Toggle({ label, help, on, ...rest }: ActionProps & { on: boolean }): ReactElement {
  const appearance = on ? "primary" : "secondary";
  return (
    <ToggleButton
      size="small"
      className={useStyles().button}
      appearance={appearance}
      checked={on}
      title={help}
      {...rest}
    >
      {label}
    </ToggleButton>
  );
}

export function FileAction({
  accept,
  onFile,
  ...rest
}: Omit<ActionProps, "onClick"> & { accept: string; onFile(file: File): unknown }): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ target }: { target: HTMLInputElement }): void => {
    const file = target.files?.[0];
    target.value = ""; // so that the same file can be chosen again
    if (file) onFile(file);
  };
  return (
    <>
      <Action {...rest} onClick={() => input.current!.click()} />
      <input ref={input} type="file" accept={accept} hidden onChange={take} />
    </>
  );
}

export function Flag({
  label,
  value,
  onChange,
}: {
  label: string;
  value: boolean;
  onChange(on: boolean): unknown;
}): ReactElement {
  return <Switch size="small" aria-label={label} checked={value} onChange={(_, { checked }) => onChange(checked)} />;
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [value: T, text: string])[];
  /** Shown while the value is none of the options. */
  otherwise?: string;
  onChange(value: T): unknown;
}

export function Choice<T>({ label, value, options, otherwise = "", onChange }: ChoiceProps<T>): ReactElement {
  const styles = useStyles();
  const index = options.findIndex(([one]) => one === value);
  const text = options[index]?.[1] ?? otherwise;
  return (
    <Dropdown
      size="small"
      className={styles.dropdown}
      aria-label={label}
      value={text}
      selectedOptions={[String(index)]}
      button={{ children: <span className={styles.ellipsis}>{text}</span> }}
      onOptionSelect={(_, { optionValue }) => optionValue && onChange(options[Number(optionValue)][0])}
    >
      {options.map(([, words], i) => (
        <Option key={i} value={String(i)} text={words}>
          {words}
        </Option>
      ))}
    </Dropdown>
  );
}

interface NumberProps {
  label: string;
  value: number | undefined;
  /** Stands in an empty field. */
  placeholder?: string;
  unit?: string;
  slider?: SliderRange;
  whole?: boolean;
  short?: boolean;
  /** Gets undefined for an empty field, and a string for what is no number. */
  onChange(value: number | string | undefined, isDragging: boolean): unknown;
}

/** The Inspector's own number field keeps four decimals and no infinity, which rules out a bending stiffness or a max distance. */
export function NumberField({
  label,
  value,
  placeholder,
  unit,
  slider,
  whole,
  short,
  onChange,
}: NumberProps): ReactElement {
  const styles = useStyles();
  const { history } = useSession().editor;
  const [typed, setTyped] = useState<string>();
  const isCancelled = useRef(false);
  const finish = (): void => {
    if (typed !== undefined && !isCancelled.current) onChange(parseNumber(typed), false);
    isCancelled.current = false;
    setTyped(undefined);
  };
  const steps = slider && whole ? slider[1] - slider[0] : SLIDER_STEPS;
  const text = value === undefined ? "" : short ? formatNumber(Number(value.toFixed(4)), 4) : formatNumber(value);
  return (
    <>
      {slider && (
        <Slider
          size="small"
          className={styles.slider}
          aria-label={`${label} slider`}
          aria-valuetext={text || placeholder}
          min={0}
          max={steps}
          value={Math.round(steps * shareOf(slider, value ?? slider[0]))}
          onChange={(_, { value: step }) => onChange(valueAt(slider, step / steps, whole), true)}
          onPointerDown={() => history.endGesture()}
          onBlur={() => history.endGesture()}
        />
      )}
      <Input
        size="small"
        className={short ? styles.short : styles.number}
        aria-label={label}
        placeholder={placeholder}
        value={typed ?? text}
        contentAfter={unit ? <Caption1 className={styles.unit}>{unit}</Caption1> : undefined}
        onChange={(_, data) => setTyped(data.value)}
        onFocus={({ target }) => target.select()}
        onBlur={finish}
        onKeyDown={({ key, currentTarget }) => {
          isCancelled.current = key === "Escape";
          if (key === "Enter" || key === "Escape") currentTarget.blur();
        }}
      />
    </>
  );
}

export function VectorField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: readonly number[] | undefined;
  onChange(value: unknown[]): unknown;
}): ReactElement {
  const change = (axis: number, next: unknown): unknown =>
    onChange([0, 1, 2].map((k) => (k === axis ? next : value?.[k]) ?? 0));
  return (
    <>
      {["x", "y", "z"].map((axis, k) => (
        <NumberField
          key={k}
          short
          label={`${label} ${axis}`}
          placeholder={axis}
          value={value?.[k]}
          onChange={(next) => change(k, next)}
        />
      ))}
    </>
  );
}
