import { useQuery } from "@tanstack/react-query";

import { getOverview, type Overview } from "../../api";
import { useUser } from "../../app/user";
import { formatCount, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import { pollUntil } from "../../lib/queries";
import { Select } from "../../ui";
import { OperationsCard } from "../operations/operations";
import { Figures } from "../parts/Facts";
import { Loaded, Unanswered } from "../parts/Loaded";
import { Page } from "../parts/Page";
import { useListState } from "../parts/useListState";
import { Charts } from "./Charts";

const PERIODS = [
  { value: "5", label: "Last 5 minutes" },
  { value: "15", label: "Last 15 minutes" },
  { value: "60", label: "Last hour" },
];

export function OverviewPage() {
  const { administrator } = useUser();
  const state = useListState();
  const minutes =
    state.choice(
      "minutes",
      PERIODS.map((period) => period.value),
    ) ?? "15";
  const query = useQuery({
    queryKey: ["overview"],
    queryFn: ({ signal }) => getOverview(signal),
    refetchInterval: pollUntil<Overview>(),
  });
  const gateways = query.data && plural(query.data.gateways, "gateway");
  return (
    <Page
      title="Overview"
      note={
        gateways &&
        (administrator
          ? `Everyone's work on ${gateways}`
          : `Your work, and charts of everyone's on ${gateways}`)
      }
      actions={
        <Select
          label="Period"
          hideLabel
          options={PERIODS}
          value={minutes}
          onChange={(value) => state.set("minutes", value)}
        />
      }
    >
      <Loaded query={query}>
        {({ figures, series, unreachable }) => (
          <>
            <Unanswered gateways={unreachable} />
            <Figures
              figures={[
                {
                  name: "Running operations",
                  value: formatCount(figures.runningOperations),
                  to: `${paths.operations}?state=running`,
                },
                { name: "Open sessions", value: formatCount(figures.sessions), to: paths.sessions },
                {
                  name: "Engines",
                  value: formatCount(figures.engines),
                  note: figures.startingEngines > 0 && `${figures.startingEngines} starting`,
                  to: paths.engines,
                },
                {
                  name: "Running batches",
                  value: formatCount(figures.runningBatches),
                  to: `${paths.batches}?state=RUNNING`,
                },
                {
                  name: "Queued batches",
                  value: formatCount(figures.queuedBatches),
                  to: `${paths.batches}?state=INITIALIZED`,
                },
              ]}
            />
            <Charts series={series} periodMillis={Number(minutes) * 60_000} />
            <OperationsCard label="Latest statements" of={{ kind: "statement" }} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
