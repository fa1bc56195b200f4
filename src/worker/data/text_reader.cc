#include "worker/data/text_reader.h"

#include <algorithm>
#include <cstring>

#include "base/utf8.h"

namespace foxtail::worker {
namespace {

using std::string_view_literals::operator""sv;

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

constexpr ByteOrderMark kMarks[] = {
    {"\xEF\xBB\xBF", "UTF-8"}, {"\xFF\xFE\0\0"sv, "UTF-32LE"}, {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},  {"\xFE\xFF", "UTF-16BE"},
};
constexpr const char* kWindows1252 = "WINDOWS-1252";

bool IsAscii(char c) { return (c & 0x80) == 0; }

std::size_t AsciiPrefix(std::string_view text) {
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
    std::memcpy(&word, &text[size], sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (size < text.size() && IsAscii(text[size])) ++size;
  return size;
}

std::int64_t Count(std::string_view text, char c) {
  std::int64_t count = 0;
  for (auto at = text.find(c); at != std::string_view::npos; at = text.find(c, at + 1)) ++count;
  return count;
}

// The UTF-8 of an accented letter, a dash, a curly quote or the euro sign.
bool IsCommonUtf8(std::string_view run) {
  return (run[0] == '\xC2' || run[0] == '\xC3' || run[0] == '\xE2') && !FindInvalidUtf8(run);
}

// Western words hold a few accented letters among plain ones. Other scripts have no plain ones.
bool IsOtherScript(std::string_view run) {
  const auto punctuation = [](unsigned char c) { return c >= 0x91 && c <= 0x97; };
  return run.size() - std::ranges::count_if(run, punctuation) >= 4 &&
         run.find_first_not_of(run[0]) != std::string_view::npos;
}

}  // namespace

TextReader::TextReader(const TextFile& file)
    : path_(file.path), bytes_(file.path, file.check_cancelled) {
  const char* encoding = file.windows_1252 ? kWindows1252 : "UTF-8";
  bytes_.AppendTo(pending_);
  const auto* mark = std::ranges::find_if(
      kMarks, [&](const ByteOrderMark& known) { return pending_.starts_with(known.bytes); });
  if (mark != std::end(kMarks)) {
    has_mark_ = true;
    encoding = mark->encoding;
    pending_.erase(0, mark->bytes.size());
  }
  encoding_ = encoding;
  if (!is_utf8()) transcoder_.emplace(encoding);
}

bool TextReader::AppendTo(std::string& text) {
  if (at_end_) return false;
  at_end_ = !bytes_.AppendTo(pending_);
  const std::size_t old_size = text.size();
  std::string_view input = pending_;
  const Fault fault = Decode(input, text);
  pending_.erase(0, pending_.size() - input.size());

  const std::string_view added = std::string_view(text).substr(old_size);
  const std::string_view sound = added.substr(0, added.find('\0'));
  const std::int64_t lines = Count(sound, '\n');
  line_ += lines > 0 ? lines : Count(sound, '\r');
  if (sound.size() < added.size()) {
    throw FileError(path_, fmt::format("line {} holds a NUL byte, so this is a binary file, padded "
                                       "text, or UTF-16 without a byte order mark. Save it as "
                                       "UTF-8 text without NULs",
                                       line_));
  }
  if (fault != Fault::kNone) Fail(fault);
  return true;
}

TextReader::Fault TextReader::Decode(std::string_view& input, std::string& text) {
  if (has_mark_ && !is_utf8()) return DecodeRun(input, input.size(), text);
  while (true) {
    const std::size_t ascii = AsciiPrefix(input);
    text += input.substr(0, ascii);
    input.remove_prefix(ascii);
    if (input.empty()) return Fault::kNone;

    const std::string_view run(input.begin(), std::ranges::find_if(input, IsAscii));
    const bool last = run.size() == input.size();
    if (!is_utf8() && IsCommonUtf8(run)) return Fault::kMixed;
    if (!is_utf8() && IsOtherScript(run)) return Fault::kOtherCodePage;
    const Fault fault = DecodeRun(input, run.size(), text);
    if (fault != Fault::kNone || last) return fault;
    beyond_ascii_ = true;
  }
}

TextReader::Fault TextReader::DecodeRun(std::string_view& input, std::size_t size,
                                        std::string& text) {
  const bool may_continue = size == input.size() && !at_end_;
  std::string_view rest = input.substr(0, size);
  if (is_utf8()) {
    const std::size_t valid = FindInvalidUtf8(rest).value_or(size);
    text += rest.substr(0, valid);
    rest.remove_prefix(valid);
  } else {
    transcoder_->Convert(rest, text);
  }
  input.remove_prefix(size - rest.size());
  // What is left may be the start of a character that the next piece completes.
  return rest.empty() || (may_continue && rest.size() < 4) ? Fault::kNone : Fault::kInvalid;
}

void TextReader::Fail(Fault fault) const {
  std::string cause = "is neither UTF-8 nor Windows-1252";
  if (has_mark_) {
    cause = fmt::format("is not {}, which the file's byte order mark announces", encoding_);
  } else if (is_utf8()) {
    if (!beyond_ascii_) throw NotUtf8(line_);
    cause = "is not UTF-8, though earlier lines are";
  } else if (fault == Fault::kMixed) {
    cause = "is UTF-8, though earlier lines are not";
  }
  throw FileError(path_, fmt::format("line {} {} (byte 0x{:02X}). Save the file in the UTF-8 "
                                     "encoding",
                                     line_, cause, static_cast<unsigned char>(pending_.front())));
}

}  // namespace foxtail::worker
