import type { UseQueryResult } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { statusOf } from "../../lib/queries";
import { useFailure } from "../../lib/useFailure";
import { EmptyState } from "../../ui";
import { Loaded } from "./Loaded";
import { Page, type PageProps } from "./Page";

interface DetailsProps<T> {
  query: UseQueryResult<T>;
  parent: NonNullable<PageProps["parent"]>;
  title: string;
  note?: (item: T) => ReactNode;
  actions: (item: T) => ReactNode;
  /** Shown if the gateway does not know it, which is also its answer for what is another user's. */
  gone: { title: string; text: string; remains?: ReactNode };
  children: (item: T) => ReactNode;
}

/** The page of one thing, which may end while it is looked at. */
export function Details<T>({
  query,
  parent,
  title,
  note,
  actions,
  gone,
  children,
}: DetailsProps<T>) {
  if (statusOf(useFailure(query)) === 404) {
    const back = <Link to={parent.path}>Back to {parent.title.toLowerCase()}</Link>;
    return (
      <Page title={title} parent={parent}>
        <div>
          <EmptyState icon={SearchX} title={gone.title} action={back}>
            {gone.text}
          </EmptyState>
        </div>
        {gone.remains}
      </Page>
    );
  }
  const item = query.data;
  return (
    <Page title={title} parent={parent} note={item && note?.(item)} actions={item && actions(item)}>
      <Loaded query={query}>{children}</Loaded>
    </Page>
  );
}
