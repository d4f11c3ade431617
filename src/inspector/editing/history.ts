/** Painted lists make some steps large, so the oldest are forgotten. */
const MOST_STEPS = 200;

export interface Step {
  /** What was done, in words that can follow "Undo". */
  label: string;
  undo(): void;
  redo(): void;
}

/** Undo and redo. A step that throws is dropped, so that it does not bar the way to those before it. */
export class History {
  private readonly done: Step[] = [];
  private readonly undone: Step[] = [];
  private gesture: readonly unknown[] | undefined;

  get nextUndo(): string | undefined {
    return this.done.at(-1)?.label;
  }

  get nextRedo(): string | undefined {
    return this.undone.at(-1)?.label;
  }

  /** Records a step that has been taken. Those of one `gesture`, such as a drag, become one until `endGesture`. */
  record(step: Step, gesture?: readonly unknown[]): void {
    const continues = gesture && this.gesture?.every((part, i) => part === gesture[i]);
    this.done.push(continues ? { ...step, undo: this.done.pop()!.undo } : step);
    if (this.done.length > MOST_STEPS) this.done.shift();
    this.undone.length = 0;
    this.gesture = gesture;
  }

  endGesture(): void {
    this.gesture = undefined;
  }

  undo(): void {
    this.move(this.done, this.undone, "undo");
  }

  redo(): void {
    this.move(this.undone, this.done, "redo");
  }

  private move(from: Step[], to: Step[], way: "undo" | "redo"): void {
    this.endGesture();
    const step = from.pop();
    if (!step) return;
    step[way]();
    to.push(step);
  }
}
