#pragma once

#include <arrow/flight/sql/types.h>

namespace foxtail::frontends::flight_sql {

// What GetSqlInfo tells. Drivers ask as they connect, so it is what holds for every engine.
[[nodiscard]] const arrow::flight::sql::SqlInfoResultMap& SqlInfo();

}  // namespace foxtail::frontends::flight_sql
