import { Network } from "lucide-react";

import { type Gateway, type GatewayState, listGateways, type Page as Listing } from "../../api";
import { formatCount } from "../../lib/format";
import { Badge, EmptyState } from "../../ui";
import { Ago, State, type States, Text } from "../parts/Cells";
import { ChoiceFilter, TextFilter } from "../parts/Filters";
import { List, useList } from "../parts/List";
import { Page } from "../parts/Page";
import type { Column } from "../parts/Table";
import { useListState } from "../parts/useListState";
import { keysOf, NONE } from "../parts/values";

type Condition = GatewayState | "draining" | "silent";

const CONDITIONS: States<Condition> = {
  running: { label: "Running", tone: "success" },
  draining: { label: "Draining", tone: "warning" },
  silent: { label: "Not answering", tone: "warning" },
  lost: { label: "Lost", tone: "danger" },
  stopped: { label: "Stopped", tone: "neutral" },
};

function conditionOf({ state, load }: Gateway): Condition {
  if (state !== "running") return state;
  if (!load) return "silent";
  return load.draining ? "draining" : "running";
}

const LOADS = {
  Sessions: "sessions",
  Operations: "runningOperations",
  Engines: "engines",
} as const;

const COLUMNS: Column<Gateway>[] = [
  {
    title: "Gateway",
    cell: (each) => (
      <>
        <code title={each.id}>{each.instance}</code> {each.self && <Badge>This one</Badge>}
      </>
    ),
  },
  { title: "State", width: 8.5, cell: (each) => <State of={CONDITIONS} is={conditionOf(each)} /> },
  {
    title: "Thrift",
    cell: (each) => (
      <code>
        <Text>{each.thrift}</Text>
      </code>
    ),
  },
  { title: "Version", width: 6, cell: (each) => each.version },
  ...Object.entries(LOADS).map(([title, order]) => ({
    title,
    order,
    width: 6.5,
    numeric: true,
    cell: ({ load }: Gateway) => (load ? formatCount(load[order]) : NONE),
  })),
  { title: "Started", width: 7, numeric: true, cell: (each) => <Ago time={each.started} /> },
];

interface Filter {
  from: number;
  size: number;
  text?: string;
  state?: Condition;
  order?: (typeof LOADS)[keyof typeof LOADS];
}

/** A cluster has few gateways, so all are sent, and the choosing is done here. */
async function findGateways(filter: Filter, signal: AbortSignal): Promise<Listing<Gateway>> {
  const { from, size, text = "", state, order } = filter;
  const found = (await listGateways(signal)).items
    .filter((each) =>
      `${each.instance} ${each.thrift} ${each.id}`.toLowerCase().includes(text.toLowerCase()),
    )
    .filter((each) => !state || conditionOf(each) === state);
  if (order) found.sort((a, b) => (b.load?.[order] ?? -1) - (a.load?.[order] ?? -1));
  // One that does not answer says so in its own row.
  return { items: found.slice(from, from + size), total: found.length, unreachable: [] };
}

export function GatewaysPage() {
  const list = useListState();
  const query = useList("gateways", findGateways, {
    ...list.paging,
    text: list.text("text"),
    state: list.choice("state", keysOf(CONDITIONS)),
    order: list.choice("order", Object.values(LOADS)),
  });
  return (
    <Page title="Gateways" note="Those that share this database">
      <List
        label="Gateways"
        query={query}
        state={list}
        columns={COLUMNS}
        keyOf={(each) => each.id}
        filters={
          <>
            <TextFilter list={list} name="text" label="Filter by address or id" />
            <ChoiceFilter list={list} name="state" label="State" choices={CONDITIONS} />
          </>
        }
        empty={<EmptyState icon={Network} title="No gateway has registered" />}
      />
    </Page>
  );
}
