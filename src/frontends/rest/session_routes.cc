#include <fmt/format.h>

#include "frontends/hive/replies.h"
#include "frontends/rest/routes.h"
#include "frontends/rest/views.h"
#include "gateway/settings.h"

namespace foxtail::frontends::rest {
namespace {

using Kind = gateway::CatalogRequest::Kind;

constexpr const char* kHandle = "sessionHandle";

gateway::SessionPtr Own(Api& api, const Request& request, const Uuid& id) {
  return api.gateway.FindSession(api.gateway.directory().SessionHandle(id), OwnerCheck(request));
}

gateway::SessionView ViewOf(Api& api, const Request& request, const Uuid& id) {
  gateway::SessionPtr session = Own(api, request, id);
  std::vector<gateway::SessionView> views = api.gateway.directory().View(id);
  return views.empty() ? gateway::SessionView{std::move(session)} : std::move(views.front());
}

Json Open(Api& api, Request& request) {
  const auto [session, launch] = api.gateway.OpenSession(SessionRequestOf(request, "rest"));
  try {
    gateway::AwaitLaunch(*launch);
  } catch (const Error&) {
    api.gateway.CloseSession(session->handle().id, "it could not be opened in an engine");
    throw;
  }
  return {{"identifier", session->handle().id.ToString()}, {"kyuubiInstance", api.instance()}};
}

Json List(Api& api, Request& request) {
  const Sessions sessions = SessionsFor(api, request, false);
  Json list = Json::array();
  for (const auto& view : sessions.interactive) list.push_back(SessionData(view, api.instance()));
  for (const auto& batch : sessions.batches) list.push_back(SessionData(batch));
  return WithPeersLists(api, request, std::move(list));
}

Json Count(Api& api, Request& request) {
  auto count = static_cast<std::int64_t>(api.gateway.session_count());
  if (!request.caller().through_peer) count += api.batches.queue().Count({.only_held = true});
  for (const Peers::Answer& answer : api.peers.AskAll(request)) {
    if (answer.status == 200) count += Json::parse(answer.body).value("openSessionCount", 0);
  }
  return {{"openSessionCount", count}};
}

// No operation waits for a thread here.
Json Statistic(Api& api, Request& /*request*/) {
  return {{"execPoolSize", gateway::kMaxOperations.Get(api.settings())},
          {"execPoolActiveCount", std::ranges::count_if(api.gateway.directory().Operations(),
                                                        &gateway::Operation::running)},
          {"execPoolWorkQueueSize", 0}};
}

Json Describe(Api& api, Request& request) {
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  if (const auto batch = BatchBehind(api, request, id)) {
    Json event = SessionEventFrom(SessionData(*batch), 0);
    if (batch->ended > 0) event["endTime"] = batch->ended;
    return event;
  }
  const gateway::SessionView view = ViewOf(api, request, id);
  return SessionEventFrom(SessionData(view, api.instance()), view.session->client_version());
}

Json Close(Api& api, Request& request) {
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  if (const auto batch = BatchBehind(api, request, id)) {
    request.event().kind = "batch";
    CancelBatch(api, *batch);
  } else {
    api.gateway.CloseSession(Own(api, request, id)->handle().id, "its user closed it");
  }
  return nullptr;
}

Json Info(Api& api, Request& request) {
  static const std::map<std::string, const char*> kNames = {{"13", "SERVER_NAME"},
                                                            {"14", "SEARCH_PATTERN_ESCAPE"},
                                                            {"17", "DBMS_NAME"},
                                                            {"18", "DBMS_VER"},
                                                            {"29", "IDENTIFIER_QUOTE_CHAR"},
                                                            {"30", "MAX_COLUMN_NAME_LEN"},
                                                            {"32", "MAX_SCHEMA_NAME_LEN"},
                                                            {"35", "MAX_TABLE_NAME_LEN"},
                                                            {"47", "USER_NAME"},
                                                            {"10006", "ODBC_KEYWORDS"}};
  const gateway::SessionPtr session = SessionToWorkIn(api, request);
  if (!session) return nullptr;
  const auto type = kNames.find(request.subject(1));
  if (type == kNames.end()) {
    BadField("infoType", fmt::format("'{}' is not supported", Printable(request.subject(1))));
  }
  const hive::wire::InfoValue value = hive::InfoFor(*session, std::stoi(type->first));
  return {{"infoType", fmt::format("CLI_{}", type->second)},
          {"infoValue", value.__isset.text ? value.text : std::to_string(value.length)}};
}

Json Operations(Api& api, Request& request) {
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  if (const auto batch = BatchBehind(api, request, id)) return Json::array({OperationData(*batch)});
  const gateway::SessionView view = ViewOf(api, request, id);
  Json list = Json::array();
  for (const gateway::OperationPtr& operation : view.operations) {
    list.push_back(OperationData(*view.session, *operation, api.instance()));
  }
  return list;
}

Json HandleOf(Api& api, gateway::Operation& operation, bool wait) {
  try {
    if (wait) std::ignore = operation.AwaitSchema();
  } catch (const Error&) {
    api.gateway.CloseOperation(operation.handle().id);
    throw;
  }
  return {{"identifier", operation.handle().id.ToString()}};
}

Json Execute(Api& api, Request& request) {
  const gateway::SessionPtr session = SessionToWorkIn(api, request);
  if (!session) return nullptr;
  const Fields fields = request.BodyFields();
  const bool wait = !fields.Flag("runAsync");
  std::string sql = fields.RequiredText("statement");
  // The gateway's own refusal would be a 429, which invites a retry.
  if (const std::int64_t limit = gateway::kMaxStatementSize.Get(api.settings());
      std::ssize(sql) > limit) {
    throw Refusal(413, fmt::format("statement: it is over {} bytes ({})", limit,
                                   gateway::kMaxStatementSize.key()));
  }
  const gateway::StatementRequest statement{
      std::move(sql), fields.TextMap("confOverlay"),
      std::chrono::seconds(fields.Count("queryTimeout", INT32_MAX))};
  return HandleOf(api, *api.gateway.Execute(session, statement), wait);
}

// Kyuubi's requests have these too. They change no answer, but must be text all the same.
void CheckUnusedFields(Kind kind, const Fields& fields) {
  const auto check = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) std::ignore = fields.Text(name);
  };
  if (kind == Kind::kFunctions) check({"catalogName", "schemaName"});
  if (kind == Kind::kPrimaryKeys) check({"catalogName", "schemaName", "tableName"});
  if (kind == Kind::kCrossReference) {
    check({"primaryCatalog", "primarySchema", "primaryTable", "foreignCatalog", "foreignSchema",
           "foreignTable"});
  }
}

