#include "worker/data/json_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/json/basic_parser_impl.hpp>
#include <utility>

#include "worker/data/limits.h"
#include "worker/data/text_reader.h"

namespace foxtail::worker {
namespace {

using boost::system::error_code;
using Text = boost::json::string_view;

constexpr std::size_t kDuckDbRecordBytes = 16U << 20;

// Takes the events of Boost.JSON's parser, which fixes the names of the members.
// NOLINTBEGIN(readability-identifier-naming)
class ShapeBuilder {
 public:
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = kMaxJsonRecordBytes;
  static constexpr std::size_t max_string_size = kMaxJsonRecordBytes;

  explicit ShapeBuilder(JsonShape* records) : records_(records) {}

  bool on_document_begin(error_code&) { return true; }
  bool on_document_end(error_code&) { return true; }
  bool on_comment_part(Text, error_code&) { return true; }
  bool on_comment(Text, error_code&) { return true; }

  bool on_array_begin(error_code& error) {
    if (open_.empty() && !is_array && record_count == 0) return is_array = in_array_ = true;
    if (open_.empty()) return NotARecord(error);
    JsonShape* shape = Next();
    open_.push_back({nullptr, shape != nullptr ? &shape->AddArray() : nullptr});
    return true;
  }

  bool on_array_end(std::size_t, error_code&) {
    if (open_.empty()) {
      in_array_ = false;
    } else {
      open_.pop_back();
    }
    return true;
  }

  bool on_object_begin(error_code& error) {
    if (open_.empty() && is_array && !in_array_) return NotARecord(error);
    JsonShape* shape = open_.empty() ? records_ : Next();
    if (shape != nullptr) shape->AddObject();
    open_.push_back({shape, nullptr});
    return true;
  }

  bool on_object_end(std::size_t, error_code&) {
    open_.pop_back();
    if (open_.empty()) ++record_count;
    return true;
  }

  bool on_key(Text part, std::size_t, error_code&) {
    Open& open = open_.back();
    const std::string_view key = Whole(part);
    open.next = nullptr;
    if (open.object != nullptr) {
      const std::size_t known = open.object->fields().size();
      std::size_t limit = open_.size() == 1 ? kMaxColumns : JsonShape::kMaxStructFields;
      if (keys_ >= kMaxJsonKeys && open_.size() > 1) limit = 0;
      open.next = open.object->AddField(key, limit);
      keys_ += open.object->fields().size() - known;
    }
    parts_.clear();
    return true;
  }

  bool on_key_part(Text part, std::size_t, error_code&) { return Keep(part); }
  bool on_string_part(Text part, std::size_t, error_code&) { return Keep(part); }
  bool on_number_part(Text part, error_code&) { return Keep(part); }

  bool on_string(Text part, std::size_t, error_code& error) {
    return Scalar(error, [&](JsonShape& shape) { shape.AddString(Whole(part)); });
  }
  bool on_int64(std::int64_t, Text part, error_code& error) { return Number(part, error); }
  bool on_uint64(std::uint64_t, Text part, error_code& error) { return Number(part, error); }
  bool on_double(double, Text part, error_code& error) { return Number(part, error); }
  bool on_bool(bool, error_code& error) {
    return Scalar(error, [](JsonShape& shape) { shape.AddBoolean(); });
  }
  bool on_null(error_code& error) {
    return Scalar(error, [](JsonShape&) {});
  }

  bool is_array = false;
  std::int64_t record_count = 0;

 private:
  // An object or array whose end is still to come. Shapes are null within what stays JSON.
  struct Open {
    JsonShape* object;
    JsonShape* next;
  };

  [[nodiscard]] JsonShape* Next() const { return open_.back().next; }

  bool Keep(std::string_view part) {
    parts_ += part;
    return true;
  }

  std::string_view Whole(std::string_view last) { return parts_.empty() ? last : parts_ += last; }

  bool Number(Text part, error_code& error) {
    return Scalar(error, [&](JsonShape& shape) { shape.AddNumber(Whole(part)); });
  }

  template <typename Add>
  bool Scalar(error_code& error, Add add) {
    if (open_.empty()) return NotARecord(error);
    if (JsonShape* shape = Next()) add(*shape);
    parts_.clear();
    return true;
  }

  static bool NotARecord(error_code& error) {
    error = boost::json::error::not_object;
    return false;
  }

  JsonShape* records_;
  std::vector<Open> open_;
  bool in_array_ = false;
  std::string parts_;
  std::size_t keys_ = 0;
};
// NOLINTEND(readability-identifier-naming)

boost::json::parse_options ParseOptions() {
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  options.allow_infinity_and_nan = true;  // Python writes them, and DuckDB reads them.
  return options;
}

// Feeds the parser a line at a time, to know where it is and how the records lie.
class Scanner {
 public:
  Scanner(const std::string& path, JsonShape& records)
      : path_(path), parser_(ParseOptions(), &records) {}

