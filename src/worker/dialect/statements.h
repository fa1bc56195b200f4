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

// USE, SHOW and DESCRIBE. `statement` is the whole text, for errors that must quote it.
std::optional<Command> TranslateInspection(Cursor cursor, std::string_view statement);

// CREATE and DROP.
std::optional<RunSql> TranslateCreate(Cursor cursor, const TableLookup& find_table);
std::optional<RunSql> TranslateDrop(Cursor cursor);

std::optional<RunSql> TranslateAlter(Cursor cursor, const TableLookup& find_table);

// INSERT and TRUNCATE.
std::optional<RunSql> TranslateInsert(Cursor cursor, const TableLookup& find_table);
std::optional<RunSql> TranslateTruncate(Cursor cursor);

// Takes PARTITION (a = 1, ...) and returns the statement that deletes those rows of `table`.
std::string TakePartitionDelete(Cursor& cursor, const TableRef& table);

}  // namespace foxtail::worker
