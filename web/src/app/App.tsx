import { QueryClientProvider } from "@tanstack/react-query";
import { useState } from "react";

import type { Account } from "../api";
import { newQueryClient } from "../lib/queries";
import { useFailure } from "../lib/useFailure";
import { ErrorState, LoadingState, ToastProvider } from "../ui";
import { Doorway } from "./Doorway";
import { useLogin } from "./login";
import { LoginForm } from "./LoginForm";
import { Shell } from "./Shell";
import { UserContext } from "./user";

/** The login takes the place of any page, so the address is still there afterwards. */
export function App() {
  const query = useLogin();
  const error = useFailure(query);
  const login = query.data;
  if (login?.account) return <SignedIn key={login.account.login} account={login.account} />;
  if (!login && !error) return <LoadingState />;
  return (
    <Doorway>
      {login ? (
        <LoginForm mechanisms={login.mechanisms} expired={login.expired} />
      ) : (
        <ErrorState error={error} onRetry={() => void query.refetch()} />
      )}
    </Doorway>
  );
}

/** Each sign-in has a cache of its own, so nobody is shown what was read for another. */
function SignedIn({ account }: { account: Account }) {
  const [client] = useState(newQueryClient);
  return (
    <UserContext value={account}>
      <QueryClientProvider client={client}>
        <ToastProvider>
          <Shell />
        </ToastProvider>
      </QueryClientProvider>
    </UserContext>
  );
}
