import { useSyncExternalStore } from "react";

import { readPreference, writePreference } from "./preference";

export type Theme = "light" | "dark";
export type ThemeChoice = Theme | "system";

const DARK = "(prefers-color-scheme: dark)";
const listeners = new Set<() => void>();
let choice: ThemeChoice = "system";

function theme(): Theme {
  if (choice !== "system") return choice;
  return matchMedia(DARK).matches ? "dark" : "light";
}

function apply(): void {
  document.documentElement.dataset.theme = theme();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Applies the remembered choice, and follows the system from now on. Call it before rendering. */
export function startTheme(): void {
  const stored = readPreference("theme");
  choice = stored === "light" || stored === "dark" ? stored : "system";
  matchMedia(DARK).addEventListener("change", apply);
  apply();
}

export function chooseTheme(next: ThemeChoice): void {
  choice = next;
  writePreference("theme", next);
  apply();
}

export function useThemeChoice(): ThemeChoice {
  return useSyncExternalStore(subscribe, () => choice);
}

/** The theme in force, for what CSS cannot reach, such as a canvas. */
export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, theme);
}
