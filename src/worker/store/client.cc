#include "worker/store/client.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <chrono>
#include <deque>
#include <nlohmann/json.hpp>
#include <span>

#include "base/http/client.h"
#include "base/http/target.h"
#include "base/text.h"
#include "base/tls/context.h"
#include "worker/errors.h"

namespace foxtail::worker {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr Duration kPatience = 60s;
constexpr Duration kListingPatience = 5s;
constexpr std::size_t kMaxJsonBytes = 64 << 20;
// An answer of the usual size is taken at once, so that a SQL client which fetches slowly holds
// none of the store's connections.
constexpr std::int64_t kReadAheadBytes = 32 << 20;

struct ValueToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const StoreFilter::Bytes& value) const {
    const std::vector<std::uint8_t> bytes(value.bytes.begin(), value.bytes.end());
    return {{"hex", fmt::format("{:02x}", fmt::join(bytes, ""))}};
  }
  Json operator()(const auto& value) const { return value; }
};

Json ToJson(const StoreFilter& filter) {
  Json json{{"op", filter.op}};
  for (const StoreFilter& arg : filter.args) json["args"].push_back(ToJson(arg));
  if (filter.args.empty()) json["column"] = filter.column;
  for (const StoreFilter::Value& value : filter.values) {
    if (filter.op == "in") {
      json["values"].push_back(std::visit(ValueToJson(), value));
    } else {
      json["value"] = std::visit(ValueToJson(), value);
    }
  }
  return json;
}

Json ToJson(const StoreScan& scan) {
  Json json{{"columns", scan.columns}};
  if (!scan.snapshot.empty()) json["snapshot"] = scan.snapshot;
  if (scan.filters.size() == 1) json["filter"] = ToJson(scan.filters.front());
  if (scan.filters.size() > 1) json["filter"] = ToJson({.op = "and", .args = scan.filters});
  return json;
}

std::string PathOf(const std::string& table) { return "/v1/tables/" + http::Escape(table); }

Error StoreFailed(std::string_view message) {
  return SqlError("TABLE_STORE_FAILED", "58030", message);
}

Error Refusal(int status, const std::string& message) {
  switch (status) {
    case 401:
    case 403:
      return Denied(message);
    case 404:
      return SqlError("TABLE_OR_VIEW_NOT_FOUND", "42P01", message);
    case 410:
      return SqlError("SNAPSHOT_EXPIRED", "72000", message);
    default:
      return StoreFailed("The table store refused a request: " + message);
  }
}

// Arrow's view of an HTTP body.
class Body final : public arrow::io::InputStream {
 public:
  explicit Body(http::Incoming& message) : message_(message) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    try {
      const auto count = static_cast<std::int64_t>(
          message_.Read({static_cast<char*>(out), static_cast<std::size_t>(size)}));
      position_ += count;
      return count;
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    // DuckDB reads one byte past a bitmap.
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(size + 1));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, Read(size, buffer->mutable_data()));
    return arrow::SliceBuffer(buffer, 0, count);
  }

 private:
  http::Incoming& message_;
  std::int64_t position_ = 0;
};

}  // namespace

// One request, and its answer as JSON or as rows.
class StoreClient::Answer final : public StoreRows {
 public:
  // A request with a body is a POST.
  Answer(const StoreClient& client, const std::string& target, const std::string& body,
         std::stop_token stop, Duration patience = kPatience)
      : stop_(std::move(stop)) {
    const http::Request request{.method = body.empty() ? "GET" : "POST",
                                .target = target,
                                .headers = {{"Authorization", "Bearer " + client.token_}},
                                .body = body};
    Explaining("cannot be reached", [&] {
      call_.emplace(client.endpoint_, request, patience, stop_, client.trust_);
      status_ = call_->response().head().status;
    });
  }

  [[nodiscard]] int status() const { return status_; }

  // Passes the JSON to `read`, which may take its shape for granted.
  void ReadJson(const auto& read) {
    RequireSuccess();
    Explaining(kBrokeOff, [&] { read(ParseBody()); });
  }

  SchemaPtr OpenStream() {
    RequireSuccess();
    Explaining(kBrokeOff, [&] {
      auto options = arrow::ipc::IpcReadOptions::Defaults();
      options.use_threads = false;
      reader_ = Unwrap(arrow::ipc::RecordBatchStreamReader::Open(
          std::make_shared<Body>(call_->response()), options));
    });
    return reader_->schema();
  }

