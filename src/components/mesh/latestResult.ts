/** Keeps one result for each owner, for as long as the owner lives, with what it was worked out from. */
export class LatestResult<T> {
  private readonly entries = new WeakMap<object, { inputs: readonly unknown[]; result: T }>();

  /** The kept result, if its inputs were these very ones; otherwise a new one. Without inputs, nothing is kept. */
  of(owner: object, inputs: readonly unknown[] | undefined, make: () => T): T {
    const kept = inputs && this.entries.get(owner);
    if (kept && kept.inputs.length === inputs.length && kept.inputs.every((input, i) => input === inputs[i]))
      return kept.result;
    const result = make();
    if (inputs) this.entries.set(owner, { inputs, result });
    return result;
  }
}
