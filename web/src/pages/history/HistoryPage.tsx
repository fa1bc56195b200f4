import { History } from "lucide-react";

import { type HistoryRecord, listHistory } from "../../api";
import { useUser } from "../../app/user";
import { formatCount, formatDuration } from "../../lib/format";
import { EmptyState, Switch } from "../../ui";
import { Ago, State, Text } from "../parts/Cells";
import { TextFilter } from "../parts/Filters";
import { List, useList } from "../parts/List";
import { Page } from "../parts/Page";
import type { Column } from "../parts/Table";
import { useListState } from "../parts/useListState";
import { measuredBytes } from "../parts/values";
import { ForgetRecord, LAST_OUTCOMES, RecordButton } from "./Record";

function columns(administrator: boolean): (Column<HistoryRecord> | false)[] {
  return [
    { title: "Statement", cell: (each) => <RecordButton record={each} /> },
    {
      title: "Last outcome",
      width: 7.5,
      cell: (each) => <State of={LAST_OUTCOMES} is={each.lastOutcome} />,
    },
    administrator && { title: "User", width: 5.5, cell: (each) => <Text>{each.user}</Text> },
    {
      title: "Runs",
      width: 4.25,
      numeric: true,
      order: "runs",
      cell: (each) => formatCount(each.runs),
    },
    {
      title: "Max time",
      width: 5.75,
      numeric: true,
      order: "time",
      cell: (each) => formatDuration(each.highest.millis),
    },
    {
      title: "Max memory",
      width: 7,
      numeric: true,
      order: "memory",
      cell: (each) => measuredBytes(each.highest.peakMemoryBytes),
    },
    {
      title: "Max read",
      width: 5.75,
      numeric: true,
      order: "bytesRead",
      cell: (each) => measuredBytes(each.highest.bytesRead),
    },
    {
      title: "Last run",
      width: 6.25,
      numeric: true,
      order: "",
      cell: (each) => <Ago time={each.lastRun} />,
    },
    administrator && {
      title: "Actions",
      width: 2.25,
      actions: true,
      cell: (each) => <ForgetRecord record={each} />,
    },
  ];
}

export function HistoryPage() {
  const { administrator } = useUser();
  const list = useListState();
  const heavy = list.text("heavy") === "true";
  const query = useList("history", listHistory, {
    ...list.paging,
    text: list.text("text"),
    user: administrator ? list.text("user") : undefined,
    heavy: heavy || undefined,
    order: list.choice("order", ["runs", "time", "memory", "bytesRead"]),
  });
  return (
    <Page
      title="History"
      note="What each statement has cost. A heavy one gets an engine of its own"
    >
      <List
        label="History"
        query={query}
        state={list}
        columns={columns(administrator)}
        keyOf={(each) => `${each.fingerprint}/${each.user}`}
        filters={
          <>
            <TextFilter list={list} name="text" label="Filter by statement" />
            {administrator && <TextFilter list={list} name="user" label="Exact user" narrow />}
            <Switch
              label="Only heavy ones"
              checked={heavy}
              onChange={(on) => list.set("heavy", on ? "true" : "")}
            />
          </>
        }
        empty={
          <EmptyState icon={History} title="No history yet">
            Each statement is recorded when it ends, without its literals.
          </EmptyState>
        }
      />
    </Page>
  );
}
