#include "engines/own_statements.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::engines {
namespace {

class UnwatchedCall final : public Call {
 public:
  explicit UnwatchedCall(std::stop_token stop) : stop_(std::move(stop)) {}

  [[nodiscard]] std::stop_token stop_token() const override { return stop_; }
  [[nodiscard]] std::stop_token BeginWrite() override { return {}; }
  void Log(std::string_view /*line*/) override {}
  void Warn(std::string_view /*line*/) override {}
  void SetProgressSource(ProgressSource /*source*/) override {}

 private:
  std::stop_token stop_;
};

}  // namespace

void Discard(Result result, Call& call) {
  while (result.rest && result.rest->Next(call)) {
  }
}

void RunOwnStatements(Engine& engine, const LaunchRequest& request,
                      const std::vector<std::string>& statements, const std::stop_token& stop) {
  if (statements.empty()) return;
  UnwatchedCall call(stop);
  const auto session =
      engine.OpenSession({.user = request.key.owner.empty() ? "foxtail" : request.key.owner,
                          .settings = std::make_shared<Settings>(request.settings),
                          .defaults = request.defaults,
                          .prepares_engine = true},
                         call);
  for (const std::string& sql : statements) {
    try {
      Discard(session->Execute({.sql = sql}, call), call);
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("`{}` failed: {}", Printable(sql, 80), error.what()));
    }
  }
}

}  // namespace foxtail::engines
