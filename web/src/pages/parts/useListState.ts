import { useSearchParams } from "react-router";

import { ListState } from "./listState";

/** A list's filters, order and page, which the URL holds so that it can be shared and reloaded. */
export function useListState(): ListState {
  const [search, setSearch] = useSearchParams();
  return new ListState(search, setSearch);
}
