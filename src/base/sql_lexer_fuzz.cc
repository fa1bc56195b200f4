#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/sql_lexer.h"

namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

void RequireReadsBack(const std::string& quoted, std::string_view value) {
  const foxtail::Token token = *foxtail::SqlLexer(quoted).Next();
  Require(token.closed && token.text == quoted && token.Value() == value);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);

  std::string joined;
  foxtail::SqlLexer lexer(input);
  while (const auto token = lexer.Next()) {
    Require(!token->text.empty() && token->Value().size() <= token->text.size());
    Require(token->closed || lexer.rest().empty());
    joined += token->text;
  }
  Require(joined == input);

  RequireReadsBack(foxtail::QuoteHiveString(input), input);
  RequireReadsBack(foxtail::QuoteHiveName(input), input);
  return 0;
}
