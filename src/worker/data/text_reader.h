#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/byte_reader.h"
#include "worker/data/file_error.h"
#include "worker/data/transcoder.h"

namespace foxtail::worker {

// A text file, and the encoding that it is taken to have if it lacks a byte order mark.
struct TextFile {
  std::string path;
  CheckCancelled check_cancelled;
  bool windows_1252 = false;
};

// Reads a file as valid UTF-8, without a byte order mark or NULs. Throws an Error that names the
// line where that cannot be done. Use it within ReadAsText.
class TextReader {
 public:
  // The file may yet be Windows-1252.
  struct NotUtf8 : std::exception {
    explicit NotUtf8(std::int64_t line) : line(line) {}
    std::int64_t line;
  };

  explicit TextReader(const TextFile& file);

  // Adds the next piece, which may be empty, to `text`. False at the end of the file.
  bool AppendTo(std::string& text);

  [[nodiscard]] bool gzipped() const { return bytes_.gzipped(); }
  [[nodiscard]] bool has_mark() const { return has_mark_; }
  [[nodiscard]] bool is_utf8() const { return encoding_ == "UTF-8"; }

 private:
  enum class Fault : std::uint8_t { kNone, kInvalid, kMixed, kOtherCodePage };

  Fault Decode(std::string_view& input, std::string& text);
  Fault DecodeRun(std::string_view& input, std::size_t size, std::string& text);
  [[noreturn]] void Fail(Fault fault) const;

  std::string path_;
  ByteReader bytes_;
  std::string pending_;
  bool at_end_ = false;
  bool has_mark_ = false;
  bool beyond_ascii_ = false;
  std::string_view encoding_;
  std::optional<Transcoder> transcoder_;
  std::int64_t line_ = 1;
};

// Returns `read(file)`, which has `warnings`. If the file proves not to be UTF-8, calls it again
// for Windows-1252 and adds a warning.
template <typename Read>
auto ReadAsText(const std::string& path, const CheckCancelled& check_cancelled, Read read) {
  try {
    return read(TextFile{path, check_cancelled, false});
  } catch (const TextReader::NotUtf8& fault) {
    auto result = read(TextFile{path, check_cancelled, true});
    result.warnings.push_back(FileWarning(
        path, fmt::format("line {} is not UTF-8, so the file was read as Windows-1252. If letters "
                          "look wrong, save it as UTF-8",
                          fault.line)));
    return result;
  }
}

}  // namespace foxtail::worker
