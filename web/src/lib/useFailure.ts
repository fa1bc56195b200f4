import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";

/** The query's error. A query without data forgets that during each retry, which would flicker. */
export function useFailure(query: UseQueryResult): Error | null {
  const [last, setLast] = useState(query.error);
  const error = query.isPending && query.errorUpdateCount > 0 ? last : query.error;
  if (error !== last) setLast(error);
  return error;
}