template <Kind Which>
Json ReadCatalog(Api& api, Request& request) {
  const gateway::SessionPtr session = SessionToWorkIn(api, request);
  if (!session) return nullptr;
  const Fields fields = request.BodyFields();
  CheckUnusedFields(Which, fields);
  gateway::CatalogRequest call{.kind = Which};
  if (Which == Kind::kSchemas || Which == Kind::kTables || Which == Kind::kColumns) {
    call.catalog = fields.Text("catalogName");
    call.schema = fields.Text("schemaName");
  }
  if (Which == Kind::kTables || Which == Kind::kColumns) call.table = fields.Text("tableName");
  if (Which == Kind::kTables) call.table_types = fields.Texts("tableTypes");
  if (Which == Kind::kColumns) call.member = fields.Text("columnName");
  if (Which == Kind::kFunctions) call.member = fields.Text("functionName");
  return HandleOf(api, *api.gateway.ReadCatalog(session, std::move(call)), true);
}

constexpr Route kRoutes[] = {
    {"GET sessions", List},
    {"POST sessions", Open},
    {"GET sessions/count", Count},
    {"GET sessions/execPool/statistic", Statistic},
    {"GET sessions/*", Describe},
    {"DELETE sessions/*", Close},
    {"GET sessions/*/info/*", Info},
    {"GET sessions/*/operations", Operations},
    {"POST sessions/*/operations/statement", Execute},
    {"POST sessions/*/operations/typeInfo", ReadCatalog<Kind::kTypeInfo>},
    {"POST sessions/*/operations/catalogs", ReadCatalog<Kind::kCatalogs>},
    {"POST sessions/*/operations/schemas", ReadCatalog<Kind::kSchemas>},
    {"POST sessions/*/operations/tables", ReadCatalog<Kind::kTables>},
    {"POST sessions/*/operations/tableTypes", ReadCatalog<Kind::kTableTypes>},
    {"POST sessions/*/operations/columns", ReadCatalog<Kind::kColumns>},
    {"POST sessions/*/operations/functions", ReadCatalog<Kind::kFunctions>},
    {"POST sessions/*/operations/primaryKeys", ReadCatalog<Kind::kPrimaryKeys>},
    {"POST sessions/*/operations/crossReference", ReadCatalog<Kind::kCrossReference>},
};

}  // namespace

std::span<const Route> SessionRoutes() { return kRoutes; }

gateway::SessionRequest SessionRequestOf(Request& request, std::string frontend) {
  gateway::SessionRequest opening{
      .login = request.caller().login,
      .address = request.caller().address,
      .settings = request.BodyFields().TextMap("configs"),
      .client = {.knows_only_ids = true, .frontend = std::move(frontend)}};
  const auto take = [&](const char* key) {
    const auto entry = opening.settings.extract(key);
    return entry ? entry.mapped() : "";
  };
  opening.catalog = take("use:catalog");
  opening.database = take("use:database");
  return opening;
}

gateway::SessionPtr SessionToWorkIn(Api& api, Request& request) {
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  if (BatchBehind(api, request, id)) {
    throw Error(ErrorKind::kInvalidState, "A batch's session takes no other operation");
  }
  gateway::SessionPtr session = Own(api, request, id);
  if (session->known_by_id()) return session;
  throw Refusal(403, "Only the client that opened this session can work in it");
}

}  // namespace foxtail::frontends::rest
