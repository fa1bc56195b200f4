#include "base/utf8.h"

#include <gtest/gtest.h>

namespace foxtail {
namespace {

TEST(Utf8, EveryCharacterReadsBack) {
  for (char32_t code = 0; code <= 0x10FFFF; ++code) {
    if (!IsUnicodeScalar(code)) continue;
    std::string text;
    AppendUtf8(code, text);
    const auto character = DecodeUtf8(text);
    ASSERT_TRUE(character && character->code == code && character->length == text.size())
        << static_cast<unsigned>(code);
  }
}

TEST(Utf8, FindsTheFirstInvalidByte) {
  EXPECT_EQ(FindInvalidUtf8("aé数😀"), std::nullopt);
  // A stray tail, Latin-1, a cut character, an overlong form, a surrogate, and beyond Unicode.
  for (const std::string bad :
       {"\x80", "\xE9x", "\xE6\x95", "\xC0\xA7", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_EQ(FindInvalidUtf8("é" + bad), 2U) << testing::PrintToString(bad);
  }
}

}  // namespace
}  // namespace foxtail
