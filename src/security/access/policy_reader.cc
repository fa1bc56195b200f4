#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/script.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/yaml/document.h"
#include "security/access/expression.h"
#include "security/access/policy.h"

// A rule that is misread may deny nothing, so whatever is in doubt is an error.
namespace foxtail::security::access {
namespace {

using Names = std::vector<std::string>;
using Kind = Rule::Kind;

// YAML's aliases let a small file say much.
constexpr std::size_t kMaxExpandedBytes = 4 * kMaxPolicyBytes;

const Names kTopKeys = {"version", "exempt", "rules"};
const Names kActionKeys = {"allow", "deny", "filter", "mask", "mask_with"};
const Names kRuleKeys = {"allow",     "deny",   "filter",   "mask",         "mask_with",
                         "users",     "groups", "everyone", "except_users", "except_groups",
                         "databases", "tables", "columns",  "paths"};

struct Text {
  int line = 0;
  std::string value;
  bool quoted = false;
};

struct Member {
  int line = 0;
  YAML::Node value;
};

using Members = std::map<std::string, Member>;

int LineOf(const YAML::Node& node) { return node.Mark().line + 1; }

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool IsDistinguishedName(std::string_view name) {
  return StartsWithIgnoreCase(name, "cn=") || StartsWithIgnoreCase(name, "uid=");
}

// As `ann@EXAMPLE.COM` has, but not an e-mail address.
bool HasRealm(std::string_view name) {
  const std::size_t at = name.find('@');
  const std::string_view realm = at == std::string_view::npos ? "" : name.substr(at);
  return realm == ToUpper(realm) && realm != ToLower(realm);
}

class Reader {
 public:
  explicit Reader(Script file) : file_(std::move(file)) {}

  Policy Read() {
    const Members top = MembersOf(Document(), kTopKeys, "the file");
    if (!top.contains("version")) Fail(0, "`version: 1` is missing");
    if (const Text version = TextOf(top.at("version"), "version"); version.value != "1") {
      Fail(version.line, "this Foxtail reads only `version: 1`");
    }
    if (!top.contains("rules")) Fail(0, "`rules:` is missing");
    const Member& rules = top.at("rules");
    if (!rules.value.IsSequence()) {
      Fail(rules.line, "rules must be a list, each starting with a dash. For none, write []");
    }
    Policy policy;
    policy.exempt = People(top, "exempt");
    for (const YAML::Node& rule : rules.value) {
      if (rule.IsNull()) Fail(rules.line, "one of the rules is empty");
      policy.rules.push_back(ReadRule(LineOf(rule), MembersOf(rule, kRuleKeys, "a rule")));
    }
    return policy;
  }

 private:
  [[noreturn]] void Fail(int line, std::string_view why) const {
    throw Error(ErrorKind::kInvalidInput,
                line > 0 ? fmt::format("{}, line {}: {}", file_.name, line, why)
                         : fmt::format("{}: {}", file_.name, why));
  }

  [[nodiscard]] YAML::Node Document() const {
    try {
      const YAML::Node document = LoadOnlyDocument(file_.text);
      if (document.IsNull()) Fail(0, "it is empty");
      return document;
    } catch (const YAML::Exception& error) {
      Fail(error.mark.line + 1, error.msg);
    }
  }

  Members MembersOf(const YAML::Node& node, const Names& known, std::string_view what) {
    if (!node.IsMap()) Fail(LineOf(node), fmt::format("{} must have `key: value` lines", what));
    Members members;
    for (const auto& pair : node) {
      const Text key = TextOf({LineOf(pair.first), pair.first}, "a key");
      if (std::ranges::find(known, key.value) == known.end()) {
        const auto meant = Nearest(key.value, known, 2);
        Fail(key.line, fmt::format("{} is not a key of {}. {}", Printable(key.value), what,
                                   meant ? fmt::format("Did you mean {}?", *meant)
                                         : fmt::format("Those are {}", fmt::join(known, ", "))));
      }
      const auto [entry, is_new] = members.emplace(key.value, Member{key.line, pair.second});
      if (!is_new) {
        Fail(key.line, fmt::format("{} is given in line {} too", key.value, entry->second.line));
      }
    }
    return members;
  }

