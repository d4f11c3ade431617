import { ACCEPTED } from "../viewer/load.js";

/** Makes an element. Strings among its children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id: string): HTMLElement => document.getElementById(id)!;

/** A sample's controls and messages. Making one clears those of the sample before. */
export class Panel {
  private readonly _controls = element("div", { id: "controls" });
  private readonly _status = element("p", { id: "status", role: "status" });
  private readonly _report = element("details", { id: "report", hidden: true }, element("summary"), element("pre"));

  constructor() {
    // New elements, so that a sample that finishes loading after it was left writes to nothing visible.
    for (const part of [this._controls, this._status, this._report]) byId(part.id).replaceWith(part);
  }

  /** A row of buttons, of which one is pressed. */
  choice<Name extends string>(names: readonly Name[], initial: Name, choose: (name: Name) => void): void {
    const press = (name: Name): void =>
      buttons.forEach((button, i) => (button.ariaPressed = String(names[i] === name)));
    const buttons = names.map((name) => element("button", { onclick: () => (press(name), choose(name)) }, name));
    press(initial);
    this._controls.append(element("div", { className: "choice", role: "group" }, ...buttons));
  }

  /** A drop-down list, for many choices or long names. Returns what fills it. It is hidden while it is empty. */
  list(label: string, choose: (index: number) => void): (names: readonly string[], chosen: number) => void {
    const select = element("select", { ariaLabel: label, onchange: () => choose(select.selectedIndex) });
    const row = this._controls.appendChild(element("label", { hidden: true }, label, select));
    return (names, chosen) => {
      select.replaceChildren(...names.map((name) => element("option", {}, name)));
      select.selectedIndex = chosen;
      row.hidden = names.length === 0;
    };
  }

  toggle(label: string, checked: boolean, set: (checked: boolean) => void): void {
    const input = element("input", { type: "checkbox", role: "switch", checked, onchange: () => set(input.checked) });
    this._controls.append(element("label", {}, input, label));
  }

  /** Runs from 0 to `max`. */
  slider(label: string, unit: string, value: number, max: number, set: (value: number) => void): void {
    const input = element("input", {
      type: "range",
      ariaLabel: label,
      max: String(max),
      step: "any",
      value: String(value),
    });
    const text = (): string => `${input.valueAsNumber.toFixed(1)} ${unit}`,
      output = element("output", {}, text());
    input.oninput = () => {
      output.value = text();
      set(input.valueAsNumber);
    };
    this._controls.append(element("label", {}, label, input, output));
  }

  add(control: HTMLElement): void {
    this._controls.append(control);
  }

  button(label: string, onclick: () => void): void {
    this._controls.append(element("button", { onclick }, label));
  }

  fileButtons(open: (files: File[]) => void): void {
    const pickers = { "Open files…": { accept: ACCEPTED, multiple: true }, "Open folder…": { webkitdirectory: true } };
    for (const [label, properties] of Object.entries(pickers)) {
      const input = element("input", { type: "file", hidden: true, ...properties });
      input.onchange = () => {
        if (input.files?.length) open([...input.files]);
        input.value = ""; // or choosing the same file again would do nothing
      };
      this._controls.append(input);
      this.button(label, () => input.click());
    }
  }

  /** A line that opens to a longer text. */
  report(summary: string, text: string): void {
    this._report.hidden = false;
    [summary, text].forEach((words, i) => {
      if (this._report.children[i].textContent !== words) this._report.children[i].textContent = words;
    });
  }

  say(message: string): void {
    this._status.textContent = message;
    this._status.className = "";
  }

  complain(what: string, error: unknown): void {
    this.say(`${what} ${error instanceof Error ? error.message : String(error)}`);
    this._status.className = "error";
  }
}
