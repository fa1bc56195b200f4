#include "engines/spark/warm_up.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "base/sql_lexer.h"
#include "engines/own_statements.h"

namespace foxtail::engines::spark {

void WarmUp(Engine& engine, const LaunchRequest& request, const std::filesystem::path& scratch,
            const std::stop_token& stop) {
  std::vector<std::string> statements = {"SELECT 1", "USE spark_catalog.default",
                                         "SHOW TABLES LIKE 'none'"};
  if (!scratch.empty()) {
    const std::string folder = QuoteHiveString("file:" + (scratch / "tmp/warm-up").string());
    statements.push_back(fmt::format(
        "INSERT OVERWRITE DIRECTORY {} USING parquet SELECT id, string(id % 7) AS s, "
        "CAST(id AS DECIMAL(12,2)) AS n, current_date() AS d, now() AS t FROM range(1000)",
        folder));
    statements.push_back(
        fmt::format("CREATE TEMPORARY VIEW w USING parquet OPTIONS (path {})", folder));
    statements.emplace_back(
        "SELECT a.s, count(DISTINCT a.d), sum(b.n), avg(a.id), max(a.t) FROM w a JOIN w b USING "
        "(id) "
        "WHERE a.s LIKE '%1' OR a.id IN (2, 3) GROUP BY 1 ORDER BY 1");
    statements.emplace_back("SELECT * FROM w LIMIT 1");
  }
  try {
    RunOwnStatements(engine, request, statements, stop);
  } catch (const Error& error) {
    LogInfo("Engine {} was not warmed up: {}", request.id, Printable(error.what(), 500));
  }
}

}  // namespace foxtail::engines::spark
