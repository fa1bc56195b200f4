#include "cli/home.h"

#include <fmt/format.h>

#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "base/files.h"
#include "base/tls/settings.h"
#include "engines/settings.h"
#include "security/kerberos/settings.h"

namespace foxtail::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEndpointsFile = "endpoints.json";

fs::path DefaultRoot() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* user_home = std::getenv("HOME");
  if (user_home == nullptr || *user_home == '\0') {
    throw Error(ErrorKind::kInvalidInput, "HOME is not set; name a folder with --home");
  }
  return fs::path(user_home) / ".foxtail";
}

}  // namespace

Home::Home(const fs::path& folder)
    : root_(fs::weakly_canonical(fs::absolute(folder.empty() ? DefaultRoot() : folder))) {
  if (!root_.has_filename()) root_ = root_.parent_path();
}

Home::~Home() {
  std::error_code ignored;
  if (lock_) fs::remove(root_ / kEndpointsFile, ignored);
}

void Home::LoadSettings(const std::vector<std::string>& overrides,
                        Configuration& configuration) const {
  // A link that leads nowhere must fail, not pass for an absent file.
  const auto is_there = [](const fs::path& file) { return fs::exists(fs::symlink_status(file)); };
  if (const fs::path kyuubi = root_ / "conf/kyuubi-defaults.conf"; is_there(kyuubi)) {
    configuration.Set(engines::kEngineType.key(), "SPARK_SQL", kyuubi.string());
    configuration.Load(kyuubi);
  }
  if (const fs::path ours = root_ / "conf/foxtail.conf"; is_there(ours)) configuration.Load(ours);
  ApplyOverrides(overrides, configuration);
  for (const Setting<std::string>* setting :
       {&security::kerberos::kKeytab, &security::kerberos::kSpnegoKeytab, &tls::kCertificateFile,
        &tls::kKeyFile, &tls::kAuthorityFile, &tls::kKeystore, &tls::kHttpKeystore}) {
    const fs::path file = setting->Get(configuration.gateway());
    if (file.empty() || file.is_absolute()) continue;
    configuration.Set(setting->key(), (conf() / file).string(), "A relative path");
  }
}

void ApplyOverrides(const std::vector<std::string>& overrides, Configuration& configuration) {
  for (const std::string_view entry : overrides) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("--conf takes KEY=VALUE, not '{}'", Printable(entry)));
    }
    configuration.Set(Trim(entry.substr(0, equals)), Trim(entry.substr(equals + 1)), "--conf");
  }
}

void Home::Claim() {
  CreatePrivateFolder(root_);
  lock_ = TryLockFile(root_ / "gateway.lock");
  if (!lock_) {
    throw Error(
        ErrorKind::kUnavailable,
        fmt::format("Another gateway is using {}; stop it, or name another folder with --home",
                    root_.string()));
  }
  fs::remove(root_ / kEndpointsFile);
  for (const char* name : {"conf", "logs", "warehouse", "work"}) CreatePrivateFolder(root_ / name);
  // Only our own folder inside work/ is cleared: that may be a link to a disk shared with others.
  std::error_code ignored;
  fs::remove_all(scratch(), ignored);
  CreatePrivateFolder(scratch());
}

void Home::PublishEndpoints(const std::map<std::string, Endpoint>& by_protocol,
                            bool encrypted) const {
  std::string members;
  for (const auto& [protocol, endpoint] : by_protocol) {
    if (!members.empty()) members += ", ";
    members += fmt::format(R"("{}": "{}")", protocol, endpoint.ToString());
  }
  if (encrypted) members += R"(, "scheme": "https")";
  WriteFileAtomically(root_ / kEndpointsFile, "{" + members + "}\n");
}

fs::path Home::warehouse() const { return fs::weakly_canonical(root_ / "warehouse"); }
fs::path Home::store() const { return fs::weakly_canonical(root_ / "store"); }
fs::path Home::batches() const { return fs::weakly_canonical(root_ / "batches"); }
fs::path Home::scratch() const { return fs::weakly_canonical(root_ / "work") / "foxtail-scratch"; }
fs::path Home::logs() const { return fs::weakly_canonical(root_ / "logs"); }

}  // namespace foxtail::cli
