#include "tables/api.h"

#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include <numeric>

#include "base/http/target.h"
#include "base/log.h"
#include "base/signing.h"
#include "tables/fields.h"
#include "tables/filter_json.h"
#include "tables/scan.h"
#include "tables/types.h"

namespace foxtail::tables {
namespace {

constexpr std::size_t kMaxJsonBytes = 16 << 20;
constexpr std::int64_t kMaxPartitions = 100'000;

void SendJson(http::Exchange& exchange, int status, const Json& body,
              const http::Headers& headers = {}) {
  exchange.Send(status, "application/json",
                body.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n', headers);
}

void SendError(http::Exchange& exchange, const Error& error) {
  const auto send = [&](int status, const char* kind) {
    SendJson(exchange, status, {{"error", kind}, {"message", error.what()}});
  };
  switch (static_cast<Refusal>(error.kind())) {
    case Refusal::kInvalid:
      return send(400, "invalid");
    case Refusal::kDenied:
      return send(403, "denied");
    case Refusal::kNotFound:
      return send(404, "not_found");
    case Refusal::kExists:
      return send(409, "exists");
    case Refusal::kGone:
      return send(410, "gone");
    case Refusal::kTooLarge:
      return send(413, "too_large");
    default:
      LogWarning("A request failed: {}", error.what());
      return send(500, "failed");
  }
}

Json Describe(const TablePtr& table) {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  for (const auto& [segment, version] : table->parts) {
    rows += segment->rows();
    bytes += segment->bytes();
  }
  return {{"name", table->name},
          {"owner", table->owner},
          {"readers", table->readers},
          {"writers", table->writers},
          {"version", table->version},
          {"snapshot", Snapshot{table, table->version}.id()},
          {"rows", rows},
          {"bytes", bytes},
          {"segments", table->parts.size()}};
}

Json DescribeAll(const std::vector<TablePtr>& tables) {
  Json list = Json::array();
  for (const TablePtr& table : tables) list.push_back(Describe(table));
  return {{"tables", std::move(list)}};
}

// One caller's request. Each route returns its answer, or null if it has sent one.
class Request {
 public:
  Request(const Api& api, http::Exchange& exchange, std::string user)
      : catalog_(api.catalog),
        writes_(api.writes),
        exchange_(exchange),
        user_(std::move(user)),
        target_(http::Target::Parse(exchange.request().head().target)) {}

  Json Route() {
    struct Entry {
      std::string_view route;
      Json (Request::*serve)();
      std::string_view parameter;
    };
    static constexpr Entry kRoutes[] = {{"GET /v1/status", &Request::Status},
                                        {"GET /v1/tables", &Request::List},
                                        {"GET /v1/tables/*", &Request::Get},
                                        {"DELETE /v1/tables/*", &Request::Drop},
                                        {"PUT /v1/tables/*/name", &Request::Rename},
                                        {"PUT /v1/tables/*/sharing", &Request::Share},
                                        {"GET /v1/tables/*/schema", &Request::Schema, "snapshot"},
                                        {"GET /v1/tables/*/rows", &Request::Rows, "snapshot"},
                                        {"POST /v1/tables/*/scan", &Request::Read},
                                        {"POST /v1/tables/*/plan", &Request::Plan},
                                        {"POST /v1/tables/*/rows", &Request::WriteAtOnce, "mode"},
                                        {"POST /v1/tables/*/writes", &Request::Begin, "mode"},
                                        {"PUT /v1/writes/*/parts/*", &Request::Stage},
                                        {"DELETE /v1/writes/*/parts/*", &Request::Unstage},
                                        {"POST /v1/writes/*/renew", &Request::Renew},
                                        {"POST /v1/writes/*/commit", &Request::Commit},
                                        {"DELETE /v1/writes/*", &Request::Abort}};
    std::string route = exchange_.request().head().method + ' ';
    for (std::size_t at = 0; at < target_.path.size(); ++at) {
      route += '/' + (at == 2 || at == 4 ? "*" : target_.path[at]);
    }
    const auto* entry = std::ranges::find(kRoutes, route, &Entry::route);
    if (entry == std::end(kRoutes) || std::ranges::count(route, '/') != std::ssize(target_.path)) {
      Refuse(Refusal::kNotFound, "There is no route {}", Printable(route));
    }
    for (const auto& [name, value] : target_.query) {
      if (name == entry->parameter) continue;
      Refuse(Refusal::kInvalid, "{} has no parameter {}", route, Printable(name));
    }
    return (this->*entry->serve)();
  }

 private:
  // The table's name, or the write's id.
  [[nodiscard]] const std::string& subject() const { return target_.path[2]; }

  Json Status() {
    const Writes::Usage staged = writes_.usage();
    return {{"user", user_},
            {"quota_bytes", catalog_.quota().limit()},
            {"used_bytes", catalog_.quota().used()},
            {"staged_bytes", staged.bytes},
            {"open_writes", staged.writes}};
  }

  Json List() { return DescribeAll(catalog_.List(user_)); }

  Json Get() { return Describe(catalog_.Get(user_, subject())); }

  Json Drop() {
    catalog_.Drop(user_, subject());
    return Json::object();
  }

  Json Rename() {
    return Describe(catalog_.Rename(user_, subject(), ReadFields({"name"}).Text("name")));
  }

  Json Share() {
    const Fields fields = ReadFields({"readers", "writers"});
    const auto users = [&](const char* name) {
      return fields.Has(name) ? Catalog::Users(fields.Texts(name)) : std::nullopt;
    };
    return Describe(catalog_.Share(user_, subject(), users("readers"), users("writers")));
  }

  // That of a damaged table too, since Spark asks for it before an overwrite.
  Json Schema() {
    const std::string& snapshot = target_.query["snapshot"];
    Scan scan = WholeOf(snapshot.empty() ? Snapshot{catalog_.Get(user_, subject()), 0}
                                         : catalog_.Read(user_, subject(), snapshot, true));
    scan.limit = 0;
    return Stream(scan);
  }

  Json Rows() {
    const std::string& snapshot = target_.query["snapshot"];
    return Stream(WholeOf(catalog_.Read(user_, subject(), snapshot, !snapshot.empty())));
  }

  Json Read() {
    const Fields fields = ReadFields({"snapshot", "columns", "filter", "limit", "range"});
    return Stream(ParseScan(fields, fields.Has("snapshot")));
  }

  Json Plan() {
    const Fields fields =
        ReadFields({"snapshot", "columns", "filter", "limit", "range", "partitions"});
    const std::int64_t partitions = fields.Has("partitions") ? fields.Count("partitions") : 1;
    if (partitions < 1 || partitions > kMaxPartitions) {
      Fields::Expected("partitions", "from 1 to 100,000");
    }
    const Scan scan = ParseScan(fields, true);
    const Scan::Plan plan = scan.MakePlan(partitions);
    return {{"snapshot", scan.snapshot.id()},
            {"rows", plan.rows},
            {"bytes", plan.bytes},
            {"segments", plan.segments},
            {"skipped_segments", plan.skipped_segments},
            {"partitions", plan.partitions}};
  }

  Json WriteAtOnce() {
    Upload upload = ReadUpload();
    return Describe(writes_.WriteAtOnce(Prepare(upload), upload));
  }

  Json Begin() {
    Upload upload = ReadUpload();
    Intent intent = Prepare(upload);
    if (upload.Next()) Refuse(Refusal::kInvalid, "A write begins with a schema, and no batch");
    return {{"write", writes_.Begin(std::move(intent))},
            {"timeout_millis", writes_.timeout().count()}};
  }

  Json Stage() {
    Upload upload = ReadUpload();
    const Segment::Ptr segment = writes_.Stage(user_, subject(), target_.path[4], upload);
    return {{"rows", segment->rows()}, {"bytes", segment->bytes()}};
  }

  Json Unstage() {
    writes_.Unstage(user_, subject(), target_.path[4]);
    return Json::object();
  }

  Json Renew() {
    writes_.Renew(user_, subject());
    return Json::object();
  }

  Json Commit() {
    return {{"version", writes_.Commit(user_, subject(), ReadFields({"parts"}).Texts("parts"))}};
  }

  Json Abort() { return {{"committed", !writes_.Abort(user_, subject())}}; }

  Fields ReadFields(std::initializer_list<std::string_view> known) {
    const std::string text = exchange_.request().ReadAll(kMaxJsonBytes);
    try {
      body_ = text.empty() ? Json::object() : Json::parse(text);
    } catch (const Json::exception& error) {
      Refuse(Refusal::kInvalid, "The body is not JSON: {}", Printable(error.what()));
    }
    return {body_, known};
  }

  Upload ReadUpload() {
    return Upload([this](std::span<char> buffer) { return exchange_.request().Read(buffer); });
  }

  Intent Prepare(const Upload& upload) {
    static constexpr std::string_view kModes[] = {"append", "overwrite", "create", "replace"};
    const std::string& given = target_.query.try_emplace("mode", "append").first->second;
    const auto* mode = std::ranges::find(kModes, ToLower(given));
    if (mode == std::end(kModes)) {
      Refuse(Refusal::kInvalid, "The mode must be append, overwrite, create or replace, not '{}'",
             Printable(given));
    }
    return catalog_.Prepare(user_, subject(), static_cast<Mode>(mode - kModes), upload.schema());
  }

  static Scan WholeOf(Snapshot snapshot) {
    std::vector<int> columns(snapshot.table->schema->num_fields());
    std::iota(columns.begin(), columns.end(), 0);
    return {std::move(snapshot), std::move(columns)};
  }

  Scan ParseScan(const Fields& fields, bool keep) {
    const std::string snapshot = fields.Has("snapshot") ? fields.Text("snapshot") : "";
    Scan scan = WholeOf(catalog_.Read(user_, subject(), snapshot, keep));
    const arrow::Schema& schema = *scan.snapshot.table->schema;
    if (fields.Has("columns")) {
      scan.columns.clear();
      std::vector<bool> chosen(schema.num_fields());
      for (const std::string& name : fields.Texts("columns")) {
        const int column = scan.columns.emplace_back(RequireColumn(schema, name));
        if (chosen[column])
          Refuse(Refusal::kInvalid, "The column {} is named twice", Printable(name));
        chosen[column] = true;
      }
    }
    if (fields.Has("filter")) scan.filter = ParseFilter(body_["filter"], schema);
    if (fields.Has("limit")) scan.limit = fields.Count("limit");
    if (fields.Has("range")) {
      const Json& range = fields.List("range");
      if (range.size() != 2 || !std::ranges::all_of(range, IsInteger) || range[0] < 0 ||
          range[1] < range[0]) {
        Fields::Expected("range", "a first position and an end");
      }
      scan.range = {range[0], range[1]};
    }
    return scan;
  }

  // The answer begins with its first batch, so that an early failure can still be told.
  Json Stream(const Scan& scan) {
    ByteSink sink([this](std::string_view bytes) {
      if (!exchange_.answered()) exchange_.Begin("application/vnd.apache.arrow.stream");
      exchange_.Write(bytes);
    });
    const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(&sink, scan.schema()));
    scan.Run([&](const arrow::RecordBatch& batch) { Check(writer->WriteRecordBatch(batch)); });
    Check(writer->Close());
    exchange_.End();
    return nullptr;
  }

  Catalog& catalog_;
  Writes& writes_;
  http::Exchange& exchange_;
  const std::string user_;
  http::Target target_;
  Json body_;
};

}  // namespace

void Api::Serve(http::Exchange& exchange) const {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view given = exchange.request().Header("Authorization");
  const bool has_token = StartsWithIgnoreCase(given, kScheme);
  const std::string_view token = has_token ? Trim(given.substr(kScheme.size())) : "";
  if (const http::Head& head = exchange.request().head();
      head.method == "GET" && head.target == "/v1/tables" &&
      SecretsEqual(token, tokens.ForOverseer())) {
    return SendJson(exchange, 200, DescribeAll(catalog.ListAll()));
  }
  const auto user = tokens.UserOf(token);
  if (!user) {
    const char* cause = has_token ? "The token is not one of this store's"
                                  : "A token is needed. `foxtail store token USER` prints one";
    return SendJson(exchange, 401, {{"error", "unauthenticated"}, {"message", cause}},
                    {{"WWW-Authenticate", "Bearer"}});
  }
  try {
    const Json answer = Request(*this, exchange, *user).Route();
    if (!answer.is_null()) SendJson(exchange, 200, answer);
  } catch (const std::exception& failure) {
    const Error error = Error::From(failure);
    if (!exchange.answered()) return SendError(exchange, error);
    if (error.kind() != ErrorKind::kUnavailable) LogWarning("A scan broke off: {}", error.what());
    throw;
  }
}

}  // namespace foxtail::tables
