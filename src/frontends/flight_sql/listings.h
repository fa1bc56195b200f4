#pragma once

#include <arrow/flight/sql/server.h>

#include <optional>

#include "gateway/gateway.h"

// Flight SQL's catalog calls, each in the layout and order that the protocol gives it.
namespace foxtail::frontends::flight_sql {

using Listing = gateway::Gateway::CatalogReader;

[[nodiscard]] Listing ListCatalogs();
[[nodiscard]] Listing ListSchemas(const arrow::flight::sql::GetDbSchemas& command);
[[nodiscard]] Listing ListTables(const arrow::flight::sql::GetTables& command);
[[nodiscard]] Listing ListTableTypes();
// With `code`, only those of that JDBC type.
[[nodiscard]] Listing ListTypes(std::optional<int> code);

[[nodiscard]] SchemaPtr LayoutOf(const arrow::flight::sql::GetTables& command);

}  // namespace foxtail::frontends::flight_sql