  Text TextOf(const Member& member, std::string_view what) {
    const auto& [line, node] = member;
    if (node.IsNull()) Fail(line, fmt::format("{} is empty or null", what));
    if (!node.IsScalar()) Fail(line, fmt::format("{} must be one value; put it in quotes", what));
    Text text{line, std::string(Trim(node.Scalar())), node.Tag() != "?"};
    if (text.value.empty()) Fail(line, fmt::format("{} is empty", what));
    if (FindInvalidUtf8(text.value)) Fail(line, fmt::format("{} has a faulty escape", what));
    expanded_bytes_ += text.value.size();
    if (expanded_bytes_ > kMaxExpandedBytes) Fail(line, "with its aliases, the file is over 4 MiB");
    return text;
  }

  // Empty only if the key is absent.
  std::vector<Text> Items(const Members& members, const std::string& key) {
    const auto found = members.find(key);
    if (found == members.end()) return {};
    const auto& [line, value] = found->second;
    std::vector<Text> items;
    if (!value.IsSequence()) {
      items.push_back(TextOf(found->second, key));
    } else {
      for (const YAML::Node& item : value) {
        items.push_back(TextOf({item.IsNull() ? line : LineOf(item), item}, "an item of " + key));
      }
    }
    if (items.empty() && key != "exempt") Fail(line, key + " is an empty list");
    for (const Text& item : items) {
      for (const char* mark : {",", ";", " - ", "\u00A0", "\u2018", "\u201C"}) {
        if (item.quoted || !Holds(item.value, mark)) continue;
        Fail(item.line, fmt::format("{} is read as one name. Write a list as [a, b], and a name "
                                    "with odd characters in straight quotes",
                                    Printable(item.value)));
      }
    }
    return items;
  }

  Names People(const Members& members, const std::string& key) {
    Names names;
    for (Text& name : Items(members, key)) {
      if (Holds(name.value, "*") || Holds(name.value, kUserVariable)) {
        Fail(name.line, key + " takes plain names. A rule for all has `everyone: true`");
      }
      if (IsDistinguishedName(name.value) || (!name.quoted && HasRealm(name.value))) {
        Fail(name.line, key +
                            " takes short names, without a DN or a Kerberos realm. Put a name "
                            "in quotes if users keep its realm once they have signed in");
      }
      names.push_back(std::move(name.value));
    }
    return names;
  }

  void CheckVariable(const Text& text) const {
    const std::string lower = ToLower(text.value);
    if (Holds(lower, "{user}") || (Holds(lower, "$user") && !Holds(text.value, kUserVariable))) {
      Fail(text.line, "for the user's name, write $user");
    }
  }

  Names Patterns(const Members& members, const std::string& key) {
    Names patterns;
    for (Text& text : Items(members, key)) {
      CheckVariable(text);
      if (StartsWithIgnoreCase(text.value, "spark_catalog.")) {
        Fail(text.line, "leave out spark_catalog, which is the default");
      }
      if (Holds(text.value, "`")) Fail(text.line, "write names without backticks");
      if (!text.quoted && text.value.find_first_of(".%? ") != std::string::npos) {
        Fail(text.line, fmt::format("databases, tables and columns have a key each, and the only "
                                    "wildcard is *. Only put {} in quotes if it is one name",
                                    Printable(text.value)));
      }
      patterns.push_back(std::move(text.value));
    }
    return patterns;
  }

  // A rule that matches nothing protects nothing, and would go unnoticed.
  void CheckUnqualified(int line, const Names& names, const Names& parents) const {
    for (const std::string& name : names) {
      for (const std::string& parent : parents) {
        if (!StartsWithIgnoreCase(name, parent + ".")) continue;
        Fail(line, fmt::format("write {} without {}, which has its own key", Printable(name),
                               Printable(parent)));
      }
    }
  }

  Names Paths(const Members& members) {
    Names paths;
    for (const Text& text : Items(members, "paths")) {
      CheckVariable(text);
      std::string path = text.value;
      if (path.starts_with("file:///")) path.erase(0, std::string_view("file://").size());
      if (path.starts_with("file:/")) path.erase(0, std::string_view("file:").size());
      while (path.size() > 1 && path.ends_with('/')) path.pop_back();
      const std::size_t scheme = path.starts_with('/') ? std::string::npos : path.find("://");
      const std::string rest = path.substr(scheme == std::string::npos ? 0 : scheme + 3) + '/';
      if (!path.starts_with('/') && (scheme == std::string::npos || path.find('$') < scheme)) {
        Fail(text.line, Printable(text.value) + " is neither an absolute path nor a URL");
      }
      if (Holds(path, "*") || Holds(rest, "/../") || Holds(rest, "/./") ||
          (path != "/" && Holds(rest, "//"))) {
        Fail(text.line, "a path covers all that is below it, and cannot have *, ., .. or //");
      }
      paths.push_back(std::move(path));
    }
    return paths;
  }

