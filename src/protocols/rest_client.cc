#include "protocols/rest_client.h"

#include <fmt/format.h>

#include <fstream>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/http/multipart.h"
#include "base/http/target.h"
#include "base/tls/context.h"
#include "base/uuid.h"

namespace foxtail::protocols {
namespace {

namespace fs = std::filesystem;
using Json = RestClient::Json;

constexpr std::size_t kMaxAnswerBytes = std::size_t{1} << 30;

std::string Dump(const Json& body) {
  try {
    return body.dump();
  } catch (const Json::exception&) {
    throw Error(ErrorKind::kInvalidInput, "The request holds text that is not UTF-8");
  }
}

// Not an Error, so that it is not taken for the server's failure.
void Produce(const fs::path& file, std::uint64_t bytes, const http::Request::Sink& sink) {
  std::ifstream input(file, std::ios::binary);
  std::string block(std::size_t{256} << 10, '\0');
  while (bytes > 0) {
    const std::uint64_t size = std::min<std::uint64_t>(bytes, block.size());
    if (!input.read(block.data(), static_cast<std::streamsize>(size))) {
      throw std::runtime_error("Cannot read all of " + file.string());
    }
    sink({block.data(), size});
    bytes -= size;
  }
}

Json Interpret(int status, const std::string& body) {
  Json answer = body.empty() ? Json() : Json::parse(body, nullptr, false);
  if (status == 200 && !answer.is_discarded()) return answer;
  ThrowHttpFailure(status, body);
}

}  // namespace

RestClient::RestClient(const std::string& urls, const fs::path& ca_file, std::string user,
                       Authorizer authorize, Patience patience)
    : user_(std::move(user)), authorize_(std::move(authorize)), patience_(patience) {
  for (std::string url : SplitList(urls, ',')) {
    if (url.find('@') != std::string::npos) {
      throw Error(ErrorKind::kInvalidInput, "Give the user and the password apart from the URL");
    }
    const bool secure = StartsWithIgnoreCase(url, "https://");
    const bool has_scheme = secure || StartsWithIgnoreCase(url, "http://");
    if (has_scheme) url.erase(0, url.find("//") + 2);
    if (url.find("://") != std::string::npos) {
      throw Error(ErrorKind::kUnsupported,
                  fmt::format("'{}' is not an http:// or https:// URL", Printable(url)));
    }
    while (url.ends_with('/')) url.pop_back();
    if (constexpr std::string_view kApi = "/api/v1"; url.ends_with(kApi)) {
      url.erase(url.size() - kApi.size());
    }
    const std::size_t slash = std::min(url.find('/'), url.size());
    const std::uint16_t usual_port = secure ? 443 : 80;
    servers_.push_back({Endpoint::Parse(url.substr(0, slash), has_scheme ? usual_port : 10099),
                        url.substr(slash), secure ? tls::Trust::FromFile(ca_file) : nullptr});
  }
  if (servers_.empty()) throw Error(ErrorKind::kInvalidInput, "No URL of a gateway is given");
}

Json RestClient::Call(const std::string& method, const std::string& path, const Query& query,
                      const Json& body) {
  http::Request request{.method = method, .target = path};
  for (const auto& [name, value] : query) {
    if (value.empty()) continue;
    request.target +=
        fmt::format("{}{}={}", request.target == path ? '?' : '&', name, http::Escape(value));
  }
  if (!body.is_null()) {
    request.headers["Content-Type"] = "application/json";
    request.body = Dump(body);
  }
  return Send(std::move(request));
}

Json RestClient::Upload(const std::string& path, const Json& body, const std::vector<File>& files) {
  const std::string boundary = Uuid::Random().ToString();
  http::Request request{"POST",
                        path,
                        {{"Content-Type", "multipart/form-data; boundary=" + boundary}},
                        http::PartHead(boundary, "batchRequest") + Dump(body)};
  std::vector<std::pair<std::string, std::uint64_t>> heads_and_sizes;
  for (const File& file : files) {
    const auto& [head, size] = heads_and_sizes.emplace_back(
        "\r\n" + http::PartHead(boundary, file.part, file.path.filename().string()),
        fs::file_size(file.path));
    request.produced_bytes += head.size() + size;
  }
  const std::string ending = fmt::format("\r\n--{}--\r\n", boundary);
  request.produced_bytes += ending.size();
  request.produce = [&](const http::Request::Sink& sink) {
    for (std::size_t at = 0; at < files.size(); ++at) {
      sink(heads_and_sizes[at].first);
      Produce(files[at].path, heads_and_sizes[at].second, sink);
    }
    sink(ending);
  };
  return Send(std::move(request));
}

Json RestClient::Send(http::Request request) {
  if (refusal_) throw LoginRefused(*refusal_);
  const std::string path = request.target;
  for (std::size_t tries = 1;; ++tries, current_ = (current_ + 1) % servers_.size()) {
    const Server& server = servers_[current_];
    request.target = fmt::format("{}/api/v1/{}", server.prefix, path);
    request.headers["Authorization"] = authorize_(server.endpoint.host);
    int status = 0;
    try {
      http::Call call(server.endpoint, request, patience_.silence, {}, server.trust);
      const std::string body = call.response().ReadAll(kMaxAnswerBytes);
      status = call.response().head().status;
      return Interpret(status, body);
    } catch (const LoginRefused& refused) {
      refusal_ = refused.what();
      throw;
    } catch (const Error& error) {
      if (status != 0 && error.kind() != ErrorKind::kUnavailable) throw;
      if (tries == patience_.attempts * servers_.size()) {
        const std::string_view cause = error.what();
        const std::string address = server.endpoint.ToString();
        throw Error(ErrorKind::kUnavailable,
                    status != 0 || cause.find(address) != std::string_view::npos
                        ? std::string(cause)
                        : fmt::format("No answer from a REST API at {}: {}", address, cause));
      }
    }
    if (tries % servers_.size() == 0) std::this_thread::sleep_for(patience_.pause);
  }
}

}  // namespace foxtail::protocols
