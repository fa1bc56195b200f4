// Rows as text for spreadsheets, in which no cell or header can become a formula.

import { type Cell, type Column, type Result, type Row, isNumeric, shortfallOf } from "./result";

const BYTE_ORDER_MARK = "\ufeff"; // Without it Excel does not read UTF-8.
const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
// Spreadsheets skip spaces and invisible characters before they look for a formula's sign.
const FIRST_VISIBLE = /[^\s\p{Cc}\p{Cf}]/u;

function couldBeFormula(text: string): boolean {
  if (/^[\t\r\n]/.test(text)) return true;
  // NFKC turns the full-width and small forms of the signs into ASCII.
  return /^[=+\-@\u2212]/.test(FIRST_VISIBLE.exec(text)?.[0].normalize("NFKC") ?? "");
}

interface Format {
  readonly separator: string;
  readonly needsQuotes: RegExp;
}

// Empty text is quoted because NULL is not. Semicolons and tabs are, because some spreadsheets
// split cells at them.
const CSV: Format = { separator: ",", needsQuotes: /^$|[,"\r\n;\t]/ };
// As few quotes as can be, since this is pasted into editors too.
const CLIPBOARD: Format = { separator: "\t", needsQuotes: /^\s*"|[\r\n\t]/ };

function field(cell: Cell, numeric: boolean, format: Format): string {
  if (cell === null) return "";
  if (numeric && PLAIN_NUMBER.test(cell)) return cell;
  const text = couldBeFormula(cell) ? `'${cell}` : cell;
  return format.needsQuotes.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function record(row: Row, numeric: readonly boolean[], format: Format): string {
  return row.map((cell, at) => field(cell, numeric[at] ?? false, format)).join(format.separator);
}

function header(columns: readonly Column[], format: Format): string {
  return columns.map((column) => field(column.name, false, format)).join(format.separator);
}

/**
 * RFC 4180, a record to a piece, since the whole may be too long for one string. The last record
 * of an incomplete result says that it is.
 */
export function toCsv(result: Result): string[] {
  const numeric = result.columns.map(isNumeric);
  const records = result.rows.map((row) => record(row, numeric, CSV));
  const shortfall = shortfallOf(result);
  if (shortfall) {
    const notice = result.columns.map((_, at) => (at === 0 ? `INCOMPLETE: ${shortfall}` : null));
    records.push(record(notice, [], CSV));
  }
  return [BYTE_ORDER_MARK + header(result.columns, CSV), ...records].map((text) => `${text}\r\n`);
}

/** Such as `result-20260131-142500.csv`, in local time. */
export function csvFileName(result: Result, now: Date): string {
  const digits = (...parts: number[]) => parts.map((n) => String(n).padStart(2, "0")).join("");
  const day = digits(now.getFullYear(), now.getMonth() + 1, now.getDate());
  const time = digits(now.getHours(), now.getMinutes(), now.getSeconds());
  return `result-${day}-${time}${result.extent === "complete" ? "" : "-incomplete"}.csv`;
}

/** Tab-separated, as spreadsheets paste it. */
export function toClipboardText(
  columns: readonly Column[],
  rows: readonly Row[],
  withHeader: boolean,
): string {
  const numeric = columns.map(isNumeric);
  const records = rows.map((row) => record(row, numeric, CLIPBOARD));
  return (withHeader ? [header(columns, CLIPBOARD), ...records] : records).join("\n");
}