  Audience ReadAudience(int line, const Members& members) {
    Audience audience{false, People(members, "users"), People(members, "groups"),
                      People(members, "except_users"), People(members, "except_groups")};
    if (members.contains("everyone")) {
      const Text text = TextOf(members.at("everyone"), "everyone");
      if (!EqualsIgnoreCase(text.value, "true")) Fail(text.line, "everyone can only be true");
      audience.everyone = true;
    }
    if (audience.everyone == (!audience.users.empty() || !audience.groups.empty())) {
      Fail(line, "a rule needs either users or groups, or else `everyone: true`");
    }
    return audience;
  }

  std::vector<Privilege> Privileges(const Members& members, const std::string& key) {
    const bool on_paths = members.contains("paths");
    std::vector<Privilege> privileges;
    for (const Text& text : Items(members, key)) {
      const std::string name = ToLower(text.value);
      const std::optional<Privilege> privilege = PrivilegeNamed(name);
      if (name == "all") {
        privileges = {Privilege::kSelect, Privilege::kInsert, Privilege::kCreate, Privilege::kDrop};
      } else if (!privilege) {
        Fail(text.line, Printable(name) + " is none of select, insert, create, drop and all");
      } else if (on_paths && privilege != Privilege::kSelect && privilege != Privilege::kInsert) {
        Fail(text.line, "on paths there are only select and insert");
      } else {
        privileges.push_back(*privilege);
      }
    }
    return privileges;
  }

  void ReadAction(const Members& members, const std::string& key, Rule& rule) {
    if (key == "allow" || key == "deny") {
      rule.kind = key == "allow" ? Kind::kAllow : Kind::kDeny;
      rule.privileges = Privileges(members, key);
      return;
    }
    rule.kind = key == "filter" ? Kind::kFilter : Kind::kMask;
    const Member& member = members.at(key);
    if (key == "mask") {
      const auto mask = MaskNamed(member.value.IsScalar() ? ToLower(member.value.Scalar()) : "");
      if (!mask || mask == MaskKind::kExpression) {
        Fail(member.line, "mask is one of nullify, redact, hash and last4. For SQL, use mask_with");
      }
      rule.mask = *mask;
      return;
    }
    rule.expression = TextOf(member, key).value;
    try {
      CheckExpression(rule.expression);
    } catch (const Error& error) {
      Fail(member.line, fmt::format("{} is no good: {}", key, error.what()));
    }
  }

  void CheckTarget(int line, const Rule& rule) const {
    const auto& [databases, tables, columns, paths] = rule.target;
    if (databases.empty() == paths.empty()) Fail(line, "a rule needs either databases or paths");
    if (!tables.empty() && databases.empty()) Fail(line, "tables needs databases");
    if (!columns.empty() && tables.empty()) Fail(line, "columns needs tables, which may be '*'");
    if (rule.kind == Kind::kFilter && (tables.empty() || !columns.empty())) {
      Fail(line, "a filter needs tables, and takes no columns");
    }
    if (rule.kind == Kind::kMask && columns.empty()) Fail(line, "a mask needs columns");
  }

  Rule ReadRule(int line, const Members& members) {
    Names actions = kActionKeys;
    std::erase_if(actions, [&](const std::string& key) { return !members.contains(key); });
    if (actions.size() != 1) {
      Fail(line, fmt::format("a rule starts with a dash, and has exactly one of {}",
                             fmt::join(kActionKeys, ", ")));
    }
    Rule rule;
    ReadAction(members, actions.front(), rule);
    rule.audience = ReadAudience(line, members);
    rule.target = {Patterns(members, "databases"), Patterns(members, "tables"),
                   Patterns(members, "columns"), Paths(members)};
    CheckTarget(line, rule);
    CheckUnqualified(line, rule.target.tables, rule.target.databases);
    CheckUnqualified(line, rule.target.columns, rule.target.tables);
    return rule;
  }

  const Script file_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Policy Policy::Parse(const std::string& file, std::string bytes) {
  return Reader(Script::Decode(file, std::move(bytes))).Read();
}

}  // namespace foxtail::security::access
