import { skipToken, useQuery } from "@tanstack/react-query";

import { getOperation } from "../../api";
import { PlanView } from "../../plan";
import { ErrorState, LoadingState } from "../../ui";
import type { Step } from "../work/run";

export function StepPlan({ step: { operationId, state } }: { step: Step }) {
  const ended = state !== "waiting" && state !== "running";
  const { data, error, refetch } = useQuery({
    queryKey: ["editor", "plan", operationId],
    queryFn: ended && operationId ? ({ signal }) => getOperation(operationId, signal) : skipToken,
    refetchInterval: false,
  });
  if (data) return <PlanView plan={data.plan} />;
  if (error) return <ErrorState error={error} onRetry={() => void refetch()} />;
  if (!ended)
    return <PlanView plan={null} emptyReason="It is shown when the statement has ended." />;
  return operationId ? <LoadingState /> : <PlanView plan={null} />;
}
