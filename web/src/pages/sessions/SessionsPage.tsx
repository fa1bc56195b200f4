import { Cable } from "lucide-react";

import { listSessions } from "../../api";
import { useUser } from "../../app/user";
import { EmptyState } from "../../ui";
import { ChoiceFilter, IdFilter, TextFilter } from "../parts/Filters";
import { List, useList } from "../parts/List";
import { Page } from "../parts/Page";
import { useListState } from "../parts/useListState";
import { keysOf } from "../parts/values";
import { SESSION_STATES, sessionColumns } from "./sessions";

export function SessionsPage() {
  const { administrator } = useUser();
  const list = useListState();
  const query = useList("sessions", listSessions, {
    ...list.paging,
    text: list.text("text"),
    state: list.choice("state", keysOf(SESSION_STATES)),
    engine: list.text("engine"),
    order: list.choice("order", ["idle", "operations"]),
  });
  return (
    <Page title="Sessions" note="Clients that are connected now">
      <List
        label="Sessions"
        query={query}
        state={list}
        columns={sessionColumns({ user: administrator, all: true })}
        keyOf={(each) => each.id}
        filters={
          <>
            <TextFilter list={list} name="text" label="Filter by name, user, address or id" />
            <ChoiceFilter list={list} name="state" label="State" choices={SESSION_STATES} />
            <IdFilter list={list} name="engine" label="Engine" />
          </>
        }
        empty={
          <EmptyState icon={Cable} title="No open sessions">
            The SQL editor opens one, as does each JDBC, Flight SQL, Spark Connect or REST client.
          </EmptyState>
        }
      />
    </Page>
  );
}
