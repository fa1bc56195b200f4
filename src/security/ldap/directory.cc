#include "security/ldap/directory.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "security/ldap/layout.h"
#include "security/ldap/lookup.h"
#include "security/ldap/servers.h"
#include "security/ldap/settings.h"
#include "security/user_name.h"

namespace foxtail::security::ldap {
namespace {

constexpr std::size_t kMaxPasswordBytes = 4096;
constexpr const char* kBindRefused = "The directory refused the name or the password";

[[noreturn]] void Deny(const std::string& why) { throw Error(ErrorKind::kDenied, why); }

// The size of `names` if it is not there.
std::size_t IndexOf(const std::vector<std::string>& names, std::string_view name) {
  const auto is_it = [&](const std::string& each) { return EqualsIgnoreCase(each, name); };
  return static_cast<std::size_t>(std::ranges::find_if(names, is_it) - names.begin());
}

bool Has(const std::vector<std::string>& names, std::string_view name) {
  return IndexOf(names, name) < names.size();
}

std::optional<std::string> BindAsOneOf(Connection& connection,
                                       const std::vector<std::string>& names,
                                       std::string_view password) {
  for (const std::string& name : names) {
    if (connection.Bind(name, password)) return name;
  }
  return std::nullopt;
}

// Someone who has bound as `dn` and may not read their entry. Directories fold runs of spaces and
// much of Unicode, so only a name with neither is sure to be the one spelling.
Person Unseen(const std::string& dn, std::string_view typed) {
  const bool is_ascii = std::ranges::all_of(typed, [](unsigned char c) { return c < 0x80; });
  if (!is_ascii || typed.find("  ") != std::string_view::npos) {
    Deny("The user may not read their entry, so their name's spelling cannot be checked");
  }
  return {.dn = dn, .name = ToLower(typed), .spelled = std::string(typed)};
}

class Directory final : public PasswordCheck, public GroupSource {
 public:
  explicit Directory(const Settings& settings)
      : servers_(settings),
        layout_(settings),
        account_(kBindDn.Get(settings)),
        account_password_(kBindPassword.Get(settings)),
        user_filter_(SplitList(kUserFilter.Get(settings), ',')),
        group_filter_(SplitList(kGroupFilter.Get(settings), ',')),
        query_(kCustomQuery.Get(settings)) {}

  std::string Check(std::string_view user, std::string_view password) override {
    if (!IsUserName(user)) Deny(fmt::format("A user's name is {}", kUserNameRule));
    if (Trim(password).empty()) Deny("The password is empty");
    if (password.size() > kMaxPasswordBytes) Deny("The password is too long");
    if (password.find('\0') != std::string_view::npos) Deny("The password holds a NUL");
    std::string name;
    servers_.Ask([&](Connection& connection) {
      name = account_.empty() ? BindThenSearch(connection, user, password)
                              : SearchThenBind(connection, user, password);
    });
    return name;
  }

  std::vector<std::string> GroupsOf(const std::string& user) override {
    std::vector<std::string> groups;
    if (!IsUserName(user)) return groups;
    servers_.Ask([&](Connection& connection) {
      if (!account_.empty()) BindAccount(connection);
      Lookup lookup(connection, layout_, Lookup::Reader::kGateway);
      if (const auto person = lookup.Find(user)) groups = lookup.GroupsOf(*person);
    });
    // The first group chooses the engine, so the administrator's come first.
    std::ranges::stable_sort(groups, {},
                             [&](const std::string& each) { return IndexOf(group_filter_, each); });
    return groups;
  }

 private:
  std::string SearchThenBind(Connection& connection, std::string_view user,
                             std::string_view password) const {
    BindAccount(connection);
    Lookup lookup(connection, layout_, Lookup::Reader::kGateway);
    const std::optional<Person> person = lookup.Find(user);
    if (!person) Deny("The directory has no such user");
    ApplyFilters(lookup, *person);
    if (!connection.Bind(person->dn, password)) Deny(kBindRefused);
    return person->name;
  }

  std::string BindThenSearch(Connection& connection, std::string_view user,
                             std::string_view password) const {
    const auto bound = BindAsOneOf(connection, layout_.BindNames(user), password);
    if (!bound) Deny(kBindRefused);
    Lookup lookup(connection, layout_, Lookup::Reader::kUser);
    std::optional<Person> person = lookup.Find(user);
    if (!person) {
      if (*bound == layout_.Principal(user)) Deny("The user's entry is not below the base DN");
      person = Unseen(*bound, user);
    }
    // The entry that has the name need not be the one that took the password.
    if (person->dn != *bound && !connection.Bind(person->dn, password)) Deny(kBindRefused);
    ApplyFilters(lookup, *person);
    return person->name;
  }

  void BindAccount(Connection& connection) const {
    const bool is_whole = account_.find_first_of("=@\\") != std::string::npos;
    if (!BindAsOneOf(connection, is_whole ? std::vector{account_} : layout_.BindNames(account_),
                     account_password_)) {
      throw Error(ErrorKind::kUnavailable,
                  fmt::format("It refused {} or {}", kBindDn.key(), kBindPassword.key()));
    }
  }

  void ApplyFilters(Lookup& lookup, const Person& person) const {
    if (!query_.empty()) {
      if (!lookup.Matches(person, query_)) Deny("customLDAPQuery does not find the user");
      return;
    }
    if (!user_filter_.empty() && !Has(user_filter_, person.name)) {
      Deny("The user is not in userFilter");
    }
    const auto admits = [&](const std::string& group) { return Has(group_filter_, group); };
    if (!group_filter_.empty() && std::ranges::none_of(lookup.GroupsOf(person), admits)) {
      Deny("The user is in no group of groupFilter");
    }
  }

  Servers servers_;
  const Layout layout_;
  const std::string account_;
  const std::string account_password_;
  const std::vector<std::string> user_filter_;
  const std::vector<std::string> group_filter_;
  const std::string query_;
};

}  // namespace

std::unique_ptr<PasswordCheck> MakeCheck(const Settings& settings) {
  for (const auto* filter : {&kUserFilter, &kGroupFilter}) {
    if (!kCustomQuery.Get(settings).empty() && !filter->Get(settings).empty()) {
      LogWarning("{} does not limit who signs in, since {} is set", filter->key(),
                 kCustomQuery.key());
    }
  }
  return std::make_unique<Directory>(settings);
}

std::unique_ptr<GroupSource> MakeGroupSource(const Settings& settings) {
  if (kUrl.Get(settings).empty() || !kProvidesGroups.Get(settings) ||
      (kGroupDnPattern.Get(settings).empty() && kUserMembershipKey.Get(settings).empty())) {
    return nullptr;
  }
  return std::make_unique<Directory>(settings);
}

}  // namespace foxtail::security::ldap
