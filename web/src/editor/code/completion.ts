import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

import type { CatalogColumn, CatalogFunction, CatalogTable } from "../../api";
import { KEYWORDS, TYPES } from "../sql/keywords";
import { quoteName, sameName } from "../sql/names";
import { type Scope, type TableReference, scopeAt } from "../sql/scope";

/** The names that there are. Each gives none rather than fail or keep a typist waiting. */
export interface Names {
  readonly current: string | undefined;
  databases(): Promise<readonly { name: string }[]>;
  tables(database: string): Promise<readonly CatalogTable[]>;
  columns(database: string, table: string): Promise<readonly CatalogColumn[]>;
  functions(): Promise<readonly CatalogFunction[]>;
}

/** Columns are offered for so many of a statement's tables. */
const MAX_TABLES = 20;

const KEYWORD_OPTIONS = KEYWORDS.map((label): Completion => ({ label, type: "keyword" }));
const TYPE_OPTIONS = TYPES.map((label): Completion => ({ label, type: "type", boost: -2 }));

function nameOption(name: string, type: string, detail: string, comment = ""): Completion {
  const boost = type === "namespace" ? 1 : 2;
  return { label: name, apply: quoteName(name), type, detail, boost, info: comment || undefined };
}

async function databaseOptions(names: Names): Promise<Completion[]> {
  return (await names.databases()).map(({ name }) => nameOption(name, "namespace", "database"));
}

// Only a name that the catalog has listed is asked about, and not each half-typed one.
async function findDatabase(names: Names, wanted: string | undefined): Promise<string | undefined> {
  if (wanted === undefined) return names.current;
  return (await names.databases()).find(({ name }) => sameName(name, wanted))?.name;
}

async function tableOptions(names: Names, wanted: string | undefined): Promise<Completion[]> {
  const database = await findDatabase(names, wanted);
  const tables = database === undefined ? [] : await names.tables(database);
  return tables.map((t) => nameOption(t.name, "class", t.view ? "view" : "table", t.comment));
}

async function columnOptions(
  names: Names,
  reference: Omit<TableReference, "alias">,
): Promise<Completion[]> {
  const database = await findDatabase(names, reference.database);
  if (database === undefined) return [];
  const table = (await names.tables(database)).find(({ name }) => sameName(name, reference.table));
  const columns = table ? await names.columns(database, table.name) : [];
  return columns.map(({ name, type, comment }) => nameOption(name, "property", type, comment));
}

async function functionOptions(names: Names): Promise<Completion[]> {
  return (await names.functions())
    .filter(({ name }) => /^[a-z]\w*$/i.test(name)) // Operators are listed too.
    .map(({ name, description }) => ({
      label: name,
      type: "function",
      detail: "function",
      boost: -1,
      info: description || undefined,
    }));
}

function sourcesFor(scope: Scope, names: Names): (Completion[] | Promise<Completion[]>)[] {
  const { qualifiers, expects, tables } = scope;
  const owner = qualifiers.at(-1);
  if (owner !== undefined) {
    if (expects === "table") return [tableOptions(names, owner)];
    const database = qualifiers.at(-2);
    const named = tables.find(({ table, alias }) => sameName(alias ?? table, owner));
    if (named && database === undefined) return [columnOptions(names, named)];
    return [columnOptions(names, { database, table: owner }), tableOptions(names, owner)];
  }
  switch (expects) {
    case "statement":
      return [KEYWORD_OPTIONS];
    case "database":
      return [databaseOptions(names)];
    case "table":
      return [tableOptions(names, undefined), databaseOptions(names), KEYWORD_OPTIONS];
    case "expression":
      return [
        ...tables.slice(0, MAX_TABLES).map((table) => columnOptions(names, table)),
        functionOptions(names),
        KEYWORD_OPTIONS,
        TYPE_OPTIONS,
      ];
  }
}

export async function complete(
  context: CompletionContext,
  names: Names,
): Promise<CompletionResult | null> {
  const scope = scopeAt(context.state.sliceDoc(), context.pos);
  if (!scope) return null;
  const { from, to, qualifiers } = scope;
  if (from === context.pos && qualifiers.length === 0 && !context.explicit) return null;
  const options = (await Promise.all(sourcesFor(scope, names).map(async (list) => list))).flat();
  if (!/^[`"]/.test(context.state.sliceDoc(from, context.pos))) {
    return { from, to, options, validFor: /^\w*$/ };
  }
  // What has been typed starts with a quote, so the names must too, to match it.
  const quote = context.state.sliceDoc(from, from + 1);
  const quoted = options
    .filter((option) => option.apply !== undefined)
    .map((option) => ({
      ...option,
      label: quote + option.label + quote,
      displayLabel: option.label,
    }));
  return { from, to, options: quoted };
}
