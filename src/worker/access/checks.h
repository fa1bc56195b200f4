#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "security/access/rules.h"

namespace duckdb {
class Binder;
class CatalogEntry;
class ClientContext;
}  // namespace duckdb

// What the parts that enforce access rules have in common.
namespace foxtail::worker {

using security::access::Object;
using security::access::Privilege;
using security::access::Rules;

// Those of the job that runs on `context`. Null if none apply, or if the connection is no user's.
[[nodiscard]] const Rules* RulesOf(duckdb::ClientContext& context);

// Whether listings show it to the user of `context`.
[[nodiscard]] bool IsShown(duckdb::ClientContext& context, const Object& object);

// Names the table, or else the database, in the audit log.
void NoteTable(duckdb::ClientContext& context, const Object& object);

[[nodiscard]] Error Lacks(const Rules& rules, Privilege privilege, const Object& object);
// `what` is as "the path /a".
[[nodiscard]] Error Lacks(const Rules& rules, Privilege privilege, std::string_view what);

void Require(const Rules& rules, Privilege privilege, const Object& object);

// Throws unless nothing of the table with these columns is kept from the user.
void RequireAllOf(const Rules& rules, const Object& table, const std::vector<std::string>& columns);
// The same for a table or view of the warehouse.
void RequireAllOf(const Rules& rules, duckdb::CatalogEntry& entry);

// Rules apply to what is in the warehouse, and not to what is temporary or built in.
[[nodiscard]] bool IsInWarehouse(duckdb::CatalogEntry& entry);
// It points into the entry.
[[nodiscard]] Object ObjectOf(duckdb::CatalogEntry& entry);

// Makes `binder` and its children refuse the macros, types and tables that users have made.
void AllowOnlyBuiltIns(duckdb::Binder& binder);

}  // namespace foxtail::worker
