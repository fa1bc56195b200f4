// The console's pages, below /ui.

const item = (list: string) => (id: string) => `${list}/${encodeURIComponent(id)}`;

export const paths = {
  overview: "/",
  editor: "/editor",
  operations: "/operations",
  operation: item("/operations"),
  history: "/history",
  sessions: "/sessions",
  session: item("/sessions"),
  engines: "/engines",
  engine: item("/engines"),
  batches: "/batches",
  batch: item("/batches"),
  gateways: "/gateways",
  tables: "/tables",
  table: (gatewayId: string, name: string) => item(item("/tables")(gatewayId))(name),
};
