import { type FromWorker, type ToClient, type ToWorker, wasmModule } from "../../kernel/core.js";

/** The part of a Web Worker that the pool uses. */
export interface WorkerLike {
  onmessage: ((event: MessageEvent) => void) | null;
  onmessageerror: ((event: MessageEvent) => void) | null;
  onerror: ((event: ErrorEvent) => void) | null;
  postMessage(message: unknown, transfer: Transferable[]): void;
  terminate(): void;
}

/** A job or a hosted object, on the page's side. */
export interface ThreadClient {
  /** A job may keep its worker from answering for seconds on end. A hosted object may not. */
  readonly isJob: boolean;
  receive(message: ToClient): void;
  lose(reason: string): void;
}

// A worker that the browser kills sends no event, so silence is the sign. It is counted in ticks of a timer, which
// stand still while the page is frozen or blocked.
const TICK_MILLISECONDS = 500;
const TICKS_OF_SILENCE = 6;
const TICKS_OF_SILENCE_AT_LONG_WORK = 40;
/** A worker with no client waits this long for one. Its memory never shrinks, so it is not kept for good. */
const TICKS_OF_IDLENESS = 6;

const NOTHING: Transferable[] = [];

/** One worker, and those who use it. */
export class Thread {
  readonly clients = new Map<number, ThreadClient>();
  /** Resolves once the worker runs the kernel, or has ended without doing so. */
  readonly starting: Promise<void>;
  hasStarted = false;
  private readonly onEnd: (thread: Thread, fault?: string) => void;
  private readonly timer = setInterval(() => this.tick(), TICK_MILLISECONDS);
  private worker: WorkerLike | undefined;
  private url: string | undefined;
  private hasEnded = false;
  private endStarting!: () => void;
  private silentTicks = 0;
  private idleTicks = 0;
  private hadJob = false;

  /** `onEnd` is given a fault, unless the thread was stopped on purpose. */
  constructor(
    createWorker: ((source: string) => WorkerLike) | undefined,
    onEnd: (thread: Thread, fault?: string) => void,
  ) {
    this.onEnd = onEnd;
    this.starting = new Promise((resolve) => (this.endStarting = resolve));
    this.start(createWorker).catch((error: unknown) => this.end(String(error)));
  }

  post(message: ToWorker, transfer = NOTHING): void {
    this.hadJob ||= message.kind === "job";
    this.worker?.postMessage(message, transfer);
  }

  /** Takes a client off, and frees what the worker holds for it. */
  drop(id: number): void {
    this.idleTicks = 0;
    if (this.clients.delete(id) && this.hasStarted) this.post({ kind: "drop", id });
  }

  end(fault?: string): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    clearInterval(this.timer);
    this.worker?.terminate();
    this.worker = undefined;
    if (this.url) URL.revokeObjectURL(this.url);
    this.onEnd(this, fault);
    const clients = [...this.clients.values()];
    this.clients.clear();
    for (const client of clients) client.lose(fault ?? "the workers were shut down");
    this.endStarting();
  }

  private async start(createWorker?: (source: string) => WorkerLike): Promise<void> {
    if (!createWorker && typeof Worker === "undefined") throw new Error("there is no Worker here");
    const { WORKER_SOURCE } = await import("./workerSource.generated.js");
    if (this.hasEnded) return;
    if (!createWorker) this.url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    const worker = (this.worker = createWorker
      ? createWorker(WORKER_SOURCE)
      : new Worker(this.url!, { name: "babylon-drape" }));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    worker.onmessageerror = () => this.end("a message could not be read");
    worker.onerror = (event: ErrorEvent) => {
      event.preventDefault?.();
      this.end(event.message || "its script was refused; a content security policy needs blob: in worker-src");
    };
    this.post({ kind: "start", module: wasmModule() });
  }

  private receive(message: FromWorker): void {
    if (this.hasEnded) return;
    this.silentTicks = 0;
    if (message.kind === "broken") return this.end(message.reason);
    if (message.kind !== "alive") return this.clients.get(message.id)?.receive(message);
    this.hasStarted = true;
    // A job that has been dropped may still be inside a long step, until the worker next answers.
    this.hadJob = [...this.clients.values()].some((client) => client.isJob);
    this.endStarting();
  }

  private tick(): void {
    if (this.clients.size === 0 && ++this.idleTicks >= TICKS_OF_IDLENESS) return this.end();
    const patience = this.hadJob || !this.hasStarted ? TICKS_OF_SILENCE_AT_LONG_WORK : TICKS_OF_SILENCE;
    if (++this.silentTicks > patience) return this.end("it stopped answering");
    if (this.hasStarted) this.post({ kind: "ping" });
  }
}
