#include "cli/ctl/batch_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <utility>

#include "base/error.h"
#include "base/script.h"
#include "base/text.h"
#include "base/yaml/document.h"

namespace foxtail::cli {
namespace {

const std::vector<std::string> kTopKeys = {"apiVersion", "hostUrl",    "authSchema",
                                           "username",   "spnegoHost", "request"};
const std::vector<std::string> kRequestKeys = {"batchType", "name", "resource",
                                               "className", "args", "configs"};

struct Member {
  int line = 0;
  YAML::Node value;
};

using Members = std::map<std::string, Member>;

int LineOf(const YAML::Node& node) { return node.Mark().line + 1; }

bool IsUnquoted(const YAML::Node& node) { return node.Tag() == "?"; }

// By YAML 1.1, which kyuubi-ctl reads.
std::optional<bool> AsBoolean(const YAML::Node& node) {
  bool value = false;
  const bool is_word = IsUnquoted(node) && node.Scalar().size() > 1;  // Not y or n.
  return is_word && YAML::convert<bool>::decode(node, value) ? std::optional(value) : std::nullopt;
}

// Whether kyuubi-ctl takes it for a number or a boolean, and sends that in another spelling.
bool IsRespelledByKyuubi(const YAML::Node& node) {
  static const std::regex kNumber(
      R"(\+\d+|-?(0[0-7]+|0x[\da-fA-F]+|\d+(_\d+)+|\d+\.\d+0|[1-9]\d*(:[0-5]?\d)+))");
  const std::string& text = node.Scalar();
  if (AsBoolean(node)) return text != "true" && text != "false";
  return IsUnquoted(node) && text.size() < 32 && std::regex_match(text, kNumber);
}

class Reader {
 public:
  explicit Reader(Script file) : file_(std::move(file)) {}

  BatchFile Read() {
    Members top = MembersOf(Document(), "The file");
    if (const std::string version = TakeText(top, "apiVersion");
        !version.empty() && !EqualsIgnoreCase(version, "v1")) {
      Fail(0, "apiVersion must be v1, and is " + Printable(version));
    }
    batch_.host_url = TakeText(top, "hostUrl");
    batch_.auth_schema = TakeText(top, "authSchema");
    batch_.spnego_host = TakeText(top, "spnegoHost");
    batch_.username = TakeText(top, "username");
    const Member request = Take(top, "request");
    if (!request.value.IsNull()) ReadRequest(MembersOf(request.value, "request"));
    // Other keys may be another tool's, or hold anchors.
    for (const auto& [key, member] : top) {
      if (Nearest(key, kTopKeys, 2)) {
        WarnOfUnknown(key, member.line, kTopKeys);
      } else if (Nearest(key, kRequestKeys, 0) || key.find('.') != std::string::npos) {
        Warn(member.line, Printable(key) + " is ignored outside request");
      }
    }
    if (request.value.IsNull()) Lacks("request is missing, or what follows it is not indented");
    if (batch_.type.empty()) Lacks("request has no batchType");
    if (batch_.resource.empty()) Lacks("request has no resource");
    return std::move(batch_);
  }

 private:
  [[nodiscard]] std::string At(int line, std::string_view what) const {
    return line > 0 ? fmt::format("{}, line {}: {}", file_.name, line, what)
                    : fmt::format("{}: {}", file_.name, what);
  }

  [[noreturn]] void Fail(int line, std::string_view why) const {
    throw Error(ErrorKind::kInvalidInput, At(line, why));
  }

  // What was ignored is the likely cause.
  [[noreturn]] void Lacks(std::string what) const {
    for (const std::string& warning : batch_.warnings) what += '\n' + warning;
    Fail(0, what);
  }

  void Warn(int line, std::string_view what) { batch_.warnings.push_back(At(line, what)); }