  BatchPtr Next() override {
    if (ahead_.empty()) Explaining(kBrokeOff, [&] { ReadAhead(); });
    if (ahead_.empty()) return nullptr;
    BatchPtr batch = std::move(ahead_.front());
    ahead_.pop_front();
    return batch;
  }

 private:
  static constexpr std::string_view kBrokeOff = "gave an incomplete or malformed answer";

  void Explaining(std::string_view what, const auto& body) const {
    try {
      body();
    } catch (const std::exception& error) {
      if (stop_.stop_requested()) throw Error(ErrorKind::kCancelled, "The statement was cancelled");
      throw StoreFailed(fmt::format("The table store {}: {}", what, Printable(error.what())));
    }
  }

  Json ParseBody() { return Json::parse(call_->response().ReadAll(kMaxJsonBytes)); }

  void RequireSuccess() {
    if (status_ == 200) return;
    std::string message;
    Explaining(fmt::format("answered with status {}", status_),
               [&] { ParseBody().at("message").get_to(message); });
    throw Refusal(status_, message);
  }

  void ReadAhead() {
    for (std::int64_t bytes = 0; call_ && bytes < kReadAheadBytes;) {
      if (BatchPtr batch = Unwrap(reader_->Next())) {
        Check(batch->Validate());
        bytes += arrow::util::TotalBufferSize(*batch);
        ahead_.push_back(std::move(batch));
      } else {
        call_->response().ReadAll(0);  // Only HTTP's last chunk proves that this is all.
        reader_.reset();
        call_.reset();
      }
    }
  }

  std::stop_token stop_;
  std::optional<http::Call> call_;  // None once all rows have come.
  int status_ = 0;
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::deque<BatchPtr> ahead_;
};

StoreClient::StoreClient(const std::string& address, std::string token, const std::string& trusted)
    : token_(std::move(token)), trust_(trusted.empty() ? nullptr : tls::Trust::FromPem(trusted)) {
  const std::size_t colon = address.rfind(':');
  const char* end = address.data() + address.size();
  if (colon == std::string::npos ||
      std::from_chars(address.data() + colon + 1, end, endpoint_.port).ptr != end ||
      endpoint_.port == 0) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("The table store's address {} is not host:port", Printable(address)));
  }
  endpoint_.host =
      address.starts_with('[') ? address.substr(1, colon - 2) : address.substr(0, colon);
}

std::vector<std::string> StoreClient::Tables(const std::stop_token& stop) const {
  std::vector<std::string> names;
  Answer(*this, "/v1/tables", "", stop, kListingPatience).ReadJson([&](const Json& json) {
    for (const Json& table : json.at("tables")) table.at("name").get_to(names.emplace_back());
  });
  return names;
}

std::optional<std::string> StoreClient::Find(const std::string& table,
                                             const std::stop_token& stop) const {
  if (table.empty()) return std::nullopt;
  Answer answer(*this, PathOf(table), "", stop);
  // The first is for a name that no table can have.
  if (answer.status() == 400 || answer.status() == 404) return std::nullopt;
  std::string name;
  answer.ReadJson([&](const Json& json) { json.at("name").get_to(name); });
  return name;
}

StorePlan StoreClient::Plan(const StoreScan& scan, std::int64_t partitions,
                            const std::stop_token& stop) const {
  Json request = ToJson(scan);
  request["partitions"] = partitions;
  StorePlan plan;
  Answer(*this, PathOf(scan.table) + "/plan", request.dump(), stop).ReadJson([&](const Json& json) {
    json.at("snapshot").get_to(plan.snapshot);
    json.at("rows").get_to(plan.rows);
    json.at("bytes").get_to(plan.bytes);
    json.at("segments").get_to(plan.segments);
    json.at("skipped_segments").get_to(plan.skipped_segments);
    json.at("partitions").get_to(plan.partitions);
  });
  return plan;
}

SchemaPtr StoreClient::Schema(const std::string& table, const std::string& snapshot,
                              const std::stop_token& stop) const {
  return Answer(*this, fmt::format("{}/schema?snapshot={}", PathOf(table), snapshot), "", stop)
      .OpenStream();
}

std::unique_ptr<StoreRows> StoreClient::Read(const StoreScan& scan, RowRange range,
                                             const std::stop_token& stop) const {
  Json request = ToJson(scan);
  request["range"] = range;
  auto answer = std::make_unique<Answer>(*this, PathOf(scan.table) + "/scan", request.dump(), stop);
  answer->OpenStream();
  return answer;
}

}  // namespace foxtail::worker
