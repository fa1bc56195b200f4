import { Table2 } from "lucide-react";
import { Link } from "react-router";

import { listStoreTables, type StoreTable } from "../../api";
import { formatBytes, formatCount } from "../../lib/format";
import { paths } from "../../lib/paths";
import { EmptyState } from "../../ui";
import { Text } from "../parts/Cells";
import { TextFilter } from "../parts/Filters";
import { List, useList } from "../parts/List";
import { Page } from "../parts/Page";
import type { Column } from "../parts/Table";
import { useListState } from "../parts/useListState";
import { DropTable } from "./DropTable";

const COLUMNS: Column<StoreTable>[] = [
  {
    title: "Table",
    cell: ({ gatewayId, name }) => (
      <Link to={paths.table(gatewayId, name)} className="mono" title={name}>
        {name}
      </Link>
    ),
  },
  { title: "Owner", width: 9, cell: (each) => <Text>{each.owner}</Text> },
  { title: "Gateway", width: 10, cell: (each) => <Text>{each.gateway}</Text> },
  { title: "Rows", width: 8, numeric: true, order: "rows", cell: (each) => formatCount(each.rows) },
  {
    title: "Size",
    width: 6.5,
    numeric: true,
    order: "bytes",
    cell: (each) => formatBytes(each.bytes),
  },
  { title: "Segments", width: 6, numeric: true, cell: (each) => formatCount(each.segments) },
  { title: "Version", width: 5.5, numeric: true, cell: (each) => each.version },
  { title: "Actions", width: 3, actions: true, cell: (each) => <DropTable table={each} compact /> },
];

export function TablesPage() {
  const list = useListState();
  const query = useList("tables", listStoreTables, {
    ...list.paging,
    text: list.text("text"),
    order: list.choice("order", ["rows", "bytes"]),
  });
  return (
    <Page title="Store tables" note="Tables that outlive engines, and that jobs can share">
      <List
        label="Store tables"
        query={query}
        state={list}
        columns={COLUMNS}
        keyOf={(each) => `${each.gatewayId}/${each.name}`}
        filters={<TextFilter list={list} name="text" label="Filter by name or owner" />}
        empty={
          <EmptyState icon={Table2} title="No tables that you may read">
            Spark writes them through the connector, and other programs through the store's HTTP
            API.
          </EmptyState>
        }
      />
    </Page>
  );
}
