import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";

import { classes } from "../lib/classes";
import styles from "./Button.module.css";
import { Spinner } from "./Spinner";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "primary" | "danger" | "ghost";
  size?: "normal" | "small";
  icon?: LucideIcon;
  /** Shows a spinner and ignores presses. Unlike `disabled`, it lets the button keep the focus. */
  busy?: boolean;
}

const ignore = (event: MouseEvent) => event.preventDefault();

export function Button({
  variant = "default",
  size = "normal",
  icon: Icon,
  busy = false,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={classes(styles.button, styles[variant], styles[size], className)}
      aria-disabled={busy || undefined}
      onClick={busy ? ignore : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}

/** A button with no text: `label` is its name and its tooltip. */
export function IconButton({
  label,
  className,
  ...rest
}: Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string }) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      title={label}
      className={classes(styles.square, className)}
      {...rest}
    />
  );
}
