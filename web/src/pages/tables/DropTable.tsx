import { Trash2 } from "lucide-react";

import { dropStoreTable, type StoreTable } from "../../api";
import { plural } from "../../lib/format";
import { ConfirmButton } from "../parts/ConfirmButton";

export function DropTable({ table, compact }: { table: StoreTable; compact?: boolean }) {
  if (!table.manageable) return null;
  return (
    <ConfirmButton
      icon={Trash2}
      label="Drop table"
      question="Drop this table?"
      compact={compact}
      act={() =>
        dropStoreTable(table.gatewayId, table.name).then(() => "The table has been dropped.")
      }
    >
      <p>
        This deletes <code>{table.name}</code> and its {plural(table.rows, "row")} for good.
      </p>
    </ConfirmButton>
  );
}
