#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worker/dialect/command.h"
#include "worker/dialect/cursor.h"
#include "worker/dialect/translate.h"

// The families of statements. Each function takes a cursor at a statement's first word, and returns
// nothing if the statement is not of its family or is DuckDB's own. `find_table` is never empty.
namespace foxtail::worker {

// Holds a query's rows while the table that it may read is emptied or replaced.
inline constexpr std::string_view kStagingTable = "temp.main.\"foxtail staging\"";

// USE and SHOW.
std::optional<Command> TranslateInspection(Cursor cursor);

// DESCRIBE. `text` is what follows that word, exactly as it was sent. The first takes it for an
// unquoted name, which need not be valid SQL, and returns nothing if no table has that name.
std::optional<DescribeTable> DescribeUnquoted(std::string_view text, const TableLookup& find_table);
Command TranslateDescribe(Cursor cursor, std::string_view text);

// MERGE and UPDATE.
std::optional<RunSql> TranslateUpdate(Cursor cursor, const TableLookup& find_table);

// CACHE, UNCACHE and CLEAR CACHE.
std::optional<RunSql> TranslateCache(Cursor cursor, const TableLookup& find_table);

// CREATE and DROP.
std::optional<RunSql> TranslateCreate(Cursor cursor, const TableLookup& find_table);
std::optional<RunSql> TranslateDrop(Cursor cursor);

std::optional<RunSql> TranslateAlter(Cursor cursor, const TableLookup& find_table);

// INSERT and TRUNCATE.
std::optional<RunSql> TranslateInsert(Cursor cursor, const TableLookup& find_table);
std::optional<RunSql> TranslateTruncate(Cursor cursor);

// Takes PARTITION (a = 1, ...) and adds the step that deletes those rows of `table`.
void TakePartitionDelete(Cursor& cursor, const TableRef& table, RunSql& run);

}  // namespace foxtail::worker
