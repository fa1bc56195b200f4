export const PAGE_SIZE = 50;
/** The gateway lists no further than its 10,000th match. */
export const MAX_PAGES = 10_000 / PAGE_SIZE;

type Navigate = (search: URLSearchParams, options: { replace: boolean }) => void;

/** Reads and changes a list's query string. What it does not understand there, it ignores. */
export class ListState {
  constructor(
    private readonly search: URLSearchParams,
    private readonly navigate: Navigate,
  ) {}

  text(name: string): string | undefined {
    return this.search.get(name)?.trim() || undefined;
  }

  choice<T extends string>(name: string, allowed: readonly T[]): T | undefined {
    return allowed.find((each) => each === this.search.get(name));
  }

  /** From 1. */
  get page(): number {
    const page = Number(this.search.get("page"));
    return Number.isInteger(page) && page > 0 ? Math.min(page, MAX_PAGES) : 1;
  }

  get paging(): { from: number; size: number } {
    return { from: (this.page - 1) * PAGE_SIZE, size: PAGE_SIZE };
  }

  get filtered(): boolean {
    return [...this.search.keys()].some((name) => name !== "page" && name !== "order");
  }

  /** Also returns to the first page. An empty value removes the parameter. */
  set(name: string, value: string): void {
    const next = new URLSearchParams(this.search);
    next.delete("page");
    if (value === "") next.delete(name);
    else next.set(name, value);
    // Going back undoes a change of page, but not each letter of a filter.
    this.navigate(next, { replace: name !== "page" });
  }

  turnTo(page: number): void {
    this.set("page", page > 1 ? String(page) : "");
  }

  clearFilters(): void {
    const order = this.search.get("order");
    this.navigate(new URLSearchParams(order ? { order } : {}), { replace: true });
  }
}
