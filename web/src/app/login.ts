// Who is signed in, as the gateway last said.
import { useQuery } from "@tanstack/react-query";

import {
  type Credentials,
  getLogin,
  type LoginState,
  onSignedOut,
  signIn as sendCredentials,
  signOut as endSignIn,
} from "../api";
import { newQueryClient, POLL_MILLIS } from "../lib/queries";
import { closeEditor } from "./lazyEditor";

export interface Login extends LoginState {
  /** The sign-in has ended without the user asking for it. */
  expired: boolean;
}

const KEY = ["login"];
const client = newQueryClient();
// Outlasts an expiry, so that the editor's work is kept for its owner and for nobody else.
let owner: string | null = null;

async function adopt(state: LoginState): Promise<Login> {
  if (state.account) {
    if (owner !== null && owner !== state.account.login) await closeEditor();
    owner = state.account.login;
  }
  return { ...state, expired: !state.account && owner !== null };
}

async function replace(state: LoginState): Promise<void> {
  await client.cancelQueries();
  client.setQueryData(KEY, await adopt(state));
}

// The refusal may be late news of an earlier sign-in, so the gateway is asked.
onSignedOut(() => void client.refetchQueries(undefined, { cancelRefetch: false }));

/** Asks again when the tab is shown, since another tab may have signed out or in. */
export function useLogin() {
  return useQuery(
    {
      queryKey: KEY,
      queryFn: async ({ signal }) => adopt(await getLogin(signal)),
      refetchInterval: ({ state }) => state.error !== null && POLL_MILLIS,
    },
    client,
  );
}

export async function signIn(credentials: Credentials): Promise<void> {
  await replace(await sendCredentials(credentials));
}

export async function signOut(): Promise<void> {
  await closeEditor();
  await endSignIn();
  owner = null;
  await replace({ mechanisms: client.getQueryData<Login>(KEY)?.mechanisms ?? [], account: null });
}
