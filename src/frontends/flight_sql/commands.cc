#include "frontends/flight_sql/commands.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <utility>

#include "base/hex.h"
#include "frontends/flight_sql/portable_types.h"
#include "frontends/flight_sql/session_options.h"
#include "frontends/flight_sql/statuses.h"

namespace foxtail::frontends::flight_sql {
namespace {

constexpr const char* kStatement = "prepared statement";
constexpr const char* kTicket = "ticket";
// Starts the path by which a running statement is polled.
constexpr const char* kPolled = "running";

Error NoTransactions() {
  return {ErrorKind::kUnsupported,
          "Foxtail has no Flight SQL transactions; connect with autocommit"};
}

template <typename Command>
const std::string& TextOf(const Command& command) {
  if (!command.transaction_id.empty()) throw NoTransactions();
  return command.query;
}

Parameters ParametersFrom(flight::FlightMessageReader& reader) {
  const bool has_columns = UnwrapRequest(reader.GetSchema())->num_fields() > 0;
  std::vector<BatchPtr> batches = UnwrapRequest(reader.ToRecordBatches());
  if (!has_columns) return {};  // Clients send that for a statement without parameters.
  Parameters parameters;
  for (const BatchPtr& batch : batches) {
    constexpr std::int64_t kColumnOverhead = 256;
    parameters.rows += batch->num_rows();
    parameters.bytes +=
        arrow::util::TotalBufferSize(*batch) + (kColumnOverhead * batch->num_columns());
  }
  parameters.batches = std::move(batches);
  return parameters;
}

// A statement that returns no rows by nature has no endpoint, and counts those it has changed.
std::unique_ptr<flight::FlightInfo> InfoOfReady(const Execution& execution,
                                                const std::string& handle,
                                                const flight::FlightDescriptor& descriptor) {
  std::vector<flight::FlightEndpoint> endpoints;
  std::int64_t records = -1;
  if (execution.returns_rows()) {
    endpoints.emplace_back(Unwrap(sql::CreateStatementQueryTicket(handle)),
                           std::vector<flight::Location>(), std::nullopt, "");
  } else {
    records = execution.modified_rows().value_or(-1);
  }
  return std::make_unique<flight::FlightInfo>(Unwrap(flight::FlightInfo::Make(
      *execution.schema(), descriptor, endpoints, records, -1, /*ordered=*/true, handle)));
}

std::unique_ptr<flight::PollInfo> Poll(Execution& execution, const std::string& handle,
                                       const flight::FlightDescriptor& descriptor,
                                       Duration patience) {
  bool ready = false;
  try {
    ready = execution.Poll(patience);
  } catch (const Error&) {
    execution.Close();
    throw;
  }
  if (!ready) {
    auto info = std::make_unique<flight::FlightInfo>(
        flight::FlightInfo::Data{.descriptor = descriptor, .app_metadata = handle});
    return std::make_unique<flight::PollInfo>(
        std::move(info), flight::FlightDescriptor::Path({kPolled, ToHex(handle)}),
        execution.Progress(), std::nullopt);
  }
  if (!execution.returns_rows()) execution.Close();
  return std::make_unique<flight::PollInfo>(InfoOfReady(execution, handle, descriptor),
                                            std::nullopt, 1.0, std::nullopt);
}

Commands::Columns ColumnsOf(const SchemaPtr& columns) {
  if (columns) return flight::SchemaResult::Make(*columns);
  throw Error(ErrorKind::kUnsupported, "This statement's columns are known only once it runs");
}

}  // namespace

Commands::Info Commands::GetFlightInfoStatement(Context, const sql::StatementQuery& command,
                                                Descriptor descriptor) {
  return Query(visit().client(), TextOf(command), {}, descriptor);
}

Commands::Info Commands::GetFlightInfoPreparedStatement(Context,
                                                        const sql::PreparedStatementQuery& command,
                                                        Descriptor descriptor) {
  const std::string& handle = command.prepared_statement_handle;
  Client& owner = visit().OwnerOf(handle, kStatement);
  const PreparedStatement statement = owner.holdings().FindStatement(handle);
  if (statement.parameters.batches && statement.parameters.rows == 0) {
    const SchemaPtr columns = statement.columns ? statement.columns : TextSchema({});
    return std::make_unique<flight::FlightInfo>(
        Unwrap(flight::FlightInfo::Make(*columns, descriptor, {}, 0, 0)));
  }
  return Query(owner, statement.sql, statement.parameters, descriptor);
}

arrow::Status Commands::PollFlightInfo(Context context, Descriptor descriptor,
                                       std::unique_ptr<flight::PollInfo>* info) {
  if (descriptor.path.size() == 2 && descriptor.path.front() == kPolled) {
    const std::string handle = FromHex(descriptor.path.back()).value_or("");
    const ExecutionPtr execution = visit().OwnerOf(handle, kTicket).holdings().FindResult(handle);
    *info = Poll(*execution, handle, descriptor, kPollPatience);
    return arrow::Status::OK();
  }
  polling_ = true;
  std::unique_ptr<flight::FlightInfo> complete;
  ARROW_RETURN_NOT_OK(GetFlightInfo(context, descriptor, &complete));
  *info = polled_ ? Poll(*polled_, polled_handle_, descriptor, {})
                  : std::make_unique<flight::PollInfo>(std::move(complete), std::nullopt, 1.0,
                                                       std::nullopt);
  return arrow::Status::OK();
}

Commands::Stream Commands::DoGetStatement(Context, const sql::StatementQueryTicket& command) {
  const std::string& handle = command.statement_handle;
  return StreamOf(visit().OwnerOf(handle, kTicket).holdings().BeginReading(handle));
}

arrow::Result<flight::CancelFlightInfoResult> Commands::CancelFlightInfo(
    Context, const flight::CancelFlightInfoRequest& request) {
  using enum flight::CancelStatus;
  if (!request.info) throw UnknownHandle(kTicket);
  std::string handle = request.info->app_metadata();
  if (handle.empty() && !request.info->endpoints().empty()) {
    const auto ticket =
        sql::StatementQueryTicket::Deserialize(request.info->endpoints().front().ticket.ticket);
    if (!ticket.ok()) return flight::CancelFlightInfoResult(kNotCancellable);  // A listing's.
    handle = ticket->statement_handle;
  }
  switch (visit().OwnerOf(handle, kTicket).holdings().FindResult(handle)->Cancel()) {
    case Execution::Cancellation::kDone:
      return flight::CancelFlightInfoResult(kCancelled);
    case Execution::Cancellation::kUnderWay:
      return flight::CancelFlightInfoResult(kCancelling);
    case Execution::Cancellation::kTooLate:
      break;
  }
  return flight::CancelFlightInfoResult(kNotCancellable);
}

Commands::Count Commands::DoPutCommandStatementUpdate(Context,
                                                      const sql::StatementUpdate& command) {
  return Update(visit().client(), TextOf(command), {});
}

Commands::Count Commands::DoPutPreparedStatementUpdate(Context,
                                                       const sql::PreparedStatementUpdate& command,
                                                       flight::FlightMessageReader* reader) {
  const std::string& handle = command.prepared_statement_handle;
  Client& owner = visit().OwnerOf(handle, kStatement);
  const PreparedStatement statement = owner.holdings().FindStatement(handle);
  // All of them first, so that an upload that is cut off changes nothing.
  const Parameters parameters = ParametersFrom(*reader);
  if (parameters.batches && parameters.rows == 0) return 0;
  return Update(owner, statement.sql, parameters);
}

Commands::Prepared Commands::CreatePreparedStatement(
    Context, const sql::ActionCreatePreparedStatementRequest& request) {
  const engines::Signature signature = Prepare(TextOf(request));
  return sql::ActionCreatePreparedStatementResult{
      .dataset_schema = signature.columns,
      .parameter_schema = signature.parameters,
      .prepared_statement_handle = visit().client().holdings().AddStatement(
          {.sql = request.query, .columns = signature.columns})};
}

arrow::Status Commands::DoPutPreparedStatementQuery(Context,
                                                    const sql::PreparedStatementQuery& command,
                                                    flight::FlightMessageReader* reader,
                                                    flight::FlightMetadataWriter*) {
  const std::string& handle = command.prepared_statement_handle;
  Holdings& holdings = visit().OwnerOf(handle, kStatement).holdings();
  holdings.Bind(handle, ParametersFrom(*reader));
  return arrow::Status::OK();
}

arrow::Status Commands::ClosePreparedStatement(
    Context, const sql::ActionClosePreparedStatementRequest& request) {
  // An error while tidying up would hide the one that ended the session.
  if (visit().client().activity().ended) return arrow::Status::OK();
  const std::string& handle = request.prepared_statement_handle;
  visit().OwnerOf(handle, kStatement).holdings().RemoveStatement(handle);
  return arrow::Status::OK();
}

Commands::Columns Commands::GetSchemaStatement(Context, const sql::StatementQuery& command,
                                               Descriptor) {
  return ColumnsOf(Prepare(TextOf(command)).columns);
}

Commands::Columns Commands::GetSchemaPreparedStatement(Context,
                                                       const sql::PreparedStatementQuery& command,
                                                       Descriptor) {
  const std::string& handle = command.prepared_statement_handle;
  return ColumnsOf(visit().OwnerOf(handle, kStatement).holdings().FindStatement(handle).columns);
}

arrow::Result<flight::SetSessionOptionsResult> Commands::SetSessionOptions(
    Context, const flight::SetSessionOptionsRequest& request) {
  return SetOptions(visit(), request);
}

arrow::Result<flight::GetSessionOptionsResult> Commands::GetSessionOptions(
    Context, const flight::GetSessionOptionsRequest&) {
  return GetOptions(visit());
}

arrow::Result<flight::CloseSessionResult> Commands::CloseSession(
    Context, const flight::CloseSessionRequest&) {
  visit().CloseSession();
  return flight::CloseSessionResult(flight::CloseSessionStatus::kClosed);
}

Commands::Count Commands::DoPutCommandStatementIngest(Context, const sql::StatementIngest&,
                                                      flight::FlightMessageReader*) {
  throw Error(ErrorKind::kUnsupported,
              "Foxtail has no bulk ingestion over Flight SQL; use INSERT with parameters, or the "
              "table store");
}

arrow::Result<sql::ActionBeginTransactionResult> Commands::BeginTransaction(
    Context, const sql::ActionBeginTransactionRequest&) {
  throw NoTransactions();
}

ExecutionPtr Commands::Start(Client& owner, const std::string& text,
                             const Parameters& parameters) const {
  const gateway::SessionPtr session = visit().Session(owner);
  return std::make_shared<Execution>(visit().gateway(), session, visit().Request(owner, text),
                                     parameters);
}

Commands::Info Commands::Query(Client& owner, const std::string& text, const Parameters& parameters,
                               Descriptor descriptor) {
  const ExecutionPtr execution = Start(owner, text, parameters);
  if (polling_) {
    polled_ = execution;
    polled_handle_ = owner.holdings().AddResult(execution);
    return std::unique_ptr<flight::FlightInfo>();
  }
  execution->Await(visit().stop_token());
  const std::string handle = execution->returns_rows() ? owner.holdings().AddResult(execution) : "";
  return InfoOfReady(*execution, handle, descriptor);
}

std::int64_t Commands::Update(Client& owner, const std::string& text,
                              const Parameters& parameters) const {
  const ExecutionPtr execution = Start(owner, text, parameters);
  // Nobody wants its rows, but it has not succeeded until they are all there.
  while (execution->Next(visit().stop_token())) {
  }
  return execution->modified_rows().value_or(-1);
}

engines::Signature Commands::Prepare(const std::string& text) const {
  try {
    const auto [parameters, columns] =
        visit().gateway().Prepare(visit().Session(visit().client()), text, visit().stop_token());
    return {Portable(parameters), Portable(columns)};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kUnsupported) throw;
    throw Error::Sql(error.sql_state(), error.what());  // It is the statement that is unsupported.
  }
}

}  // namespace foxtail::frontends::flight_sql
