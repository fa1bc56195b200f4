import { readPreference, writePreference } from "../../lib/preference";
import { Store } from "./store";

export const MAX_DRAFTS = 20;

export interface Draft {
  /** From 1. It is the draft's name too. */
  readonly id: number;
  readonly sql: string;
}

export interface DraftsState {
  /** Never empty. */
  readonly drafts: readonly Draft[];
  readonly selected: number;
  /** False if the browser refused to store the last change. */
  readonly saved: boolean;
}

function isDraft(value: unknown): value is Draft {
  const { id, sql } = (value ?? {}) as Record<string, unknown>;
  return Number.isInteger(id) && typeof sql === "string";
}

function parse(text: string | null): Draft[] {
  try {
    const value: unknown = JSON.parse(text ?? "");
    return Array.isArray(value) ? value.filter(isDraft).slice(0, MAX_DRAFTS) : [];
  } catch {
    return [];
  }
}

/** One user's texts in this browser. Every change is stored at once. */
export class Drafts {
  readonly state = new Store<DraftsState>({ drafts: [], selected: 0, saved: true });
  readonly #key: string;
  readonly #selectedKey: string;

  constructor(user: string) {
    this.#key = `editor.drafts.${user}`;
    this.#selectedKey = `editor.selected.${user}`;
    this.#show(parse(readPreference(this.#key)), Number(readPreference(this.#selectedKey)));
  }

  /** Takes over what another tab has stored, which would otherwise be overwritten. */
  reload(): void {
    const { selected, saved } = this.state.get();
    const stored = parse(readPreference(this.#key));
    if (saved && stored.length > 0) this.#show(stored, selected);
  }

  select(id: number): void {
    this.state.update({ selected: id });
    writePreference(this.#selectedKey, String(id));
  }

  edit(id: number, sql: string): void {
    const { drafts, selected } = this.state.get();
    this.#store(
      drafts.map((draft) => (draft.id === id ? { id, sql } : draft)),
      selected,
    );
  }

  /** Selects a new draft. If there are as many as can be, `sql` goes at the end of the selected. */
  add(sql = ""): void {
    const { drafts, selected } = this.state.get();
    const current = drafts.find((draft) => draft.id === selected)?.sql ?? "";
    if (drafts.length >= MAX_DRAFTS || (sql !== "" && current === "")) {
      this.edit(selected, [current, sql].filter(Boolean).join("\n;\n"));
    } else {
      const id = Math.max(...drafts.map((draft) => draft.id)) + 1;
      this.#store([...drafts, { id, sql }], id);
    }
  }

  remove(id: number): void {
    const { drafts } = this.state.get();
    const index = drafts.findIndex((draft) => draft.id === id);
    const rest = drafts.filter((draft) => draft.id !== id);
    this.#store(rest, (rest[index] ?? rest.at(-1))?.id ?? 0);
  }

  #show(given: readonly Draft[], wanted: number): void {
    const [first = { id: 1, sql: "" }, ...others] = given;
    const selected = others.some((draft) => draft.id === wanted) ? wanted : first.id;
    this.state.update({ drafts: [first, ...others], selected });
  }

  #store(drafts: readonly Draft[], selected: number): void {
    this.#show(drafts, selected);
    const text = JSON.stringify(this.state.get().drafts);
    writePreference(this.#key, text);
    writePreference(this.#selectedKey, String(this.state.get().selected));
    this.state.update({ saved: readPreference(this.#key) === text });
  }
}
