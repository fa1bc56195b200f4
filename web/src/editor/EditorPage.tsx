import { type RefObject, useCallback, useEffect, useRef, useState } from "react";
import { useLocation, useNavigate } from "react-router";

import { useUser } from "../app/user";
import { CatalogPanel } from "./catalog/CatalogPanel";
import { SqlEditor, type SqlEditorHandle } from "./code/SqlEditor";
import { DraftTabs } from "./DraftTabs";
import styles from "./EditorPage.module.css";
import { Output } from "./output/Output";
import { SessionNotices } from "./SessionNotices";
import { Split } from "./Split";
import { Toolbar } from "./Toolbar";
import { useStore } from "./work/store";
import { type Workbench, workbenchOf } from "./work/workbench";

// Other pages pass a statement as `{ sql }` in the location's state. It is never run by itself.
function useHandedOverSql(workbench: Workbench): void {
  const location = useLocation();
  const navigate = useNavigate();
  const taken = useRef<string>(undefined);
  useEffect(() => {
    const { sql } = (location.state ?? {}) as { sql?: unknown };
    if (typeof sql !== "string" || taken.current === location.key) return;
    taken.current = location.key;
    workbench.drafts.add(sql);
    // Or a reload would add it again.
    void navigate(location.pathname, { replace: true });
  }, [location, navigate, workbench]);
}

export function EditorPage() {
  const account = useUser();
  // Asked for once, since a render while signing out would make another, and open a session.
  const [workbench] = useState(() => workbenchOf(account));
  const { engine } = useStore(workbench.state);
  const catalog = workbench.catalog(engine);
  const editor = useRef<SqlEditorHandle>(null);
  const insert = useCallback((name: string) => editor.current?.insert(name), []);
  useHandedOverSql(workbench);

  return (
    <div className={styles.page}>
      <h1 className="visually-hidden">SQL editor</h1>
      <Split name="catalog" direction="row" initialPercent={21}>
        <CatalogPanel key={engine} catalog={catalog} onInsert={insert} />
        <Desk workbench={workbench} editor={editor} />
      </Split>
    </div>
  );
}

interface DeskProps {
  workbench: Workbench;
  editor: RefObject<SqlEditorHandle | null>;
}

function Desk({ workbench, editor }: DeskProps) {
  const { engine, runs } = useStore(workbench.state);
  const { drafts, selected } = useStore(workbench.drafts.state);
  const catalog = workbench.catalog(engine);
  const run = runs.get(selected);
  const goToLine = useCallback((line: number) => editor.current?.goToLine(line), [editor]);

  return (
    <DraftTabs workbench={workbench}>
      <Toolbar workbench={workbench} run={run} onRun={(scope) => editor.current?.run(scope)} />
      <SessionNotices session={catalog.session} />
      <Split name="editor" direction="column" initialPercent={36}>
        <SqlEditor
          ref={editor}
          className={styles.code}
          draft={selected}
          memory={workbench.editorStates}
          sql={drafts.find(({ id }) => id === selected)?.sql ?? ""}
          catalog={catalog}
          onChange={(sql) => workbench.drafts.edit(selected, sql)}
          onRun={(parts) => workbench.run(selected, parts)}
        />
        <Output run={run} session={catalog.session} onGoToLine={goToLine} />
      </Split>
    </DraftTabs>
  );
}
