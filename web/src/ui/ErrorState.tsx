import { CircleAlert, Lock, RotateCw, SearchX, Unplug } from "lucide-react";

import { messageOf } from "../lib/format";
import { isFinal, statusOf } from "../lib/queries";
import { Button } from "./Button";
import { EmptyState } from "./States";
import styles from "./States.module.css";

function describe(error: unknown) {
  const text = messageOf(error);
  switch (statusOf(error)) {
    case 0:
      return {
        icon: Unplug,
        title: "The gateway cannot be reached",
        text: "It may be restarting, or the network may be down.",
      };
    case 403:
      return { icon: Lock, title: "You may not see this", text };
    case 404:
      return { icon: SearchX, title: "Not found", text };
    default:
      return { icon: CircleAlert, title: "Something went wrong", text };
  }
}

/** Fills the place of content that could not be had. It offers a retry only if that could help. */
export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const { icon, title, text } = describe(error);
  const retry = onRetry && !isFinal(error) && (
    <Button icon={RotateCw} onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <div role="alert" className={styles.fill}>
      <EmptyState icon={icon} title={title} action={retry}>
        {text}
      </EmptyState>
    </div>
  );
}
