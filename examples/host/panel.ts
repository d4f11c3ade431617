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

  constructor() {
    // New elements, so that a sample that finishes loading after it was left writes to nothing visible.
    for (const part of [this._controls, this._status]) byId(part.id).replaceWith(part);
  }

  /** A row of buttons, of which one is pressed. */
  choice<Name extends string>(names: readonly Name[], initial: Name, choose: (name: Name) => void): void {
    const press = (name: Name): void => buttons.forEach((button, i) => (button.ariaPressed = String(names[i] === name)));
    const buttons = names.map((name) => element("button", { onclick: () => (press(name), choose(name)) }, name));
    press(initial);
    this._controls.append(element("div", { className: "choice", role: "group" }, ...buttons));
  }

  /** A drop-down list, for many choices or long names. */
  list(label: string, names: readonly string[], initial: number, choose: (index: number) => void): void {
    const select = element("select", { ariaLabel: label }, ...names.map((name) => element("option", {}, name)));
    select.selectedIndex = initial;
    select.onchange = () => choose(select.selectedIndex);
    this._controls.append(element("label", {}, label, select));
  }

  toggle(label: string, checked: boolean, set: (checked: boolean) => void): void {
    const input = element("input", { type: "checkbox", role: "switch", checked, onchange: () => set(input.checked) });
    this._controls.append(element("label", {}, input, label));
  }

  /** Runs from 0 to `max`. */
  slider(label: string, unit: string, value: number, max: number, set: (value: number) => void): void {
    const input = element("input", { type: "range", ariaLabel: label, max: String(max), step: "any", value: String(value) });
    const text = (): string => `${input.valueAsNumber.toFixed(1)} ${unit}`, output = element("output", {}, text());
    input.oninput = () => {
      output.value = text();
      set(input.valueAsNumber);
    };
    this._controls.append(element("label", {}, label, input, output));
  }

  button(label: string, onclick: () => void): void {
    this._controls.append(element("button", { onclick }, label));
  }

  fileButton(open: (files: File[]) => void): void {
    const input = element("input", { type: "file", accept: ".glb,.obj", multiple: true, hidden: true });
    input.onchange = () => {
      if (input.files?.length) open([...input.files]);
      input.value = ""; // or choosing the same file again would do nothing
    };
    this._controls.append(input);
    this.button("Open .glb or .obj…", () => input.click());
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
