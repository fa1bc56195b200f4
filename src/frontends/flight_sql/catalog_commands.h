#pragma once

#include <arrow/flight/sql/server.h>

#include <memory>

#include "frontends/flight_sql/listings.h"
#include "frontends/flight_sql/visit.h"

namespace foxtail::frontends::flight_sql {

namespace flight = arrow::flight;
namespace sql = arrow::flight::sql;

// The commands that describe the server and its catalog, for one call. Arrow's base class takes
// them off the wire. Their tickets are the commands themselves, which hold nothing and are run for
// whoever shows them. Failures throw Error.
class CatalogCommands : public sql::FlightSqlServerBase {
 public:
  using Context = const flight::ServerCallContext&;
  using Descriptor = const flight::FlightDescriptor&;
  using Info = arrow::Result<std::unique_ptr<flight::FlightInfo>>;
  using Stream = arrow::Result<std::unique_ptr<flight::FlightDataStream>>;

  explicit CatalogCommands(Visit& visit) : visit_(visit) {}

  Info GetFlightInfoCatalogs(Context context, Descriptor descriptor) override;
  Info GetFlightInfoSchemas(Context context, const sql::GetDbSchemas& command,
                            Descriptor descriptor) override;
  Info GetFlightInfoTables(Context context, const sql::GetTables& command,
                           Descriptor descriptor) override;
  Info GetFlightInfoTableTypes(Context context, Descriptor descriptor) override;
  Info GetFlightInfoXdbcTypeInfo(Context context, const sql::GetXdbcTypeInfo& command,
                                 Descriptor descriptor) override;
  Info GetFlightInfoSqlInfo(Context context, const sql::GetSqlInfo& command,
                            Descriptor descriptor) override;
  Info GetFlightInfoPrimaryKeys(Context context, const sql::GetPrimaryKeys& command,
                                Descriptor descriptor) override;
  Info GetFlightInfoExportedKeys(Context context, const sql::GetExportedKeys& command,
                                 Descriptor descriptor) override;
  Info GetFlightInfoImportedKeys(Context context, const sql::GetImportedKeys& command,
                                 Descriptor descriptor) override;
  Info GetFlightInfoCrossReference(Context context, const sql::GetCrossReference& command,
                                   Descriptor descriptor) override;

  Stream DoGetCatalogs(Context context) override;
  Stream DoGetDbSchemas(Context context, const sql::GetDbSchemas& command) override;
  Stream DoGetTables(Context context, const sql::GetTables& command) override;
  Stream DoGetTableTypes(Context context) override;
  Stream DoGetXdbcTypeInfo(Context context, const sql::GetXdbcTypeInfo& command) override;
  Stream DoGetSqlInfo(Context context, const sql::GetSqlInfo& command) override;
  Stream DoGetPrimaryKeys(Context context, const sql::GetPrimaryKeys& command) override;
  Stream DoGetExportedKeys(Context context, const sql::GetExportedKeys& command) override;
  Stream DoGetImportedKeys(Context context, const sql::GetImportedKeys& command) override;
  Stream DoGetCrossReference(Context context, const sql::GetCrossReference& command) override;

 protected:
  [[nodiscard]] Visit& visit() const { return visit_; }
  // Waits for the first rows. The stream closes the execution.
  [[nodiscard]] Stream StreamOf(ExecutionPtr execution) const;

 private:
  [[nodiscard]] Stream Read(const Listing& listing) const;

  Visit& visit_;
};

}  // namespace foxtail::frontends::flight_sql
