import { Suspense, useEffect, useRef } from "react";
import { useLocation } from "react-router";

import { LoadingState } from "../ui";
import { ErrorBoundary } from "./ErrorBoundary";
import { Pages } from "./Pages";
import styles from "./Shell.module.css";
import { Sidebar } from "./Sidebar";

export function Shell() {
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);

  // A link that has been followed is gone, so the keyboard and screen readers need a new place.
  useEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [pathname]);

  return (
    <div className={styles.shell}>
      <a
        href="#content"
        className={styles.skip}
        onClick={(event) => {
          event.preventDefault();
          main.current?.focus();
        }}
      >
        Skip to the content
      </a>
      <Sidebar />
      <main key={pathname} ref={main} id="content" tabIndex={-1} className={styles.main}>
        <ErrorBoundary>
          <Suspense fallback={<LoadingState />}>
            <Pages />
          </Suspense>
        </ErrorBoundary>
      </main>
    </div>
  );
}
