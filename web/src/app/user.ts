import { createContext, use } from "react";

import type { Account } from "../api";

export const UserContext = createContext<Account | null>(null);

/** Who is signed in. Only the login page is rendered without one. */
export function useUser(): Account {
  const account = use(UserContext);
  if (!account) throw new Error("useUser() is for pages behind the login");
  return account;
}
