import { SearchX } from "lucide-react";
import type { ComponentType } from "react";
import { Link, Route, Routes, useParams } from "react-router";

import { paths } from "../lib/paths";
import { BatchesPage } from "../pages/batches/BatchesPage";
import { BatchPage } from "../pages/batches/BatchPage";
import { EnginePage } from "../pages/engines/EnginePage";
import { EnginesPage } from "../pages/engines/EnginesPage";
import { GatewaysPage } from "../pages/gateways/GatewaysPage";
import { HistoryPage } from "../pages/history/HistoryPage";
import { OperationPage } from "../pages/operations/OperationPage";
import { OperationsPage } from "../pages/operations/OperationsPage";
import { OverviewPage } from "../pages/overview/OverviewPage";
import { Page } from "../pages/parts/Page";
import { SessionPage } from "../pages/sessions/SessionPage";
import { SessionsPage } from "../pages/sessions/SessionsPage";
import { TablePage } from "../pages/tables/TablePage";
import { TablesPage } from "../pages/tables/TablesPage";
import { EmptyState } from "../ui";
import { EditorPage } from "./lazyEditor";

function WithId({ page: Details }: { page: ComponentType<{ id: string }> }) {
  const { id = "" } = useParams();
  return <Details id={id} />;
}

function Editor() {
  return (
    <>
      <title>SQL editor · Foxtail</title>
      <EditorPage />
    </>
  );
}

function NoSuchPage() {
  const home = <Link to={paths.overview}>Go to the overview</Link>;
  return (
    <Page title="Not found">
      <EmptyState icon={SearchX} title="There is no page at this address" action={home} />
    </Page>
  );
}

export function Pages() {
  return (
    <Routes>
      <Route path={paths.overview} element={<OverviewPage />} />
      <Route path={paths.editor} element={<Editor />} />
      <Route path={paths.operations} element={<OperationsPage />} />
      <Route path={`${paths.operations}/:id`} element={<WithId page={OperationPage} />} />
      <Route path={paths.sessions} element={<SessionsPage />} />
      <Route path={`${paths.sessions}/:id`} element={<WithId page={SessionPage} />} />
      <Route path={paths.batches} element={<BatchesPage />} />
      <Route path={`${paths.batches}/:id`} element={<WithId page={BatchPage} />} />
      <Route path={paths.history} element={<HistoryPage />} />
      <Route path={paths.engines} element={<EnginesPage />} />
      <Route path={`${paths.engines}/:id`} element={<WithId page={EnginePage} />} />
      <Route path={paths.tables} element={<TablesPage />} />
      <Route path={`${paths.tables}/:gatewayId/:name`} element={<TablePage />} />
      <Route path={paths.gateways} element={<GatewaysPage />} />
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
