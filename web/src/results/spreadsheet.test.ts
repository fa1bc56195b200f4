import { describe, expect, test } from "vitest";
import type { Cell, Extent, Result } from "./result";
import { csvFileName, toClipboardText, toCsv } from "./spreadsheet";

const TEXT = { name: "t", type: "string" };
const NUMBER = { name: "n", type: "decimal(38,2)" };

function csvOf(cell: Cell, column = TEXT): string | undefined {
  return toCsv({ columns: [column], rows: [[cell]], extent: "complete" })[1]?.slice(0, -2);
}

const FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\u00a0=1", "\u3000=1", "\u200b=1"];
const LOOKALIKES = ["＝1", "＋1", "－1", "＠A1", "﹦1", "−1", "\ufeff=1", "\0=1"];

describe("CSV", () => {
  test("has a byte order mark, a header and CRLF", () => {
    const result: Result = { columns: [TEXT, NUMBER], rows: [["é", "1.50"]], extent: "complete" };
    expect(toCsv(result).join("")).toBe("\ufefft,n\r\né,1.50\r\n");
  });

  test.each([
    [null, ""],
    ["", '""'],
    ["NULL", "NULL"],
    ["a,b", '"a,b"'],
    ['say "hi"', '"say ""hi"""'],
    ["a\nb", '"a\nb"'],
    ["a;=1", '"a;=1"'],
    ["1-1=0", "1-1=0"],
    ["\tx", `"'\tx"`],
    ["\rx", `"'\rx"`],
    ['=A("b")', `"'=A(""b"")"`],
  ])("writes %j as %j", (cell, expected) => {
    expect(csvOf(cell)).toBe(expected);
  });

  test.each([...FORMULAS, ...LOOKALIKES])("defuses %j in a cell and in a header", (text) => {
    const result: Result = {
      columns: [{ name: text, type: "string" }],
      rows: [[text]],
      extent: "complete",
    };
    expect(toCsv(result)).toEqual([`\ufeff'${text}\r\n`, `'${text}\r\n`]);
  });

  test("keeps only real numbers of numeric columns", () => {
    for (const number of ["-1", "-0.50", "-1.5E-10"]) expect(csvOf(number, NUMBER)).toBe(number);
    for (const other of ["-Infinity", "-1+1"]) expect(csvOf(other, NUMBER)).toBe(`'${other}`);
    expect(csvOf("-1", { name: "i", type: "interval" })).toBe("'-1");
    const columns = [{ name: "-1", type: "int" }];
    expect(toCsv({ columns, rows: [], extent: "complete" })).toEqual(["\ufeff'-1\r\n"]);
  });

  test.each<Extent>(["loading", "rowLimit", "sizeLimit", "cancelled", "failed"])(
    "does not look complete when it is %s",
    (extent) => {
      const result: Result = { columns: [TEXT, NUMBER], rows: [["a", "1"]], extent };
      expect(toCsv(result).at(-1)).toMatch(/^"?INCOMPLETE: .*1 row.*,\r\n$/);
      expect(csvFileName(result, new Date(2026, 0, 2, 3, 4, 5))).toBe(
        "result-20260102-030405-incomplete.csv",
      );
    },
  );
});

describe("the clipboard", () => {
  test("gets tabs between cells, and the header on request", () => {
    const rows = [
      ['{"a": 1}', "-2"],
      [null, "3"],
    ];
    expect(toClipboardText([TEXT, NUMBER], rows, true)).toBe('t\tn\n{"a": 1}\t-2\n\t3');
  });

  test.each([...FORMULAS, ...LOOKALIKES])("gets %j defused", (text) => {
    expect(toClipboardText([TEXT], [[text]], false)).toBe(`'${text}`);
  });

  test.each([
    ["a\t=1", '"a\t=1"'],
    ["a\n=1", '"a\n=1"'],
    ['"=1"', '"""=1"""'],
  ])("keeps %j in one cell", (text, expected) => {
    expect(toClipboardText([TEXT], [[text]], false)).toBe(expected);
  });
});
