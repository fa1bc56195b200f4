#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/arrow_support.h"
#include "base/settings/setting.h"

// What the gateway needs of an engine. A method that takes a Call or a stop token may block, and
// throws soon after the stop is requested, even if the engine is stalled. Other methods and all
// destructors return promptly unless they say otherwise. Failures throw Error: kUnavailable if the
// engine is gone.
namespace foxtail::engines {

// The operation on whose behalf an engine is called. Thread-safe.
class Call {
 public:
  using ProgressSource = std::function<std::optional<double>()>;

  virtual ~Call() = default;
  [[nodiscard]] virtual std::stop_token stop_token() const = 0;
  // Says that the work from here on may commit. A cancel or a timeout then fires the returned token
  // first, and waits a few seconds to hear whether it came in time before it requests the stop.
  [[nodiscard]] virtual std::stop_token BeginWrite() = 0;
  virtual void Warn(std::string_view line) = 0;
  // Says where to ask how far the work has got, from 0 to 1. Asking takes a moment at most.
  virtual void SetProgressSource(ProgressSource source) = 0;
};

// The rows of a result, for one thread at a time. Destroying it stops the query.
class BatchStream {
 public:
  virtual ~BatchStream() = default;
  // A batch of at least one row, or null at the end.
  [[nodiscard]] virtual BatchPtr Next(Call& call) = 0;
  // True once Next() is known to give null.
  [[nodiscard]] virtual bool exhausted() const = 0;
};

struct Result {
  SchemaPtr schema;                   // Null if the statement returns no rows by nature.
  BatchPtr first;                     // May be null or empty.
  std::unique_ptr<BatchStream> rest;  // Null if `first` is all.
  std::optional<std::int64_t> modified_rows;
};

struct TableInfo {
  std::string database;
  std::string name;
  bool is_view = false;
  std::string comment;
  SchemaPtr columns;  // Null unless asked for.
};

struct FunctionInfo {
  std::string name;
  std::string description;
  bool returns_table = false;
};

// One client's state in an engine, released on destruction. Thread-safe.
class EngineSession {
 public:
  virtual ~EngineSession() = default;

  // Returns once the first rows are ready, or the statement is complete. `options` are as for
  // SetOption(), but for this statement alone.
  [[nodiscard]] virtual Result Execute(const std::string& sql, const Settings& options,
                                       Call& call) = 0;

  // No value means the engine's default. The engine may refuse, and ignores keys it does not know.
  virtual void SetOption(const std::string& key, const std::optional<std::string>& value,
                         Call& call) = 0;
  // The engine's own options, as they are in this session.
  [[nodiscard]] virtual Settings Options(Call& call) = 0;

  [[nodiscard]] virtual std::vector<std::string> ListDatabases(Call& call) = 0;
  // The patterns are NamePattern::Jdbc's.
  [[nodiscard]] virtual std::vector<TableInfo> ListTables(const std::string& database_pattern,
                                                          const std::string& table_pattern,
                                                          bool with_columns, Call& call) = 0;
  [[nodiscard]] virtual std::vector<FunctionInfo> ListFunctions(Call& call) = 0;
};

struct EngineInfo {
  std::string product;
  std::string version;
  std::string instance;  // Where it runs.
};

// A running engine. Thread-safe. Its sessions and streams may outlive it, and then fail.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual const EngineInfo& info() const = 0;

  // An empty `database` means the engine's default.
  [[nodiscard]] virtual std::unique_ptr<EngineSession> OpenSession(const std::string& user,
                                                                   const std::string& database,
                                                                   const Settings& settings,
                                                                   Call& call) = 0;

  // How it ended, if it has.
  [[nodiscard]] virtual std::optional<std::string> Ending() = 0;

  // Ends it and removes what it left behind. Blocks for a few seconds at most.
  virtual void Stop() = 0;
};

struct LaunchRequest {
  std::string id;    // Unique, and safe as a file's name.
  std::string name;  // For people.
  Settings settings;
};

// Starts engines of one type. Thread-safe.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Returns once the engine is ready. If it fails or is stopped, nothing is left running, and the
  // error holds the end of the engine's log.
  [[nodiscard]] virtual std::shared_ptr<Engine> Launch(const LaunchRequest& request,
                                                       const std::stop_token& stop) = 0;
};

}  // namespace foxtail::engines
