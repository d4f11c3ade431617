import { Logger } from "@babylonjs/core/Misc/logger.js";
import { LARGEST_DEFAULT_SIZE, pool } from "./settings.js";
import { Thread, type ThreadClient } from "./thread.js";

/** A client's place in the pool. */
export interface WorkerSlot {
  readonly thread: Thread;
  readonly id: number;
}

let lastId = 0;

/** How many workers are starting or running. */
export function workerCount(): number {
  return pool.threads.size;
}

/** Puts a client on the least busy worker, or on a new one if all are busy and there is room. */
export function takeSlot(client: ThreadClient): WorkerSlot | undefined {
  let thread: Thread | undefined;
  for (const other of pool.threads) if (!thread || other.clients.size < thread.clients.size) thread = other;
  if (thread?.clients.size !== 0 && pool.threads.size < poolSize() && !pool.cannotStart) {
    pool.threads.add((thread = new Thread(pool.settings.createWorker, forget)));
  }
  thread?.clients.set(++lastId, client);
  return thread && { thread, id: lastId };
}

function poolSize(): number {
  const cores = globalThis.navigator?.hardwareConcurrency || 2;
  return pool.settings.size ?? Math.min(Math.max(cores - 1, 1), LARGEST_DEFAULT_SIZE);
}

function forget(thread: Thread, fault?: string): void {
  pool.threads.delete(thread);
  if (fault === undefined || (pool.cannotStart && !thread.hasStarted)) return;
  pool.cannotStart ||= !thread.hasStarted;
  Logger.Warn(
    `babylon-drape: a worker ${thread.hasStarted ? "was lost" : "could not start"} (${fault}). Its work carries on in the page.`,
  );
}
