import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Badge, Button, Dialog, IconButton, Spinner, Tabs } from "../ui";
import styles from "./EditorPage.module.css";
import { SessionStatus } from "./SessionStatus";
import { MAX_DRAFTS } from "./work/drafts";
import { type Run, useActive } from "./work/run";
import { useStore } from "./work/store";
import type { Workbench } from "./work/workbench";

function Label({ id, run }: { id: number; run: Run | undefined }) {
  return (
    <>
      Query {id}
      {useActive(run) && <Spinner />}
    </>
  );
}

export function DraftTabs({ workbench, children }: { workbench: Workbench; children: ReactNode }) {
  const { drafts, selected, saved } = useStore(workbench.drafts.state);
  const { runs, engine } = useStore(workbench.state);
  const [asking, setAsking] = useState(false);
  const running = useActive(runs.get(selected));
  const blank = !drafts.find(({ id }) => id === selected)?.sql.trim();
  const full = drafts.length >= MAX_DRAFTS;

  function discard() {
    setAsking(false);
    workbench.closeDraft(selected);
  }

  const actions = (
    <div className={styles.draftActions}>
      <IconButton
        size="small"
        icon={Plus}
        label={full ? `New query (${MAX_DRAFTS} at most)` : "New query"}
        disabled={full}
        onClick={() => workbench.drafts.add()}
      />
      <IconButton
        size="small"
        icon={Trash2}
        label="Discard this query"
        onClick={() => (blank && !running ? discard() : setAsking(true))}
      />
      <span role="status">
        {!saved && <Badge tone="warning">Not saved: the browser refuses to store it</Badge>}
      </span>
      <SessionStatus session={workbench.catalog(engine).session} />
    </div>
  );
  return (
    <Tabs
      label="Queries"
      className={styles.drafts}
      tabs={drafts.map(({ id }) => ({
        id: String(id),
        label: <Label id={id} run={runs.get(id)} />,
      }))}
      selected={String(selected)}
      onSelect={(id) => workbench.drafts.select(Number(id))}
      actions={actions}
    >
      {children}
      {asking && (
        <Dialog
          title={`Discard query ${selected}?`}
          onClose={() => setAsking(false)}
          footer={
            <>
              <Button onClick={() => setAsking(false)}>Keep</Button>
              <Button variant="danger" onClick={discard}>
                Discard
              </Button>
            </>
          }
        >
          Its text and its results will be lost{running && ", and its run cancelled"}.
        </Dialog>
      )}
    </Tabs>
  );
}
