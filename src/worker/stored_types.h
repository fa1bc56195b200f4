#pragma once

namespace duckdb {
class DatabaseInstance;
}

namespace foxtail::worker {

// DuckDB writes 128-bit integers, such as every sum of integers, to Parquet as doubles, which
// rounds them. This makes such columns of the warehouse's tables DECIMAL(38,0), as clients see them
// anyway.
void InstallStoredTypes(duckdb::DatabaseInstance& instance);

}  // namespace foxtail::worker
