#pragma once

namespace duckdb {
class DatabaseInstance;
}

namespace foxtail::worker {

// Makes duckdb_tables() and its kin leave out what a user's rules hide. information_schema and
// pg_catalog are views of those.
void InstallListings(duckdb::DatabaseInstance& instance);

}  // namespace foxtail::worker
