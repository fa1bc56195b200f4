#pragma once

namespace duckdb {
struct DBConfig;
}

namespace foxtail::worker {

// Gives a database that is yet to be opened an allocator and a file system that report to the
// calling thread's Meter. What is read back from its temporary directory does not count.
//
// DuckDB's profiler would not do: its peak is the whole instance's, its own count of a query's
// memory never goes down, and it times every operator.
void InstallMetering(duckdb::DBConfig& config);

}  // namespace foxtail::worker
