import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Page } from "../../api";
import { formatCount } from "../../lib/format";
import { pollUntil } from "../../lib/queries";
import { Button, EmptyState, IconButton } from "../../ui";
import styles from "./List.module.css";
import { type ListState, MAX_PAGES, PAGE_SIZE } from "./listState";
import { Loaded, Unanswered } from "./Loaded";
import { Card } from "./Page";
import { Table, type TableProps } from "./Table";

/** Polls a list. The rows of the last filter stay until those of a new one have come. */
export function useList<Filter, T>(
  name: string,
  list: (filter: Filter, signal: AbortSignal) => Promise<Page<T>>,
  filter: NoInfer<Filter>,
): UseQueryResult<Page<T>> {
  return useQuery<Page<T>>({
    queryKey: [name, filter],
    queryFn: ({ signal }) => list(filter, signal),
    placeholderData: keepPreviousData,
    refetchInterval: pollUntil(),
  });
}

type Rows<T> = Pick<TableProps<T>, "label" | "columns" | "keyOf"> & {
  query: UseQueryResult<Page<T>>;
};

interface ListProps<T> extends Rows<T> {
  state: ListState;
  filters: ReactNode;
  /** What is shown if there is nothing, even without filters. */
  empty: ReactNode;
}

/** The body of a page that lists things. */
export function List<T>({ query, state, filters, empty, ...table }: ListProps<T>) {
  return (
    <>
      <div className={styles.toolbar}>
        <div role="search" className={styles.filters}>
          {filters}
        </div>
        {query.data && <Pager state={state} total={query.data.total} />}
      </div>
      <Loaded query={query}>
        {({ items, total, unreachable }) => (
          <>
            <Unanswered gateways={unreachable} />
            <div className={styles.frame} aria-busy={query.isPlaceholderData}>
              {items.length > 0 ? (
                <Table
                  {...table}
                  items={items}
                  order={state.text("order") ?? ""}
                  onOrder={(order) => state.set("order", order)}
                />
              ) : (
                <div className={styles.empty}>
                  {total > 0 || state.filtered ? <NoMatch state={state} total={total} /> : empty}
                </div>
              )}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function NoMatch({ state, total }: { state: ListState; total: number }) {
  const [title, action] =
    total > 0
      ? [
          "The list ends before this page",
          <Button onClick={() => state.turnTo(1)}>Go to the first page</Button>,
        ]
      : [
          "Nothing matches",
          <Button onClick={() => state.clearFilters()}>Clear the filters</Button>,
        ];
  return <EmptyState icon={SearchX} title={title} action={action} />;
}

function Pager({ state, total }: { state: ListState; total: number }) {
  const { page, paging } = state;
  if (paging.from >= total) return null;
  const pages = Math.min(Math.ceil(total / PAGE_SIZE), MAX_PAGES);
  const last = Math.min(paging.from + PAGE_SIZE, total);
  return (
    <nav aria-label="Pages of the list" className={styles.pager}>
      <span>
        {formatCount(paging.from + 1)}–{formatCount(last)} of {formatCount(total)}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={page === 1}
        onClick={() => state.turnTo(page - 1)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={page >= pages}
        onClick={() => state.turnTo(page + 1)}
      />
    </nav>
  );
}

/** The start of a list on another page, with a link `to` the whole of it. */
export function ListCard<T>({
  query,
  to,
  empty,
  ...table
}: Rows<T> & { to: string; empty: string }) {
  const total = query.data?.total ?? 0;
  return (
    <Card
      title={table.label}
      actions={
        total > 0 && (
          <Link to={to}>
            See all{total > (query.data?.items.length ?? 0) && ` ${formatCount(total)}`}
          </Link>
        )
      }
    >
      <Loaded query={query} quiet>
        {({ items }) =>
          items.length > 0 ? (
            <Table {...table} items={items} />
          ) : (
            <p className={styles.none}>{empty}</p>
          )
        }
      </Loaded>
    </Card>
  );
}
