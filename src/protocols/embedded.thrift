// How the gateway drives a foxtail-engine process. Both ends come from one build, so this is not
// a stable interface.
//
// The engine listens nowhere. It inherits one end of a socket pair, the lifeline, as descriptor
// 3; over that the gateway hands it channels: socket pairs too, or other gateways' connections. The
// engine exits at once when the lifeline closes. A channel carries one call at a time, each a strict
// binary message behind its 4-byte big-endian length. Rows follow their reply in a frame of their
// own, since Thrift would copy them at both ends.
//
// A statement belongs to the channel that executed it, until its last batch has been returned or
// a call has failed. Closing the channel cancels whatever runs on it; if only the gateway's
// sending half is closed, the call still answers with how it ended.
namespace cpp foxtail.embedded

// These three are as in engines/engine.h and plan.h.
struct Usage {
  1: i64 peak_memory_bytes
  2: i64 bytes_read
  3: bool out_of_memory
}

struct PlanNode {
  1: i32 parent
  2: string name
  3: string detail
}

struct Plan {
  1: i32 number  // Grows whenever a statement's plan is replaced. 0 if this is no plan.
  2: list<PlanNode> nodes
  3: bool cut_short
}

// What is known of a statement so far.
struct Report {
  1: optional Usage usage  // Absent if there is no such statement.
  2: Plan plan
}

exception Failure {
  1: string sql_state
  2: string message
  3: list<string> notes
  4: list<string> tables  // As in Result, if a statement has failed.
  5: Report report
}

// Paths are canonical.
struct EngineOptions {
  1: string data_folder       // Empty if there is none.
  2: string warehouse_folder  // Shared with every other engine.
  3: string scratch_folder    // This engine's own; exists, and the gateway removes it.
  4: i64 memory_limit_bytes
  5: i64 spill_limit_bytes
  6: i32 threads              // 0: one for each core.
  7: i64 retention_millis     // How long the files of dropped or rewritten tables are kept.
  8: string spark_folder      // HOME/spark, which need not exist yet.
  9: string catalog           // libpq's connection string, if not SQLite in the warehouse's folder.
                              // PGPASSWORD holds the password.
}

struct EngineInfo {
  1: string version
}

// How a session's user reaches the table store. All are empty if there is none.
struct StoreAccess {
  1: string address  // As "host:port".
  2: string token
  3: string trusted  // The certificates to check it by, as PEM. Empty if it has no TLS.
}

// What confines a session's user at the time of a call.
struct Access {
  1: string rules  // As security/access/rules.h describes. Empty if none apply.
  2: bool shares_engine
}

struct Batch {
  1: i64 ipc_bytes           // The size of the frame that follows the reply: an Arrow IPC record
                             // batch, never of no rows. 0 if there is no such frame.
  2: bool last
  3: list<string> log_lines  // Warnings for the user.
  4: Report report           // Only the first batch has the plan.
}

struct Result {
  1: binary schema  // An Arrow IPC schema; empty if the statement returns no rows by nature.
  2: Batch first
  3: optional i64 modified_rows
  4: list<string> tables  // The tables and paths that it reads or changes, for the audit log.
}

// Arrow IPC schemas, as in engines/engine.h.
struct Signature {
  1: binary parameters
  2: binary columns  // Empty if they are not known yet.
  3: list<string> tables  // As in Result.
}

// As in engines/engine.h. SQL cannot change an option behind the gateway.
struct SessionState {
  1: string database
  2: list<string> temporary_names
  3: string tie
}

struct Table {
  1: string database
  2: string name
  3: bool is_view
  4: string comment
  5: binary schema  // An Arrow IPC schema with the columns' comments, if columns were asked for.
}

struct Tables {
  1: list<Table> tables
  2: list<string> log_lines
}

struct Function {
  1: string name
  2: string description
  3: bool returns_table
}

service Engine {
  // The first call, made once.
  EngineInfo Start(1: EngineOptions options) throws (1: Failure failure)

  // For a gateway that borrows the engine: returns the first of 2^40 numbers that it alone may give
  // to sessions and statements. Those sessions close with this channel.
  i64 Join() throws (1: Failure failure)

  // `settings` are applied as by SetOption, and always hold foxtail.session.time.zone, an IANA
  // name. An empty `database` means `default`.
  void OpenSession(1: i64 session, 2: string user, 3: string database,
                   4: map<string, string> settings, 5: StoreAccess store, 6: Access access)
      throws (1: Failure failure)

  // Rolls back and drops what the session holds. An unknown session is not an error.
  void CloseSession(1: i64 session) throws (1: Failure failure)

  // Applies one of DuckDB's options to the session, and refuses those that reach beyond it. Keys
  // that mean nothing to DuckDB are accepted and ignored.
  void SetOption(1: i64 session, 2: string key, 3: string value) throws (1: Failure failure)
  void ResetOption(1: i64 session, 2: string key) throws (1: Failure failure)

  // DuckDB's options that a session may read, with their values in this one.
  map<string, string> GetOptions(1: i64 session) throws (1: Failure failure)

  // Runs one statement until its first batch is ready. `statement` names it for GetProgress and
  // GetReport. `options` are as for SetOption, but for this statement alone. `parameters` is empty,
  // or an Arrow IPC stream of one valid row.
  Result Execute(1: i64 session, 2: i64 statement, 3: string sql,
                 4: map<string, string> options, 5: Access access, 6: binary parameters)
      throws (1: Failure failure)
  // Once it has answered, the engine may compute the next batch before it is asked.
  Batch Fetch() throws (1: Failure failure)

  Signature Prepare(1: i64 session, 2: string sql, 3: map<string, string> options,
                    4: Access access) throws (1: Failure failure)

  SessionState GetState(1: i64 session, 2: Access access) throws (1: Failure failure)

  // From 0 to 1; negative if unknown. Never waits for the statement.
  double GetProgress(1: i64 statement)
  // Leaves out the plan unless its number is above `known_plan`. Never waits either.
  Report GetReport(1: i64 statement, 2: i32 known_plan)

  list<string> ListDatabases(1: i64 session, 2: Access access) throws (1: Failure failure)

  // Patterns are NamePattern::Jdbc's. With columns, unreadable tables are left out and logged.
  Tables ListTables(1: i64 session, 2: string database_pattern, 3: string table_pattern,
                    4: bool with_columns, 5: Access access) throws (1: Failure failure)

  list<Function> ListFunctions(1: i64 session, 2: Access access) throws (1: Failure failure)
}
