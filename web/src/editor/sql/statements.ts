import { isBlank, lex } from "./lexer";

/** A statement without the spaces and comments around it, and without its semicolon. */
export interface Statement {
  readonly text: string;
  readonly from: number;
  readonly to: number;
  /** The index after its semicolon, or the script's length if it has none. */
  readonly end: number;
}

/** The statements between semicolons, without those that are blank. */
export function splitStatements(script: string): Statement[] {
  const statements: Statement[] = [];
  let from: number | undefined;
  let to = 0;
  const finish = (end: number) => {
    if (from !== undefined) statements.push({ text: script.slice(from, to), from, to, end });
    from = undefined;
  };
  for (const token of lex(script)) {
    if (token.text === ";") {
      finish(token.to);
    } else if (!isBlank(token)) {
      from ??= token.from;
      to = token.to;
    }
  }
  finish(script.length);
  return statements;
}

/**
 * The statement that a cursor means. Between two, that is the earlier one until a later line has
 * something on it, such as the comment that introduces the next.
 */
export function statementAt(
  script: string,
  cursor: number,
  statements: readonly Statement[] = splitStatements(script),
): Statement | undefined {
  const index = statements.findLastIndex((statement) => statement.from <= cursor);
  const before = statements[index];
  const after = statements[index + 1];
  if (!before || !after) return before ?? after;
  if (cursor <= lineEnd(script, before.end)) return before;
  const later = script.slice(lineEnd(script, before.end), lineEnd(script, cursor));
  return later.trim() === "" ? before : after;
}

function lineEnd(script: string, at: number): number {
  const end = script.indexOf("\n", at);
  return end < 0 ? script.length : end;
}
