import type { ReactNode } from "react";

import styles from "./Doorway.module.css";
import { Logo } from "./Logo";
import { ThemePicker } from "./ThemePicker";

/** The frame of what is shown before anyone is signed in. */
export function Doorway({ children }: { children: ReactNode }) {
  return (
    <main className={styles.doorway}>
      <title>Sign in · Foxtail</title>
      <Logo size={40} />
      <h1>Sign in to Foxtail</h1>
      <div className={styles.card}>{children}</div>
      <ThemePicker />
    </main>
  );
}
