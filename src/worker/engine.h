#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "protocols/gen/embedded_types.h"
#include "worker/job.h"
#include "worker/outcome.h"

namespace foxtail::worker {

class Database;
class Session;

// The calls of embedded.thrift that do not depend on their channel. Thread-safe. Failures are
// exceptions that ToError() understands.
class Engine {
 public:
  using JobPtr = std::shared_ptr<Job>;
  using Settings = std::map<std::string, std::string>;

  Engine();
  ~Engine();

  embedded::EngineInfo Start(const embedded::EngineOptions& options);

  void OpenSession(std::int64_t id, const std::string& user, const std::string& database,
                   const Settings& settings, const embedded::StoreAccess& store, const JobPtr& job);
  void CloseSession(std::int64_t id);

  // Join() gives the first of a range of numbers, and Leave() closes the sessions in that range.
  [[nodiscard]] std::int64_t Join();
  void Leave(std::int64_t first);

  void SetOption(std::int64_t session, const std::string& key, const std::string& value);
  void ResetOption(std::int64_t session, const std::string& key);
  [[nodiscard]] Settings GetOptions(std::int64_t session);

  // The job can be found under `statement` for as long as it exists.
  [[nodiscard]] Outcome Execute(std::int64_t session, std::int64_t statement,
                                const std::string& sql, const JobPtr& job);
  // Null if it is gone.
  [[nodiscard]] JobPtr FindJob(std::int64_t statement);

  [[nodiscard]] Signature Prepare(std::int64_t session, const std::string& sql, const JobPtr& job);
  [[nodiscard]] embedded::SessionState GetState(std::int64_t session, const JobPtr& job);

  [[nodiscard]] std::vector<std::string> ListDatabases(std::int64_t session, const JobPtr& job);
  [[nodiscard]] std::vector<embedded::Table> ListTables(std::int64_t session,
                                                        const std::string& database_pattern,
                                                        const std::string& table_pattern,
                                                        bool with_columns, const JobPtr& job);
  [[nodiscard]] std::vector<embedded::Function> ListFunctions(std::int64_t session,
                                                              const JobPtr& job);

  // Why the engine can serve nothing more, if that is so.
  [[nodiscard]] std::optional<std::string> FatalError();

 private:
  [[nodiscard]] std::shared_ptr<Session> Find(std::int64_t id);

  std::mutex mutex_;
  std::unique_ptr<Database> database_;
  std::unordered_map<std::int64_t, std::shared_ptr<Session>> sessions_;
  std::unordered_map<std::int64_t, std::weak_ptr<Job>> jobs_;
  std::int64_t ranges_ = 0;
};

}  // namespace foxtail::worker
