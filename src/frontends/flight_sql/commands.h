#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "frontends/flight_sql/catalog_commands.h"

namespace foxtail::frontends::flight_sql {

// All of Flight SQL's commands and actions, for one call. Failures throw Error.
class Commands final : public CatalogCommands {
 public:
  using Count = arrow::Result<std::int64_t>;
  using Columns = arrow::Result<std::unique_ptr<flight::SchemaResult>>;
  using Prepared = arrow::Result<sql::ActionCreatePreparedStatementResult>;

  // How long a poll waits for news, after the first.
  static constexpr Duration kPollPatience{1000};

  using CatalogCommands::CatalogCommands;

  // These two return once the first rows are ready, so a statement takes effect, or fails, even if
  // its client never reads.
  Info GetFlightInfoStatement(Context context, const sql::StatementQuery& command,
                              Descriptor descriptor) override;
  Info GetFlightInfoPreparedStatement(Context context, const sql::PreparedStatementQuery& command,
                                      Descriptor descriptor) override;
  arrow::Status PollFlightInfo(Context context, Descriptor descriptor,
                               std::unique_ptr<flight::PollInfo>* info) override;
  Stream DoGetStatement(Context context, const sql::StatementQueryTicket& command) override;
  arrow::Result<flight::CancelFlightInfoResult> CancelFlightInfo(
      Context context, const flight::CancelFlightInfoRequest& request) override;

  Count DoPutCommandStatementUpdate(Context context, const sql::StatementUpdate& command) override;
  Count DoPutPreparedStatementUpdate(Context context, const sql::PreparedStatementUpdate& command,
                                     flight::FlightMessageReader* reader) override;

  Prepared CreatePreparedStatement(
      Context context, const sql::ActionCreatePreparedStatementRequest& request) override;
  arrow::Status DoPutPreparedStatementQuery(Context context,
                                            const sql::PreparedStatementQuery& command,
                                            flight::FlightMessageReader* reader,
                                            flight::FlightMetadataWriter* writer) override;
  arrow::Status ClosePreparedStatement(
      Context context, const sql::ActionClosePreparedStatementRequest& request) override;
  Columns GetSchemaStatement(Context context, const sql::StatementQuery& command,
                             Descriptor descriptor) override;
  Columns GetSchemaPreparedStatement(Context context, const sql::PreparedStatementQuery& command,
                                     Descriptor descriptor) override;

  arrow::Result<flight::SetSessionOptionsResult> SetSessionOptions(
      Context context, const flight::SetSessionOptionsRequest& request) override;
  arrow::Result<flight::GetSessionOptionsResult> GetSessionOptions(
      Context context, const flight::GetSessionOptionsRequest& request) override;
  arrow::Result<flight::CloseSessionResult> CloseSession(
      Context context, const flight::CloseSessionRequest& request) override;

  // These say what to do instead. The base class refuses Substrait and savepoints by name.
  Count DoPutCommandStatementIngest(Context context, const sql::StatementIngest& command,
                                    flight::FlightMessageReader* reader) override;
  arrow::Result<sql::ActionBeginTransactionResult> BeginTransaction(
      Context context, const sql::ActionBeginTransactionRequest& request) override;

 private:
  [[nodiscard]] ExecutionPtr Start(Client& owner, const std::string& text,
                                   const Parameters& parameters) const;
  [[nodiscard]] Info Query(Client& owner, const std::string& text, const Parameters& parameters,
                           Descriptor descriptor);
  [[nodiscard]] std::int64_t Update(Client& owner, const std::string& text,
                                    const Parameters& parameters) const;
  [[nodiscard]] engines::Signature Prepare(const std::string& text) const;

  bool polling_ = false;  // Then Query() only starts the statement, and leaves it here:
  ExecutionPtr polled_;
  std::string polled_handle_;
};

}  // namespace foxtail::frontends::flight_sql
