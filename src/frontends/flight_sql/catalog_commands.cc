#include "frontends/flight_sql/catalog_commands.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "frontends/flight_sql/sql_info.h"

namespace foxtail::frontends::flight_sql {
namespace {

using sql::SqlSchema;
using Info = CatalogCommands::Info;
using Stream = CatalogCommands::Stream;

class ExecutionReader final : public arrow::RecordBatchReader {
 public:
  ExecutionReader(ExecutionPtr execution, std::stop_token stop)
      : execution_(std::move(execution)), stop_(std::move(stop)) {}
  ~ExecutionReader() override { execution_->Close(); }

  void Await() { execution_->Await(stop_); }
  [[nodiscard]] SchemaPtr schema() const override { return execution_->schema(); }

  arrow::Status ReadNext(BatchPtr* batch) override {
    *batch = execution_->Next(stop_);
    return arrow::Status::OK();
  }

 private:
  const ExecutionPtr execution_;
  const std::stop_token stop_;
};

Info Offer(const SchemaPtr& layout, const flight::FlightDescriptor& descriptor) {
  const flight::FlightEndpoint endpoint(descriptor.cmd, {}, std::nullopt, "");
  return std::make_unique<flight::FlightInfo>(
      Unwrap(flight::FlightInfo::Make(*layout, descriptor, {endpoint}, -1, -1)));
}

// A lakehouse's tables have no keys.
Stream NoKeys(const SchemaPtr& layout) {
  return std::make_unique<flight::RecordBatchStream>(
      Unwrap(arrow::RecordBatchReader::Make({}, layout)));
}

}  // namespace

Info CatalogCommands::GetFlightInfoCatalogs(Context, Descriptor descriptor) {
  return Offer(SqlSchema::GetCatalogsSchema(), descriptor);
}

Stream CatalogCommands::DoGetCatalogs(Context) { return Read(ListCatalogs()); }

Info CatalogCommands::GetFlightInfoSchemas(Context, const sql::GetDbSchemas&,
                                           Descriptor descriptor) {
  return Offer(SqlSchema::GetDbSchemasSchema(), descriptor);
}

Stream CatalogCommands::DoGetDbSchemas(Context, const sql::GetDbSchemas& command) {
  return Read(ListSchemas(command));
}

Info CatalogCommands::GetFlightInfoTables(Context, const sql::GetTables& command,
                                          Descriptor descriptor) {
  return Offer(LayoutOf(command), descriptor);
}

Stream CatalogCommands::DoGetTables(Context, const sql::GetTables& command) {
  return Read(ListTables(command));
}

Info CatalogCommands::GetFlightInfoTableTypes(Context, Descriptor descriptor) {
  return Offer(SqlSchema::GetTableTypesSchema(), descriptor);
}

Stream CatalogCommands::DoGetTableTypes(Context) { return Read(ListTableTypes()); }

Info CatalogCommands::GetFlightInfoXdbcTypeInfo(Context, const sql::GetXdbcTypeInfo&,
                                                Descriptor descriptor) {
  return Offer(SqlSchema::GetXdbcTypeInfoSchema(), descriptor);
}

Stream CatalogCommands::DoGetXdbcTypeInfo(Context, const sql::GetXdbcTypeInfo& command) {
  return Read(ListTypes(command.data_type));
}

Info CatalogCommands::GetFlightInfoSqlInfo(Context, const sql::GetSqlInfo&, Descriptor descriptor) {
  return Offer(SqlSchema::GetSqlInfoSchema(), descriptor);
}

// The base class lays the answer out, but fails at an id that it has no value for.
Stream CatalogCommands::DoGetSqlInfo(Context context, const sql::GetSqlInfo& command) {
  const std::set<std::int32_t> wanted(command.info.begin(), command.info.end());
  sql::GetSqlInfo known;
  for (const auto& [id, value] : SqlInfo()) {
    RegisterSqlInfo(id, value);
    if (wanted.empty() || wanted.contains(id)) known.info.push_back(id);
  }
  std::ranges::sort(known.info);
  return FlightSqlServerBase::DoGetSqlInfo(context, known);
}

Info CatalogCommands::GetFlightInfoPrimaryKeys(Context, const sql::GetPrimaryKeys&,
                                               Descriptor descriptor) {
  return Offer(SqlSchema::GetPrimaryKeysSchema(), descriptor);
}

Stream CatalogCommands::DoGetPrimaryKeys(Context, const sql::GetPrimaryKeys&) {
  return NoKeys(SqlSchema::GetPrimaryKeysSchema());
}

Info CatalogCommands::GetFlightInfoExportedKeys(Context, const sql::GetExportedKeys&,
                                                Descriptor descriptor) {
  return Offer(SqlSchema::GetExportedKeysSchema(), descriptor);
}

Stream CatalogCommands::DoGetExportedKeys(Context, const sql::GetExportedKeys&) {
  return NoKeys(SqlSchema::GetExportedKeysSchema());
}

Info CatalogCommands::GetFlightInfoImportedKeys(Context, const sql::GetImportedKeys&,
                                                Descriptor descriptor) {
  return Offer(SqlSchema::GetImportedKeysSchema(), descriptor);
}

Stream CatalogCommands::DoGetImportedKeys(Context, const sql::GetImportedKeys&) {
  return NoKeys(SqlSchema::GetImportedKeysSchema());
}

Info CatalogCommands::GetFlightInfoCrossReference(Context, const sql::GetCrossReference&,
                                                  Descriptor descriptor) {
  return Offer(SqlSchema::GetCrossReferenceSchema(), descriptor);
}

Stream CatalogCommands::DoGetCrossReference(Context, const sql::GetCrossReference&) {
  return NoKeys(SqlSchema::GetCrossReferenceSchema());
}

Stream CatalogCommands::StreamOf(ExecutionPtr execution) const {
  const auto reader = std::make_shared<ExecutionReader>(std::move(execution), visit_.stop_token());
  reader->Await();
  return std::make_unique<flight::RecordBatchStream>(reader);
}

Stream CatalogCommands::Read(const Listing& listing) const {
  gateway::Gateway& gateway = visit_.gateway();
  const gateway::SessionPtr session = visit_.Session(visit_.client());
  return StreamOf(std::make_shared<Execution>(
      gateway, [&gateway, session, listing] { return gateway.ReadCatalog(session, listing); }));
}

}  // namespace foxtail::frontends::flight_sql
