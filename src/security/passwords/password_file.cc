#include "security/passwords/password_file.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/signing.h"
#include "security/passwords/hashes.h"
#include "security/passwords/lines.h"
#include "security/passwords/settings.h"
#include "security/slots.h"

namespace foxtail::security::passwords {
namespace {

constexpr Duration kPatienceForTurn(10'000);
constexpr std::size_t kMaxFaultsLogged = 20;

[[noreturn]] void Deny(const std::string& why) { throw Error(ErrorKind::kDenied, why); }

// One state of the file, and the last password that was right for each of its users. Thread-safe.
class Version {
 public:
  explicit Version(std::string content)
      : content_(std::move(content)),
        accounts_(ParseAccounts(content_)),
        decoy_key_(Sign(content_, "decoy")) {}

  [[nodiscard]] const std::string& content() const { return content_; }
  [[nodiscard]] const Accounts& accounts() const { return accounts_; }

  // Someone else's hash, to spend an unknown user's time on. A name always gets the same, so that
  // it looks like a user of a file whose hashes differ in cost. There must be an account.
  [[nodiscard]] const std::string& DecoyFor(std::string_view user) const {
    const auto pick = std::stoul(Sign(decoy_key_, user).substr(0, 8), nullptr, 16);
    const auto steps = static_cast<std::ptrdiff_t>(pick % accounts_.hashes.size());
    return std::next(accounts_.hashes.begin(), steps)->second;
  }

  [[nodiscard]] bool Recalls(std::string_view user, std::string_view password) {
    const std::string mark = MarkOf(user, password);
    const std::lock_guard lock(mutex_);
    const auto found = marks_.find(user);
    return found != marks_.end() && SecretsEqual(found->second, mark);
  }

  void Remember(std::string_view user, std::string_view password) {
    std::string mark = MarkOf(user, password);
    const std::lock_guard lock(mutex_);
    marks_.insert_or_assign(std::string(user), std::move(mark));
  }

 private:
  std::string MarkOf(std::string_view user, std::string_view password) const {
    return Sign(Sign(mark_key_, user), password);
  }

  const std::string content_;
  const Accounts accounts_;
  const std::string decoy_key_;
  const std::string mark_key_ = NewSecret();
  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> marks_;
};

class PasswordFile final : public PasswordCheck {
 public:
  explicit PasswordFile(std::filesystem::path file)
      : file_(std::move(file)),
        version_(std::make_shared<Version>(ReadFile(file_, kMaxFileBytes))) {
    if (const auto& faults = version_->accounts().faults; !faults.empty()) {
      throw Error(ErrorKind::kInvalidInput, fmt::format("{}, {}", file_.string(), faults.front()));
    }
  }

  std::string Check(std::string_view user, std::string_view password) override {
    if (const auto fault = FaultOfPassword(password)) Deny(*fault);
    const std::shared_ptr<Version> version = Current();
    const auto& hashes = version->accounts().hashes;
    if (hashes.empty()) Deny("The password file has no users");
    if (version->Recalls(user, password)) return std::string(user);

    const Slots::Slot turn = hashing_.Take(kPatienceForTurn);
    if (!turn) throw Error(ErrorKind::kUnavailable, "Too many passwords are being checked at once");
    // One client's requests often come together.
    if (version->Recalls(user, password)) return std::string(user);
    const auto account = hashes.find(user);
    const bool known = account != hashes.end();
    const bool matches = Matches(password, known ? account->second : version->DecoyFor(user));
    if (!known) Deny("The password file has no such user");
    if (!matches) Deny("The password is wrong");
    version->Remember(user, password);
    return std::string(user);
  }

 private:
  // The content is compared, since timestamps can miss an edit and the file is small.
  std::shared_ptr<Version> Current() {
    const std::lock_guard lock(mutex_);
    std::string content;
    try {
      content = ReadFile(file_, kMaxFileBytes);
    } catch (const Error& error) {
      if (version_) LogError("Nobody can sign in by the password file: {}", error.what());
      version_.reset();
      throw Error(ErrorKind::kUnavailable,
                  "The password file is unavailable; the gateway's log has the cause");
    }
    if (version_ && version_->content() == content) return version_;
    version_ = std::make_shared<Version>(std::move(content));
    const auto& [hashes, faults] = version_->accounts();
    LogInfo("Read {} again: {} users, {} bad lines", file_.string(), hashes.size(), faults.size());
    for (std::size_t i = 0; i < std::min(faults.size(), kMaxFaultsLogged); ++i) {
      LogError("{}, {}. That line's user cannot sign in", file_.string(), faults[i]);
    }
    return version_;
  }

  const std::filesystem::path file_;
  std::mutex mutex_;
  std::shared_ptr<Version> version_;  // Null while the file cannot be read.
  Slots hashing_{std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U)};
};

}  // namespace

std::unique_ptr<PasswordCheck> MakeCheck(const Settings& settings,
                                         const std::filesystem::path& conf) {
  std::filesystem::path file = conf / kFile.Get(settings);
  if (std::error_code failure; !std::filesystem::exists(file, failure) && !failure) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("There is no password file {}; add a user with `foxtail passwd USER`",
                            file.string()));
  }
  return std::make_unique<PasswordFile>(std::move(file));
}

}  // namespace foxtail::security::passwords
