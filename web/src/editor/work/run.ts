import { useSyncExternalStore } from "react";

import {
  ApiError,
  BIG_QUERY_SETTING,
  type Failure,
  type Progress,
  type StatementStatus,
  cancelOperation,
  closeOperation,
  execute,
  fetchRows,
} from "../../api";
import { messageOf } from "../../lib/format";
import type { Result } from "../../results";
import { MAX_LOG_LINES } from "../../ui";
import { readResult } from "./reading";
import type { EngineSession } from "./session";
import { Store } from "./store";
import { OperationError, Watch, isUnreachable } from "./watch";

export const MAX_STATEMENTS = 1000;

export interface ScriptPart {
  readonly sql: string;
  /** Where it starts in the editor, from 1. */
  readonly line: number;
}

export type StepState = "waiting" | "running" | "succeeded" | "failed" | "cancelled" | "skipped";

/** One statement of a run. */
export interface Step extends ScriptPart {
  readonly state: StepState;
  readonly log: readonly string[];
  readonly operationId?: string;
  readonly started?: number;
  readonly ended?: number;
  readonly progress?: Progress | null;
  readonly modifiedRows?: number | null;
  readonly whyMoved?: string | null;
  readonly error?: Failure;
  readonly result?: Result;
}

export interface RunState {
  readonly steps: readonly Step[];
  /** The step that is running, or was the last to. */
  readonly current: number;
  readonly phase: "running" | "cancelling" | "ended";
}

export interface RunOptions {
  readonly bigQuery: boolean;
  readonly rowLimit: number;
  /** Whether the editor can hold more rows than it does. */
  readonly hasRoom: () => boolean;
}

function failureOf(error: unknown, sent: boolean): Failure {
  const known = error instanceof ApiError || error instanceof OperationError;
  const outOfTouch = isUnreachable(error) || (error instanceof ApiError && error.status === 401);
  const doubt = sent && outOfTouch ? ". The statement may still take effect" : "";
  return { message: messageOf(error) + doubt, sqlState: known ? error.sqlState : null };
}

/** Runs statements one after another in a session, until one does not succeed. */
export class Run {
  static #count = 0;

  readonly id = Run.#count++;
  readonly session: EngineSession;
  readonly state: Store<RunState>;
  readonly #options: RunOptions;
  readonly #cancelled = Promise.withResolvers<undefined>();
  #bytes = 0;

  constructor(session: EngineSession, parts: readonly ScriptPart[], options: RunOptions) {
    this.session = session;
    this.#options = options;
    const steps = parts.map((part): Step => ({ ...part, state: "waiting", log: [] }));
    this.state = new Store<RunState>({ steps, current: 0, phase: "running" });
  }

  /** About how much memory its results take. */
  get bytes(): number {
    return this.#bytes;
  }

  get active(): boolean {
    return this.state.get().phase !== "ended";
  }

  /** Call it once. It never fails: `state` has the outcome. */
  async start(): Promise<void> {
    const sessionId = await this.#awaitSession();
    for (const current of this.state.get().steps.keys()) {
      if (sessionId === undefined || this.#cancelling) break;
      this.state.update({ current });
      if (!(await this.#runStep(sessionId))) break;
    }
    const skip = (step: Step): Step =>
      step.state === "waiting" ? { ...step, state: "skipped" } : step;
    this.state.update({ phase: "ended", steps: this.state.get().steps.map(skip) });
  }

  /** The gateway says what came of it: a write may have been committed first. */
  cancel(): void {
    if (!this.active) return;
    this.state.update({ phase: "cancelling" });
    this.#cancelled.resolve(undefined);
    this.#cancelStep();
  }

  get #cancelling(): boolean {
    return this.state.get().phase === "cancelling";
  }

  get #step(): Step {
    const { steps, current } = this.state.get();
    const step = steps[current];
    if (!step) throw new Error("A run needs a statement");
    return step;
  }

  #change(change: Partial<Step>): void {
    const { steps, current } = this.state.get();
    this.state.update({ steps: steps.with(current, { ...this.#step, ...change }) });
  }

  #cancelStep(): void {
    const { operationId, state } = this.#step;
    if (operationId === undefined || state !== "running") return;
    cancelOperation(operationId).catch((error: unknown) => {
      if (this.#step.operationId !== operationId) return;
      this.#change({ log: [...this.#step.log, `WARNING: Cannot cancel: ${messageOf(error)}`] });
    });
  }

  async #awaitSession(): Promise<string | undefined> {
    try {
      if (this.state.get().steps.length > MAX_STATEMENTS) {
        throw new Error(`A run has ${MAX_STATEMENTS} statements at most. Select a part of these.`);
      }
      return await Promise.race([this.session.acquireUnchanged(), this.#cancelled.promise]);
    } catch (error) {
      // A failed launch has a notice of its own.
      const noSession = this.session.state.get().status === "failed";
      const cause = noSession ? "Nothing was run, since no session could be opened." : error;
      this.#change({ state: "failed", error: failureOf(cause, false) });
      return undefined;
    }
  }

  async #runStep(sessionId: string): Promise<boolean> {
    this.#change({ state: "running", started: Date.now() });
    try {
      await this.#execute(sessionId);
      this.#change({ state: "succeeded" });
      await this.session.note(sessionId, this.#step.sql);
      return true;
    } catch (error) {
      const state = error instanceof OperationError && error.cancelled ? "cancelled" : "failed";
      const { result } = this.#step;
      this.#change({
        state,
        ended: Date.now(),
        error: failureOf(error, !result),
        result: result && { ...result, extent: state },
      });
      await this.session.verify();
      return false;
    }
  }

  async #execute(sessionId: string): Promise<void> {
    const overlay = this.#options.bigQuery ? { [BIG_QUERY_SETTING]: "true" } : undefined;
    const operationId = await execute(sessionId, this.#step.sql, overlay);
    this.#change({ operationId });
    if (this.#cancelling) this.#cancelStep();
    const watch = new Watch(operationId, (status) => this.#show(status));
    try {
      const status = await watch.settled();
      if (status.state !== "finished") throw new OperationError(status);
      await this.#read(operationId, watch);
    } finally {
      // This stops the work on rows beyond the limit. If it fails, the session's end does that.
      await closeOperation(operationId).catch(() => undefined);
    }
  }

  async #read(operationId: string, watch: Watch): Promise<void> {
    const spend = (bytes: number) => {
      this.#bytes += bytes;
      return this.#options.hasRoom();
    };
    const fetchPage = (size: number) => fetchRows(operationId, size);
    const report = (result: Result) =>
      this.#change(result.extent === "loading" ? { result } : { result, ended: Date.now() });
    const limits = { rows: this.#options.rowLimit, spend };
    try {
      await watch.during(readResult(fetchPage, limits, report));
    } catch (error) {
      if (isUnreachable(error)) throw error;
      // Only the status tells a cancel from a failure.
      const status = await watch.settled().catch(() => undefined);
      throw status?.state === "cancelled" ? new OperationError(status) : error;
    }
  }

  #show({ progress, modifiedRows, whyMoved, log: { lines } }: StatementStatus): void {
    const before = this.#step.log;
    const log = lines.length > 0 ? [...before, ...lines].slice(-MAX_LOG_LINES) : before;
    this.#change({ progress, modifiedRows, whyMoved, log });
  }
}

const NEVER = () => () => undefined;

export function useActive(run: Run | undefined): boolean {
  return useSyncExternalStore(run?.state.subscribe ?? NEVER, () => run?.active ?? false);
}
