import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";

import { classes } from "../lib/classes";
import styles from "./Dialog.module.css";

interface DialogProps {
  title: string;
  /** Called on Escape. The dialog is open for as long as it is rendered. */
  onClose: () => void;
  /** The buttons. The first control in the dialog gets the focus. */
  footer: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

/** A modal dialog. The browser keeps the focus inside it, and gives it back afterwards. */
export function Dialog({ title, onClose, footer, wide = false, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();

  // A layout effect ends while the element is still in the document, as giving back the focus needs.
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  return createPortal(
    <dialog
      ref={ref}
      className={classes(styles.dialog, wide && styles.wide)}
      aria-labelledby={titleId}
      onClose={(event) => {
        if (!event.currentTarget.open) onClose();
      }}
    >
      <h2 id={titleId}>{title}</h2>
      <div className={styles.body}>{children}</div>
      <div className={styles.footer}>{footer}</div>
    </dialog>,
    document.body,
  );
}
