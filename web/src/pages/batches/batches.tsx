import { CircleStop } from "lucide-react";

import { type Batch, type BatchState, type BatchType, cancelBatch } from "../../api";
import { Elapsed, type States } from "../parts/Cells";
import { ConfirmButton } from "../parts/ConfirmButton";
import { NONE, shortId } from "../parts/values";

export const BATCH_STATES: States<BatchState> = {
  INITIALIZED: { label: "Queued", tone: "neutral" },
  PENDING: { label: "Starting", tone: "warning" },
  RUNNING: { label: "Running", tone: "info" },
  FINISHED: { label: "Finished", tone: "success" },
  ERROR: { label: "Failed", tone: "danger" },
  CANCELED: { label: "Cancelled", tone: "neutral" },
};

export const BATCH_TYPES: Record<BatchType, string> = {
  SPARK: "Spark",
  PYSPARK: "PySpark",
  SQL: "SQL",
  SCALA: "Scala",
};

export function hasEnded({ state }: Batch): boolean {
  return state === "FINISHED" || state === "ERROR" || state === "CANCELED";
}

export function titleOf({ id, name }: Batch): string {
  return name?.trim() || shortId(id);
}

export function Waited({ batch: { createTime, appStartTime, endTime } }: { batch: Batch }) {
  return <Elapsed from={createTime} to={appStartTime || endTime || null} />;
}

export function Ran({ batch: { appStartTime, endTime } }: { batch: Batch }) {
  return appStartTime > 0 ? <Elapsed from={appStartTime} to={endTime || null} /> : NONE;
}

export function CancelBatch({ batch, compact }: { batch: Batch; compact?: boolean }) {
  if (hasEnded(batch)) return null;
  return (
    <ConfirmButton
      icon={CircleStop}
      label="Cancel batch"
      question="Cancel this batch?"
      compact={compact}
      act={async () => {
        const { success, msg } = await cancelBatch(batch.id);
        return success ? "The batch has been cancelled." : msg;
      }}
    >
      <p>
        <b>{titleOf(batch)}</b>, of {batch.user},{" "}
        {batch.state === "INITIALIZED"
          ? "leaves the queue without running."
          : "is stopped. What it has written stays."}
      </p>
    </ConfirmButton>
  );
}
