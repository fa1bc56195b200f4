import { LOGIN_ROUTE, request } from "./http";
import type { Credentials, LoginState } from "./types";

/** Needs no sign-in. */
export function getLogin(signal?: AbortSignal): Promise<LoginState> {
  return request("GET", LOGIN_ROUTE, { signal });
}

/** Throws with status 401 if the credentials are wrong, and 429 after too many such. */
export function signIn(credentials: Credentials, signal?: AbortSignal): Promise<LoginState> {
  return request("POST", LOGIN_ROUTE, { body: credentials, signal });
}

export function signOut(): Promise<void> {
  return request("DELETE", LOGIN_ROUTE);
}
