#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace duckdb {
class ClientContext;
class DatabaseInstance;
class SQLStatement;
}  // namespace duckdb

// What users' SQL may do. Apart from the kind of statement, the rules are enforced as DuckDB binds,
// so they hold however the text came about: in a view, a macro, query() or a prepared statement.
namespace foxtail::worker {

// Confines every connection that has a Caller, keeps DuckDB as a whole within `folders`, and locks
// its configuration. Call it once, after everything has been loaded and before users connect.
void InstallSandbox(duckdb::DatabaseInstance& instance,
                    const std::vector<std::filesystem::path>& folders);

// Throws unless users may run statements of this kind. Call it on what the parser returns: DuckDB
// already acts on some statements while it expands them.
void CheckStatement(const duckdb::SQLStatement& statement);

// Throws if the open transaction has looked into a catalog that is not for users. Binding a
// statement ends with this.
void CheckCatalogsUsed(duckdb::ClientContext& context);

[[nodiscard]] bool IsFunctionAllowed(std::string_view name, bool returns_table);

// Whether the table function takes files, which are checked as it is bound.
[[nodiscard]] bool IsFileReader(std::string_view name);

}  // namespace foxtail::worker
