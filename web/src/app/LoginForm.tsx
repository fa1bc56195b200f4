import { useState } from "react";

import type { Credentials, Mechanism } from "../api";
import { messageOf } from "../lib/format";
import { Button, Notice, TextField } from "../ui";
import { signIn } from "./login";
import styles from "./LoginForm.module.css";

const WAYS: Record<Mechanism, { offer: string; hint?: string }> = {
  password: { offer: "Use a password" },
  token: { offer: "Use a token", hint: "Paste a JSON Web Token from your identity provider." },
  kerberos: {
    offer: "Use Kerberos",
    hint: "Your browser presents your Kerberos ticket, if it is set up to trust this host.",
  },
  name: { offer: "Use a name", hint: "This gateway has no authentication: any name will do." },
};

export function LoginForm({ mechanisms, expired }: { mechanisms: Mechanism[]; expired: boolean }) {
  const offered = (Object.keys(WAYS) as Mechanism[]).filter((each) => mechanisms.includes(each));
  const [chosen, choose] = useState<Mechanism>();
  const mechanism = offered.find((each) => each === chosen) ?? offered[0];
  if (!mechanism) return <Notice tone="danger">This gateway offers no way to sign in.</Notice>;
  return (
    <div className={styles.stack}>
      {expired && <Notice tone="info">Your sign-in has ended. Sign in to carry on.</Notice>}
      <Form key={mechanism} mechanism={mechanism} />
      {offered.length > 1 && (
        <div className={styles.others}>
          {offered
            .filter((other) => other !== mechanism)
            .map((other) => (
              <Button key={other} variant="ghost" onClick={() => choose(other)}>
                {WAYS[other].offer}
              </Button>
            ))}
        </div>
      )}
    </div>
  );
}

function credentialsOf(mechanism: Mechanism, user: string, secret: string): Credentials {
  switch (mechanism) {
    case "name":
      return { mechanism, user: user.trim() };
    case "password":
      return { mechanism, user: user.trim(), password: secret };
    case "token":
      return { mechanism, token: secret.trim() };
    case "kerberos":
      return { mechanism };
  }
}

const focusFirstControl = (form: HTMLFormElement | null) =>
  form?.querySelector<HTMLElement>("input, button")?.focus();

function Form({ mechanism }: { mechanism: Mechanism }) {
  const [user, setUser] = useState("");
  const [secret, setSecret] = useState("");
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const { hint } = WAYS[mechanism];

  async function submit() {
    setBusy(true);
    setRefusal(undefined);
    try {
      await signIn(credentialsOf(mechanism, user, secret));
    } catch (error) {
      setRefusal(messageOf(error));
      setSecret("");
    } finally {
      setBusy(false);
    }
  }

  return (
    <form
      ref={focusFirstControl}
      className={styles.stack}
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      {(mechanism === "name" || mechanism === "password") && (
        <TextField
          label="User name"
          name="username"
          autoComplete="username"
          autoCapitalize="none"
          spellCheck={false}
          required
          value={user}
          onChange={setUser}
        />
      )}
      {(mechanism === "password" || mechanism === "token") && (
        <TextField
          label={mechanism === "token" ? "Token" : "Password"}
          name={mechanism}
          type="password"
          autoComplete={mechanism === "token" ? "off" : "current-password"}
          required
          value={secret}
          onChange={setSecret}
        />
      )}
      {hint && <p className="muted">{hint}</p>}
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <Button type="submit" variant="primary" busy={busy} className={styles.submit}>
        Sign in
      </Button>
    </form>
  );
}
