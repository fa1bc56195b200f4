#pragma once

#include <optional>
#include <string>

#include "worker/data/data_folder.h"

namespace duckdb {
class ClientContext;
class DatabaseInstance;
}  // namespace duckdb

namespace foxtail::worker {

// The table function that stands in for a name which the catalog lacks.
inline constexpr char kDataTableFunction[] = "foxtail_data_table";

// Makes a Caller's FileTables, and then its store's tables, readable by name. Nothing is stored in
// the catalog, so a table of the same name there comes first.
void InstallDataTables(duckdb::DatabaseInstance& instance);

// FileTables::Scan for the job that runs on `context`, whose log gets the warnings. Those, and
// the causes of errors, are kept from a user who may not see all of the table.
[[nodiscard]] std::optional<TableScan> ScanDataTable(duckdb::ClientContext& context,
                                                     const std::string& database,
                                                     const std::string& table);

}  // namespace foxtail::worker
