import { QueryClient } from "@tanstack/react-query";

import { ApiError } from "../api";

/** How often what is on the screen is read again. A hidden tab reads nothing. */
export const POLL_MILLIS = 2000;

export function statusOf(error: unknown): number | null {
  return error instanceof ApiError ? error.status : null;
}

/** Whether asking again would only be refused again. */
export function isFinal(error: unknown): boolean {
  return [400, 401, 403, 404].includes(statusOf(error) ?? 0);
}

/** A `refetchInterval` that ends with a final refusal, or once `settled` says so of the data. */
export function pollUntil<T>(settled: (data: T) => boolean = () => false) {
  return ({ state }: { state: { data: T | undefined; error: Error | null } }): number | false =>
    isFinal(state.error) || (state.data !== undefined && settled(state.data)) ? false : POLL_MILLIS;
}

export function newQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // A gateway on this machine answers although the browser is offline. Polling is the retry.
      queries: { networkMode: "always", retry: false, gcTime: 60_000 },
      mutations: { networkMode: "always" },
    },
  });
}
