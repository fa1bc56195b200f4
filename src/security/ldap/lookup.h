#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "security/ldap/connection.h"
#include "security/ldap/layout.h"

namespace foxtail::security::ldap {

struct Person {
  std::string dn;
  // The same for all that finds the entry: its aliases, and whatever the directory's matching
  // takes as equal. In lower case.
  std::string name;
  std::string spelled;                 // The name in the directory's own case.
  std::vector<std::string> member_of;  // DNs.
};

// Searches over a connection that is bound already. They fail as the connection does.
class Lookup {
 public:
  static constexpr int kMaxGroups = 1000;

  // A user may be kept out of parts of the tree. If the gateway cannot see a base that its
  // settings name, that is a fault, and must not read as "no such user" or "no groups".
  enum class Reader : std::uint8_t { kUser, kGateway };

  Lookup(Connection& connection, const Layout& layout, Reader reader)
      : connection_(connection), layout_(layout), reader_(reader) {}

  // Fails with kDenied unless the name belongs to one entry, and the entry's name to it alone.
  [[nodiscard]] std::optional<Person> Find(std::string_view name);

  // Their names, in alphabetical order.
  [[nodiscard]] std::vector<std::string> GroupsOf(const Person& person);

  // Whether `query` finds the person or a group that lists them or, if it has a %s for their name,
  // exactly one entry.
  [[nodiscard]] bool Matches(const Person& person, std::string_view query);

 private:
  Found Search(const Query& query);
  std::optional<Entry> FindEntry(std::string_view name);
  std::string NameOf(const Entry& entry) const;
  std::string ListsAsMember(const Person& person) const;

  Connection& connection_;
  const Layout& layout_;
  const Reader reader_;
};

}  // namespace foxtail::security::ldap
