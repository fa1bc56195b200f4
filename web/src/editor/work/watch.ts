import { ApiError, type StatementStatus, awaitStatus } from "../../api";

/** How often progress and the log are brought up to date. */
const POLL_MILLIS = 500;
const MAX_TRIES = 6;

function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
}

/** Follows one operation. Each status that it reports has only the log's new lines. */
export class Watch {
  readonly #id: string;
  readonly #report: (status: StatementStatus) => void;
  #logFrom = 0;

  constructor(operationId: string, report: (status: StatementStatus) => void = () => undefined) {
    this.#id = operationId;
    this.#report = report;
  }

  /** Returns once the operation has its first rows, or has ended. */
  async settled(signal?: AbortSignal): Promise<StatementStatus> {
    for (;;) {
      const status = await this.#poll(signal);
      if (status.state !== "running" && !status.log.more) return status;
    }
  }

  /** Keeps reporting while `work` goes on, and once after it, for an operation that has settled. */
  async during<T>(work: Promise<T>): Promise<T> {
    const ended = Promise.allSettled([work]).then(() => true);
    for (let last = false; !last;) {
      last = await Promise.race([ended, pause().then(() => false)]);
      // What matters of a failure here, `work` reports too.
      await this.settled().catch(() => undefined);
    }
    return work;
  }

  // Asking is harmless, so a moment without a network need not cost a long query.
  async #poll(signal?: AbortSignal): Promise<StatementStatus> {
    for (let tries = 1; ; tries++) {
      try {
        const query = { waitMillis: POLL_MILLIS, logFrom: this.#logFrom };
        const status = await awaitStatus(this.#id, query, signal);
        this.#logFrom = status.log.next;
        this.#report(status);
        return status;
      } catch (error) {
        if (!isUnreachable(error) || tries === MAX_TRIES) throw error;
        await pause();
      }
    }
  }
}

/** The gateway did not answer, or a proxy answered in its place. */
export function isUnreachable(error: unknown): boolean {
  return error instanceof ApiError && [0, 502, 504].includes(error.status);
}

/** Why an operation that has settled did not finish. */
export class OperationError extends Error {
  readonly sqlState: string | null;
  readonly cancelled: boolean;

  constructor({ state, error }: StatementStatus) {
    super(error?.message ?? `The operation was ${state.replace("_", " ")}`);
    this.sqlState = error?.sqlState ?? null;
    this.cancelled = state === "cancelled";
  }
}
