#include "frontends/flight_sql/sql_info.h"

#include <arrow/util/config.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/version.h"

namespace foxtail::frontends::flight_sql {

const arrow::flight::sql::SqlInfoResultMap& SqlInfo() {
  using Info = arrow::flight::sql::SqlInfoOptions;
  using Names = std::vector<std::string>;
  using std::string;
  constexpr std::int32_t kIgnoresCase = Info::SQL_CASE_SENSITIVITY_CASE_INSENSITIVE;
  static const arrow::flight::sql::SqlInfoResultMap info = {
      {Info::FLIGHT_SQL_SERVER_NAME, string("Foxtail")},
      {Info::FLIGHT_SQL_SERVER_VERSION, string(Version())},
      {Info::FLIGHT_SQL_SERVER_ARROW_VERSION, string(ARROW_VERSION_STRING)},
      {Info::FLIGHT_SQL_SERVER_READ_ONLY, false},
      {Info::FLIGHT_SQL_SERVER_SQL, true},
      {Info::FLIGHT_SQL_SERVER_SUBSTRAIT, false},
      {Info::FLIGHT_SQL_SERVER_TRANSACTION, std::int32_t{Info::SQL_SUPPORTED_TRANSACTION_NONE}},
      {Info::FLIGHT_SQL_SERVER_CANCEL, true},
      {Info::FLIGHT_SQL_SERVER_BULK_INGESTION, false},
      {Info::FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED, false},
      {Info::FLIGHT_SQL_SERVER_STATEMENT_TIMEOUT, std::int32_t{0}},
      {Info::SQL_DDL_CATALOG, false},
      {Info::SQL_DDL_SCHEMA, true},
      {Info::SQL_DDL_TABLE, true},
      {Info::SQL_IDENTIFIER_CASE, kIgnoresCase},
      {Info::SQL_IDENTIFIER_QUOTE_CHAR, string("`")},
      {Info::SQL_QUOTED_IDENTIFIER_CASE, kIgnoresCase},
      {Info::SQL_KEYWORDS, Names{"ANTI", "ILIKE", "LIMIT", "PIVOT", "SEMI", "UNPIVOT"}},
      {Info::SQL_NUMERIC_FUNCTIONS,
       Names{"ABS",   "ACOS",    "ASIN",  "ATAN",  "ATAN2", "CEILING", "COS",
             "COT",   "DEGREES", "EXP",   "FLOOR", "LOG10", "MOD",     "PI",
             "POWER", "RADIANS", "ROUND", "SIGN",  "SIN",   "SQRT",    "TAN"}},
      {Info::SQL_STRING_FUNCTIONS,
       Names{"ASCII", "CONCAT", "LCASE", "LEFT", "LENGTH", "LTRIM", "REPEAT", "REPLACE", "RIGHT",
             "RTRIM", "SUBSTRING", "UCASE"}},
      {Info::SQL_SYSTEM_FUNCTIONS, Names{"IFNULL"}},
      {Info::SQL_DATETIME_FUNCTIONS, Names{"DAYOFMONTH", "DAYOFYEAR", "HOUR", "MINUTE", "MONTH",
                                           "NOW", "QUARTER", "SECOND", "YEAR"}},
      {Info::SQL_SEARCH_STRING_ESCAPE, string("\\")},
      {Info::SQL_EXTRA_NAME_CHARACTERS, string()},
      {Info::SQL_SUPPORTS_COLUMN_ALIASING, true},
      {Info::SQL_NULL_PLUS_NULL_IS_NULL, true},
      {Info::SQL_SUPPORTS_TABLE_CORRELATION_NAMES, true},
      {Info::SQL_SUPPORTS_DIFFERENT_TABLE_CORRELATION_NAMES, false},
      {Info::SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY, true},
      {Info::SQL_SUPPORTS_ORDER_BY_UNRELATED, true},
      {Info::SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE, true},
      {Info::SQL_SUPPORTS_INTEGRITY_ENHANCEMENT_FACILITY, false},
      {Info::SQL_SCHEMA_TERM, string("database")},
      {Info::SQL_PROCEDURE_TERM, string("procedure")},
      {Info::SQL_CATALOG_TERM, string("catalog")},
      {Info::SQL_CATALOG_AT_START, true},
      {Info::SQL_SELECT_FOR_UPDATE_SUPPORTED, false},
      {Info::SQL_STORED_PROCEDURES_SUPPORTED, false},
      {Info::SQL_CORRELATED_SUBQUERIES_SUPPORTED, true},
      {Info::SQL_TRANSACTIONS_SUPPORTED, false},
      {Info::SQL_BATCH_UPDATES_SUPPORTED, true},
      {Info::SQL_SAVEPOINTS_SUPPORTED, false},
      {Info::SQL_NAMED_PARAMETERS_SUPPORTED, false},
  };
  return info;
}

}  // namespace foxtail::frontends::flight_sql
