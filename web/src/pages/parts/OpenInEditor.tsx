import { SquareTerminal } from "lucide-react";
import { useNavigate } from "react-router";

import { paths } from "../../lib/paths";
import { Button } from "../../ui";

/** The editor shows the statement, and does not run it. */
export function OpenInEditor({ sql }: { sql: string }) {
  const navigate = useNavigate();
  return (
    <Button icon={SquareTerminal} onClick={() => void navigate(paths.editor, { state: { sql } })}>
      Open in the editor
    </Button>
  );
}
