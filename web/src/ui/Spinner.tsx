import styles from "./Spinner.module.css";

/** Decoration only: say in text what is being waited for. */
export function Spinner() {
  return <span className={styles.spinner} aria-hidden />;
}
