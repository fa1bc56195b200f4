#include "base/yaml/document.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "base/text.h"

namespace foxtail {
namespace {

using YAML::anchor_t;
using YAML::Mark;

// A comment to put after the text. It reaches a value only through a quote that is still open.
constexpr std::string_view kEnding = "#\x01";

std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

bool HasContent(std::string_view line) {
  return !Trim(line).empty() && !Trim(line).starts_with('#');
}

Mark MarkAt(std::size_t line) {
  Mark mark;
  mark.line = static_cast<int>(line);
  return mark;
}

// YAML takes neither for indentation, and what it makes of them instead is hard to see.
void CheckIndentation(const std::vector<std::string_view>& lines) {
  for (std::size_t number = 0; number < lines.size(); ++number) {
    if (lines[number].starts_with('\t') && HasContent(lines[number])) {
      throw YAML::Exception(MarkAt(number), "it is indented with a tab, and YAML needs spaces");
    }
    if (Trim(lines[number]).starts_with("\u00A0")) {
      throw YAML::Exception(MarkAt(number), "it is indented with no-break spaces");
    }
  }
}

// YAML allows tabs on an empty line and before a comment, but yaml-cpp refuses them after a value.
// Every character keeps its position.
std::string WithoutIdleTabs(const std::string& text) {
  std::string result = text;
  for (const std::string_view line : LinesOf(text)) {
    if (!Trim(line).empty() && !line.starts_with('\t')) continue;
    const auto start = result.begin() + (line.data() - text.data());
    const std::size_t blanks = std::min(line.find_first_not_of(" \t"), line.size());
    std::fill_n(start, blanks, ' ');
  }
  return result;
}

// Whether it is `key=value` or `key:value`.
bool LacksSpacedColon(std::string_view line) {
  line = Trim(line);
  const std::size_t sign = line.find_first_of("=:");
  const auto is_of_key = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_';
  };
  return sign != std::string_view::npos && sign > 0 && !line.ends_with(':') &&
         line.find(": ") == std::string_view::npos &&
         std::ranges::all_of(Trim(line.substr(0, sign)), is_of_key);
}

// The parser may stumble at such a line, or only at the next.
std::optional<std::size_t> FindMistypedPair(const std::vector<std::string_view>& lines,
                                            std::size_t stumbled_at) {
  int looked_at = 0;
  for (std::size_t number = stumbled_at + 1; number-- > 0 && looked_at < 2;) {
    if (!HasContent(lines[number])) continue;
    if (LacksSpacedColon(lines[number])) return number;
    ++looked_at;
  }
  return std::nullopt;
}

class Checker final : public YAML::EventHandler {
 public:
  // At a stray comma, the parser finds empty documents without end.
  void OnDocumentStart(const Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "stray punctuation");
    }
  }

  void OnScalar(const Mark& mark, const std::string& tag, anchor_t /*anchor*/,
                const std::string& value) override {
    if (Trim(value).ends_with(kEnding)) throw YAML::Exception(mark, "a quote is never closed");
    if (tag.starts_with('!') && tag.size() > 1) {
      throw YAML::Exception(mark, "a value that starts with ! must be in quotes");
    }
  }

  void OnDocumentEnd() override {}
  void OnNull(const Mark&, anchor_t) override {}
  void OnAlias(const Mark&, anchor_t) override {}
  void OnSequenceStart(const Mark&, const std::string&, anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int document_start_ = -1;
};

void CheckSyntax(const std::string& text) {
  std::istringstream input(fmt::format("{}\n{}\n", text, kEnding));
  try {
    YAML::Parser parser(input);
    Checker checker;
    while (parser.HandleNextDocument(checker)) {
    }
  } catch (const YAML::ParserException& error) {
    const std::vector<std::string_view> lines = LinesOf(text);
    const std::size_t line = std::min<std::size_t>(std::max(error.mark.line, 0), lines.size() - 1);
    if (const auto mistyped = FindMistypedPair(lines, line)) {
      throw YAML::Exception(MarkAt(*mistyped), kExpectedPair);
    }
    throw YAML::Exception(MarkAt(line),
                          fmt::format("it is not YAML ({}). Check the indentation up to "
                                      "here, and put values with punctuation in 'quotes'",
                                      Printable(error.msg)));
  }
}

}  // namespace

YAML::Node LoadOnlyDocument(const std::string& typed) {
  if (typed.empty()) return {};
  CheckIndentation(LinesOf(typed));
  const std::string text = WithoutIdleTabs(typed);
  CheckSyntax(text);
  std::vector<YAML::Node> documents;
  for (const YAML::Node& document : YAML::LoadAll(text)) {
    if (!document.IsNull()) documents.push_back(document);
  }
  if (documents.size() > 1) {
    throw YAML::Exception(documents[1].Mark(),
                          "a second document begins, after --- or with less indentation");
  }
  return documents.empty() ? YAML::Node() : documents.front();
}

}  // namespace foxtail
