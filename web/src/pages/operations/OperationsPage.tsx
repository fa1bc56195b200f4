import { Activity } from "lucide-react";
import { Link } from "react-router";

import { listOperations } from "../../api";
import { useUser } from "../../app/user";
import { paths } from "../../lib/paths";
import { EmptyState } from "../../ui";
import { ChoiceFilter, IdFilter, TextFilter } from "../parts/Filters";
import { List, useList } from "../parts/List";
import { Page } from "../parts/Page";
import { useListState } from "../parts/useListState";
import { keysOf } from "../parts/values";
import { KINDS, operationColumns, OUTCOMES } from "./operations";

export function OperationsPage() {
  const { administrator } = useUser();
  const list = useListState();
  const query = useList("operations", listOperations, {
    ...list.paging,
    text: list.text("text"),
    outcome: list.choice("state", keysOf(OUTCOMES)),
    kind: list.choice("kind", keysOf(KINDS)),
    session: list.text("session"),
    engine: list.text("engine"),
    order: list.choice("order", ["time", "rows", "memory", "bytesRead"]),
  });
  return (
    <Page title="Operations" note="What is running, and what has ended lately">
      <List
        label="Operations"
        query={query}
        state={list}
        columns={operationColumns({ user: administrator, costs: true })}
        keyOf={(each) => each.id}
        filters={
          <>
            <TextFilter list={list} name="text" label="Filter by statement, user or id" />
            <ChoiceFilter list={list} name="state" label="State" choices={OUTCOMES} />
            <ChoiceFilter list={list} name="kind" label="Kind" choices={KINDS} />
            <IdFilter list={list} name="session" label="Session" />
            <IdFilter list={list} name="engine" label="Engine" />
          </>
        }
        empty={
          <EmptyState
            icon={Activity}
            title="Nothing has run lately"
            action={<Link to={paths.editor}>Open the SQL editor</Link>}
          >
            Statements appear here as they start, whichever client sends them.
          </EmptyState>
        }
      />
    </Page>
  );
}
