import { Download } from "lucide-react";

import { Button } from "../ui";
import type { Result } from "./result";
import { csvFileName, toCsv } from "./spreadsheet";

// The browser reads the blob some time after the click.
const KEEP_BLOB_MILLIS = 60_000;

function download(result: Result): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(toCsv(result), { type: "text/csv;charset=utf-8" }));
  link.download = csvFileName(result, new Date());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MILLIS);
}

export function DownloadButton({ result }: { result: Result }) {
  return (
    <Button
      size="small"
      icon={Download}
      disabled={result.extent === "loading"}
      onClick={() => download(result)}
    >
      Download CSV
    </Button>
  );
}
