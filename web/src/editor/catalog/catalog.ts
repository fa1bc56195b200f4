import { QueryClient, queryOptions } from "@tanstack/react-query";

import { type Listing, listColumns, listDatabases, listFunctions, listTables } from "../../api";
import type { EngineSession } from "../work/session";

// Others change the catalog too.
const FRESH_MILLIS = 5 * 60_000;

/** What a session sees of databases, tables and functions, asked for when needed and then kept. */
export class Catalog {
  readonly session: EngineSession;
  // Its own, since asking may launch an engine, and so must never be repeated unprompted.
  readonly client = new QueryClient({
    defaultOptions: {
      queries: {
        staleTime: FRESH_MILLIS,
        retry: false,
        networkMode: "always",
        refetchOnWindowFocus: false,
      },
    },
  });

  constructor(session: EngineSession) {
    this.session = session;
    session.onCatalogChange = () => void this.refresh();
  }

  databases() {
    return this.#query(["databases"], (id, signal) => listDatabases(id, {}, signal));
  }

  tables(database: string) {
    return this.#query(["tables", database], (id, signal) => listTables(id, { database }, signal));
  }

  columns(database: string, table: string) {
    return this.#query(["columns", database, table], (id, signal) =>
      listColumns(id, { database, table }, signal),
    );
  }

  functions() {
    return this.#query(["functions"], listFunctions);
  }

  /** Asks again for what is shown, and for the rest when it is next needed. */
  refresh(): Promise<void> {
    return this.client.invalidateQueries();
  }

  #query<T>(key: string[], list: (sessionId: string, signal: AbortSignal) => Promise<Listing<T>>) {
    return queryOptions({
      queryKey: key,
      queryFn: ({ signal }) => this.session.read((id) => list(id, signal)),
    });
  }
}
