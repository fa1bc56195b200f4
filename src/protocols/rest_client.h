#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/http/client.h"
#include "protocols/sign_in.h"

namespace foxtail::protocols {

// Calls Kyuubi's REST API. For one thread at a time. Failures throw an Error with the server's
// message: kUnavailable if no gateway could serve the request, and then it may have taken effect.
class RestClient {
 public:
  using Json = nlohmann::ordered_json;
  using Query = std::map<std::string, std::string>;  // Empty values are left out.

  struct File {
    std::string part;
    std::filesystem::path path;
  };

  struct Patience {
    std::int64_t attempts;  // At each gateway.
    Duration pause;         // After all have been tried.
    Duration silence;       // For a connection, and for each read or write. 0: for ever.
  };

  // `urls` are http[s]://HOST:PORT[/PREFIX], between commas, and are tried in turn. `ca_file` is
  // for https; if it is empty, the system's authorities are trusted.
  RestClient(const std::string& urls, const std::filesystem::path& ca_file, std::string user,
             Authorizer authorize, Patience patience);

  [[nodiscard]] const std::string& user() const { return user_; }

  // `path` is below /api/v1/, and escaped. A request that cannot be served is sent again a few
  // times, so it must be safe to repeat. Returns null for an empty answer.
  Json Call(const std::string& method, const std::string& path, const Query& query = {},
            const Json& body = {});
  // A POST with `body` as the part batchRequest.
  Json Upload(const std::string& path, const Json& body, const std::vector<File>& files);

 private:
  struct Server {
    Endpoint endpoint;
    std::string prefix;
    std::shared_ptr<const tls::Trust> trust;  // Null for http.
  };

  Json Send(http::Request request);

  std::vector<Server> servers_;
  std::size_t current_ = 0;
  std::string user_;
  Authorizer authorize_;
  std::optional<std::string> refusal_;  // Of the login, which is not tried twice.
  Patience patience_;
};

}  // namespace foxtail::protocols
