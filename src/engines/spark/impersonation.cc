#include "engines/spark/impersonation.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/tls/settings.h"
#include "engines/spark/acting_settings.h"
#include "security/kerberos/settings.h"
#include "security/passwords/settings.h"
#include "security/settings.h"

namespace foxtail::engines::spark {
namespace {

namespace fs = std::filesystem;
using cluster::Account;
using security::kEngineAccount;

constexpr std::string_view kUsersOwn = "$user";

std::vector<fs::path> SecretFiles(const Settings& settings, const fs::path& home) {
  std::vector<fs::path> files;
  for (const char* name : {"metadata.sqlite", "conf/foxtail.conf", "conf/kyuubi-defaults.conf",
                           "store", "warehouse", "logs"}) {
    files.push_back(home / name);
  }
  const Setting<std::string>& key =
      tls::kKeyFile.Get(settings).empty() ? tls::kCertificateFile : tls::kKeyFile;
  for (const Setting<std::string>* setting :
       {&security::kerberos::kKeytab, &security::kerberos::kSpnegoKeytab,
        &security::passwords::kFile, &key, &tls::kKeystore, &tls::kHttpKeystore}) {
    if (const std::string file = setting->Get(settings); !file.empty()) {
      files.push_back(home / "conf" / file);
    }
  }
  return files;
}

// Java does not read the variable.
void NameKerberosProfile(std::vector<std::string>& environment) {
  constexpr std::string_view kProfile = "KRB5_CONFIG=";
  const auto found = std::ranges::find_if(
      environment, [&](const std::string& variable) { return variable.starts_with(kProfile); });
  if (found == environment.end()) return;
  const std::string file = found->substr(kProfile.size());
  environment.push_back(fmt::format("JDK_JAVA_OPTIONS=\"-Djava.security.krb5.conf={}\"", file));
}

}  // namespace

Impersonation::Impersonation(const Settings& settings, fs::path home, fs::path state)
    : settings_(settings),
      home_(std::move(home)),
      state_(std::move(state)),
      acts_as_user_(security::Authenticates(settings) && kDoAs.Get(settings)) {
  if (const std::string name = kEngineAccount.Get(settings); !name.empty()) {
    CreatePrivateFolder(state_);
    cluster::OpenWayThrough(home_);
    cluster::OpenWayThrough(state_);
    if (name != kUsersOwn) CheckSecretsAreHidden(Account(name));
  }
  if (!security::Authenticates(settings) || security::kerberos::kKeytab.Get(settings).empty() ||
      !(kFileSystemTokens.Get(settings) || kHiveTokens.Get(settings))) {
    return;
  }
  delegation_.emplace(settings, clock_, [this](const auto& users, const std::stop_token& stop) {
    return FetchTokens(users, settings_, home_ / "conf", stop);
  });
  renewer_.emplace(Duration(500), [this] { delegation_->Renew(stopping_.get_token()); });
}

void Impersonation::CheckSecretsAreHidden(const Account& account) const {
  const std::vector<fs::path> readable = account.Readable(SecretFiles(settings_, home_));
  if (readable.empty()) return;
  throw Error(ErrorKind::kDenied,
              fmt::format("The account {} ({}) can read {}; let only the gateway's account do so",
                          account.name(), kEngineAccount.key(), readable.front().string()));
}

std::optional<Account> Impersonation::CommonAccount() const {
  const std::string name = kEngineAccount.Get(settings_);
  if (name != kUsersOwn) return name.empty() ? std::nullopt : std::optional(Account(name));
  throw Error(ErrorKind::kDenied,
              fmt::format("With {}={}, Spark cannot use the built-in metastore, or an engine that "
                          "users share. Name a metastore in spark.hadoop.hive.metastore.uris or "
                          "set spark.sql.catalogImplementation=in-memory, at the USER or "
                          "CONNECTION share level",
                          kEngineAccount.key(), kUsersOwn));
}

std::optional<Account> Impersonation::AccountOf(const Launch& launch) const {
  constexpr uid_t kFirstPerson = 1000;
  if (launch.is_shared || kEngineAccount.Get(settings_) != kUsersOwn) return CommonAccount();
  Account account(launch.user);
  if (account.id() < kFirstPerson) {
    throw Error(ErrorKind::kDenied, fmt::format("{} is a system account", account.name()));
  }
  return account;
}

std::optional<Account> Impersonation::Apply(const Launch& launch, Command& command,
                                            const std::stop_token& stop) {
  std::optional<Account> account = AccountOf(launch);
  if (!launch.has_own_keytab) TellHadoop(launch, command, stop);
  if (!account) return account;

  CheckSecretsAreHidden(*account);
  if (account->Readable({command.program}).empty()) {
    throw Error(ErrorKind::kDenied,
                fmt::format("The account {} ({}) cannot read {}", account->name(),
                            kEngineAccount.key(), command.program.string()));
  }
  // Accounts share no folder to work in.
  if (kEngineAccount.Get(settings_) == kUsersOwn) command.working_folder = launch.folder / "tmp";
  CreatePrivateFolder(command.working_folder);
  account->Give(command.working_folder);
  // The folder itself stays ours, so that the gateway never follows a link of the account's in it.
  for (const fs::path& entry : fs::directory_iterator(launch.folder)) account->Give(entry);
  const fs::path parent = launch.folder.parent_path();
  for (const fs::path& folder : {launch.folder, parent, parent.parent_path()}) {
    cluster::OpenWayThrough(folder);
  }
  command = account->Running(std::move(command));
  return account;
}

void Impersonation::CheckAgain(const Launch& launch) const {
  if (const std::optional<Account> account = AccountOf(launch)) CheckSecretsAreHidden(*account);
}

void Impersonation::TellHadoop(const Launch& launch, Command& command,
                               const std::stop_token& stop) {
  const std::string user = acts_as_user_ ? launch.user : "";
  const std::string tokens = delegation_ ? delegation_->TokensOf(user, stop) : "";
  if (tokens.empty()) {
    if (!user.empty()) command.arguments.insert(command.arguments.begin(), {"--proxy-user", user});
    return;
  }
  // --proxy-user would need the gateway's own ticket in a JVM that runs users' code, and hides a
  // file of tokens. This is Hadoop's way to the same proxy user.
  const fs::path file = launch.folder / "hadoop-tokens";
  WriteFileAtomically(file, tokens);
  std::erase_if(command.environment, [](const std::string& variable) {
    return variable.starts_with("HADOOP_TOKEN") || variable.starts_with("HADOOP_PROXY_USER=");
  });
  command.environment.push_back("HADOOP_TOKEN_FILE_LOCATION=" + file.string());
  if (!user.empty()) command.environment.push_back("HADOOP_PROXY_USER=" + user);
  NameKerberosProfile(command.environment);
}

void Impersonation::Follow(const std::string& user, const std::shared_ptr<Engine>& engine) {
  if (delegation_) delegation_->Follow(acts_as_user_ ? user : "", engine);
}

}  // namespace foxtail::engines::spark