  void WarnOfUnknown(const std::string& key, int line, const std::vector<std::string>& known) {
    const auto meant = Nearest(key, known, 3);
    Warn(line, fmt::format("{} is ignored{}", Printable(key),
                           meant ? fmt::format(". Did you mean {}?", *meant) : ""));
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

  Members MembersOf(const YAML::Node& node, const std::string& what) {
    constexpr int kMaxMerges = 100;
    Members members;
    if (node.IsNull()) return members;
    if (!node.IsMap()) Fail(LineOf(node), what + " must consist of `key: value` lines");
    std::vector<YAML::Node> merged;
    for (const auto& pair : node) {
      const Member member{LineOf(pair.first), pair.second};
      const std::string key = TextOf({member.line, pair.first}, "A key of " + what);
      // Within braces, key=value or key:value is a key alone.
      if (member.value.IsNull() && key.find_first_of("=: ") != std::string::npos) {
        Fail(member.line, kExpectedPair);
      }
      if (key != "<<") {
        if (const auto earlier = members.extract(key)) {
          Warn(earlier.mapped().line, fmt::format("{} is ignored, since line {} gives it again",
                                                  Printable(key), member.line));
        }
        members.emplace(key, member);
      } else if (member.value.IsSequence()) {
        for (const YAML::Node& source : member.value) merged.push_back(source);
      } else {
        merged.push_back(member.value);
      }
    }
    for (const YAML::Node& source : merged) {
      if (++merges_ > kMaxMerges) Fail(LineOf(node), "there are more than 100 merges with <<");
      members.merge(MembersOf(source, what));
    }
    return members;
  }

  [[nodiscard]] std::string TextOf(const Member& member, const std::string& what) const {
    const auto& [line, node] = member;
    if (node.IsNull()) Fail(line, what + " is empty or null; put it in quotes");
    if (!node.IsScalar()) Fail(line, what + " must be one value; put it in quotes");
    const std::string& text = node.Scalar();
    if (IsUnquoted(node) && (text.starts_with("\u201C") || text.starts_with("\u2018"))) {
      Fail(line, what + " is in typographic quotes; use straight ones");
    }
    return text;
  }

  static Member Take(Members& members, const std::string& key) {
    const auto member = members.extract(key);
    return member ? member.mapped() : Member();
  }

  std::string TakeText(Members& members, const std::string& key) const {
    const Member member = Take(members, key);
    return member.value.IsNull() ? "" : TextOf(member, key);
  }

  // For an argument or a setting, which only the job can judge.
  std::string ValueOf(const Member& member, const std::string& what) {
    std::string text = TextOf(member, what);
    if (IsRespelledByKyuubi(member.value)) {
      Warn(member.line, fmt::format("{} is sent as it is typed, though kyuubi-ctl would respell "
                                    "it. Put it in quotes if that is right",
                                    what));
    }
    return text;
  }

  void ReadArguments(const Member& args) {
    if (!args.value.IsNull() && !args.value.IsSequence()) Fail(args.line, "args must be a list");
    for (const YAML::Node& node : args.value) {
      const std::string what = fmt::format("argument {}", batch_.args.size() + 1);
      const int line = node.IsNull() ? args.line : LineOf(node);
      const std::string& text = batch_.args.emplace_back(ValueOf({line, node}, what));
      if (IsUnquoted(node) && text.find(" - ") != std::string::npos &&
          file_.text.find(text, node.Mark().pos) == std::string::npos) {
        Warn(line, what + " takes in the next line, whose dash is indented further");
      }
    }
  }

  void ReadConfigs(const Member& configs) {
    for (const auto& [key, member] : MembersOf(configs.value, "configs")) {
      if (const auto flag = AsBoolean(member.value)) {
        batch_.configs[key] = *flag ? "true" : "false";
      } else {
        batch_.configs[key] = member.value.IsNull() ? "" : ValueOf(member, Printable(key));
      }
    }
  }

  void ReadRequest(Members request) {
    batch_.type = TakeText(request, "batchType");
    batch_.name = TakeText(request, "name");
    batch_.resource = TakeText(request, "resource");
    batch_.class_name = TakeText(request, "className");
    ReadArguments(Take(request, "args"));
    ReadConfigs(Take(request, "configs"));
    for (const auto& [key, member] : request) WarnOfUnknown(key, member.line, kRequestKeys);
  }

  const Script file_;
  BatchFile batch_;
  int merges_ = 0;
};

}  // namespace

BatchFile BatchFile::Parse(const std::string& file, std::string bytes) {
  return Reader(Script::Decode(file, std::move(bytes))).Read();
}

}  // namespace foxtail::cli
