import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";

import { getStoreTable, type StoreTableDetail } from "../../api";
import { formatBytes, formatCount } from "../../lib/format";
import { paths } from "../../lib/paths";
import { pollUntil } from "../../lib/queries";
import { Details } from "../parts/Details";
import { Facts, Figures } from "../parts/Facts";
import { Card, WithAside } from "../parts/Page";
import { Table } from "../parts/Table";
import { DropTable } from "./DropTable";

export function TablePage() {
  const { gatewayId = "", name = "" } = useParams();
  const query = useQuery({
    queryKey: ["table", gatewayId, name],
    queryFn: ({ signal }) => getStoreTable(gatewayId, name, signal),
    refetchInterval: pollUntil<StoreTableDetail>(),
  });
  return (
    <Details
      query={query}
      parent={{ title: "Store tables", path: paths.tables }}
      title={name}
      actions={(table) => <DropTable table={table} />}
      gone={{
        title: "This table is not known",
        text: "It has been dropped, or you may not read it.",
      }}
    >
      {(table) => (
        <>
          <Figures
            figures={[
              { name: "Rows", value: formatCount(table.rows) },
              { name: "Size", value: formatBytes(table.bytes) },
              { name: "Segments", value: formatCount(table.segments) },
              { name: "Version", value: table.version },
            ]}
          />
          <WithAside aside={<About table={table} />}>
            <Card title="Columns">
              <Table
                label="Columns"
                items={table.columns}
                keyOf={(column) => column.name}
                columns={[
                  {
                    title: "Name",
                    cell: (column) => <code title={column.name}>{column.name}</code>,
                  },
                  {
                    title: "Type",
                    cell: ({ type }) => (
                      <code className="muted" title={type}>
                        {type}
                      </code>
                    ),
                  },
                ]}
              />
            </Card>
          </WithAside>
        </>
      )}
    </Details>
  );
}

function About({ table }: { table: StoreTableDetail }) {
  return (
    <Card title="Details">
      <Facts
        facts={[
          ["Owner", table.owner],
          ["Readers", table.readers.join(", ") || "Nobody else"],
          ["Writers", table.writers.join(", ") || "Nobody else"],
          ["Gateway", table.gateway],
        ]}
      />
    </Card>
  );
}