  void Feed(std::string_view text) {
    while (!text.empty()) {
      const std::string_view piece = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      text.remove_prefix(piece.size());
      FeedPiece(piece);
      if (!piece.ends_with('\n')) continue;
      one_per_line_ &= !in_document_ && documents_on_line_ <= 1;
      documents_on_line_ = 0;
      ++line_;
    }
  }

  void Finish() {
    one_per_line_ &= documents_on_line_ <= 1;
    if (!in_document_) return;
    error_code error;
    parser_.write_some(false, nullptr, 0, error);
    if (error == boost::json::error::not_object) Fail(error, "");
    throw FileError(path_, fmt::format("it ends within the JSON value that starts on line {}. "
                                       "Copy the file again, or complete it",
                                       document_line_));
  }

  [[nodiscard]] std::string Options() const {
    const char* layout = one_per_line_ ? "newline_delimited" : "unstructured";
    std::string options =
        fmt::format("format = '{}'", parser_.handler().is_array ? "array" : layout);
    if (longest_ > kDuckDbRecordBytes) {
      options += fmt::format(", maximum_object_size = {}", std::bit_ceil(longest_));
    }
    return options;
  }

 private:
  void FeedPiece(std::string_view piece) {
    const std::int64_t records = parser_.handler().record_count;
    record_bytes_ += piece.size();
    longest_ = std::max(longest_, record_bytes_);
    if (record_bytes_ > kMaxJsonRecordBytes) {
      throw FileError(path_,
                      fmt::format("the record on line {} is longer than {} MiB. Write an array of "
                                  "objects, or one object a line",
                                  line_, kMaxJsonRecordBytes >> 20),
                      ErrorKind::kLimitExceeded);
    }
    Parse(piece);
    // The next record may have begun anywhere in this piece.
    if (parser_.handler().record_count != records) record_bytes_ = piece.size();
  }

  void Parse(std::string_view piece) {
    for (std::string_view rest = piece; !rest.empty();) {
      if (!in_document_) {
        if (rest.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
        parser_.reset();
        document_line_ = line_;
        ++documents_on_line_;
      }
      error_code error;
      rest.remove_prefix(parser_.write_some(true, rest.data(), rest.size(), error));
      if (error) Fail(error, Around(piece, piece.size() - rest.size()));
      in_document_ = !parser_.done();
    }
  }

  static std::string_view Around(std::string_view piece, std::size_t at) {
    piece.remove_prefix(at > 40 ? at - 40 : 0);
    while (!piece.empty() && (piece.front() & 0xC0) == 0x80) piece.remove_prefix(1);
    return Trim(piece);
  }

  [[noreturn]] void Fail(const error_code& error, std::string_view text) const {
    std::string cause = fmt::format("is not valid JSON ({})", error.message());
    std::string fix = "Correct it; JSON has no comments, single quotes or trailing commas";
    if (error == boost::json::error::not_object) {
      cause = "holds a value that is not a record";
      fix = "Write one array of objects, or one object a line";
    } else if (error == boost::json::error::too_deep) {
      cause = fmt::format("is nested more than {} deep", kMaxJsonDepth);
      fix = "Flatten it";
    } else if (document_line_ + 1 == line_ && text.starts_with('{') &&
               !parser_.handler().is_array) {
      fix = fmt::format("The record on line {} may be incomplete", document_line_);
    }
    throw FileError(path_,
                    fmt::format("line {} {}: {}. {}", line_, cause, Printable(text, 80), fix));
  }

  const std::string& path_;
  boost::json::basic_parser<ShapeBuilder> parser_;
  bool in_document_ = false;
  bool one_per_line_ = true;
  std::int64_t documents_on_line_ = 0;
  std::int64_t line_ = 1;
  std::int64_t document_line_ = 1;
  std::size_t record_bytes_ = 0;
  std::size_t longest_ = 0;
};

CachedCopy WriteUtf8Copy(const TextFile& file, CacheFolder& cache) {
  CopyWriter writer(cache, file.path, "copy.json");
  TextReader reader(file);
  for (std::string text; reader.AppendTo(text); text.clear()) writer.Write(text);
  return writer.Finish();
}

JsonFile Inspect(const TextFile& file, CacheFolder& cache) {
  JsonFile result;
  Scanner scanner(file.path, result.records);
  TextReader reader(file);
  for (std::string text; reader.AppendTo(text); text.clear()) scanner.Feed(text);
  scanner.Finish();

  const bool plain = reader.is_utf8() && !reader.has_mark();
  if (!plain) result.copy = WriteUtf8Copy(file, cache);
  result.options = fmt::format("{}, compression = '{}'", scanner.Options(),
                               plain && reader.gzipped() ? "gzip" : "uncompressed");
  return result;
}

}  // namespace

JsonFile InspectJsonFile(const std::string& path, CacheFolder& cache,
                         const CheckCancelled& check_cancelled) {
  return ReadAsText(path, check_cancelled,
                    [&](const TextFile& file) { return Inspect(file, cache); });
}

}  // namespace foxtail::worker
