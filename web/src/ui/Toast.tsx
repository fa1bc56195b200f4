import { createContext, type ReactNode, use, useEffect, useState } from "react";

import styles from "./Toast.module.css";

const SHOWN_MILLIS = 5000;
const Show = createContext<(toast: { text: string }) => void>(() => undefined);

/** Returns a function that briefly shows, and announces, that something has been done. */
export function useToast(): (text: string) => void {
  const show = use(Show);
  return (text) => show({ text });
}

export function ToastProvider({ children }: { children: ReactNode }) {
  const [toast, setToast] = useState<{ text: string }>();
  useEffect(() => {
    if (!toast) return;
    const timer = setTimeout(() => setToast(undefined), SHOWN_MILLIS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <Show value={setToast}>
      {children}
      <div role="status">{toast && <p className={styles.toast}>{toast.text}</p>}</div>
    </Show>
  );
}
