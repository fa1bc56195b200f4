import { Monitor, Moon, Sun } from "lucide-react";

import { chooseTheme, useThemeChoice } from "../lib/theme";
import styles from "./ThemePicker.module.css";

const CHOICES = [
  { value: "system", label: "System theme", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
] as const;

export function ThemePicker() {
  const choice = useThemeChoice();
  return (
    <div role="radiogroup" aria-label="Theme" className={styles.picker}>
      {CHOICES.map(({ value, label, icon: Icon }) => (
        <span key={value}>
          <input
            type="radio"
            name="theme"
            aria-label={label}
            title={label}
            checked={value === choice}
            onChange={() => chooseTheme(value)}
          />
          <Icon size={14} aria-hidden />
        </span>
      ))}
    </div>
  );
}
