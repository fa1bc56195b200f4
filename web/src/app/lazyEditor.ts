// The editor is most of the console's code, so it is loaded when it is first opened.
import { lazy } from "react";

import type * as Editor from "../editor";

let loaded: typeof Editor | undefined;

export const EditorPage = lazy(async () => {
  loaded = await import("../editor");
  return { default: loaded.EditorPage };
});

/** Closes its sessions, and drops the results that it holds. */
export async function closeEditor(): Promise<void> {
  await loaded?.closeEditor();
}
