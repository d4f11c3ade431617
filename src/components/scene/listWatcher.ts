/** Notices additions to and removals from a list that grows at its end, without observers or a scan. */
export class ListWatcher {
  private length = 0;
  private last: unknown;

  /** True if the list differs from that of the last call. */
  hasChanged(list: readonly unknown[]): boolean {
    const last = list[list.length - 1];
    const changed = list.length !== this.length || last !== this.last;
    this.length = list.length;
    this.last = last;
    return changed;
  }
}
