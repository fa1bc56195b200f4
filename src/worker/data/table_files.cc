#include "worker/data/table_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "worker/data/file_error.h"
#include "worker/data/limits.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

// The kind of table that keeps its log in an entry of this name. Its data files include deleted
// and uncommitted rows, so reading them all would give wrong answers.
std::optional<std::string_view> ManagedTableKind(const fs::path& folder, std::string_view name) {
  if (name == "_delta_log") return "a Delta Lake table";
  if (name == ".hoodie") return "a Hudi table";
  const bool iceberg = name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz");
  if (iceberg && folder.filename() == "metadata") return "an Iceberg table";
  return std::nullopt;
}

class Walk {
 public:
  Walk(const fs::path& root, std::size_t files_wanted, const std::function<void()>& check_cancelled)
      : root_(root), files_wanted_(files_wanted), check_cancelled_(check_cancelled) {}

  TableFiles Run(const fs::path& path) && {
    table_.path = path;
    Visit(path, 0);
    std::ranges::sort(table_.files, {}, &DataFile::path);
    return std::move(table_);
  }

 private:
  void Visit(const fs::path& path, int depth) {
    const std::string name = path.filename();
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) {
      if (errno == ENOENT) return;  // Removed since it was listed.
      throw FileSystemError(path.native());
    }
    const auto parsed = ParseDataFileName(name);
    if (S_ISLNK(status.st_mode)) FollowLink(path, status);
    if (S_ISDIR(status.st_mode)) {
      VisitFolder(path, depth);
    } else if (parsed) {
      AddFile(path, *parsed, status);
    } else if (table_.stray_file.empty() && status.st_size > 0) {
      table_.stray_file = path;
    }
  }

  void FollowLink(const fs::path& link, struct stat& status) const {
    std::error_code error;
    const fs::path target = fs::canonical(link, error);
    if (error) throw FileError(link.native(), "it is a broken link: " + error.message());
    if (!IsWithin(target, root_)) {
      throw FileError(link.native(),
                      "it is a link that leads outside the data folder. Move or mount its target "
                      "there",
                      ErrorKind::kDenied);
    }
    if (::stat(target.c_str(), &status) != 0) throw FileSystemError(link.native());
  }

  void VisitFolder(const fs::path& folder, int depth) {
    if (depth > kMaxTableDepth) {
      throw FileError(
          table_.path,
          fmt::format("its folders are more than {} deep, or links form a loop", kMaxTableDepth),
          ErrorKind::kLimitExceeded);
    }
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      CountEntry();
      const std::string name = entry->path().filename();
      if (const auto kind = ManagedTableKind(folder, name)) {
        throw FileError(table_.path,
                        fmt::format("it holds {}, whose files also contain deleted rows. Export "
                                    "the table as plain Parquet files",
                                    *kind),
                        ErrorKind::kUnsupported);
      }
      if (!IsIgnoredName(name)) Visit(entry->path(), depth + 1);
      if (table_.files.size() >= files_wanted_) return;
    }
    if (error && error != std::errc::no_such_file_or_directory) {
      throw FileError(folder.native(), error.message(), ErrorKind::kSystem);
    }
  }

  void CountEntry() {
    if (++entries_ % 1024 == 0) check_cancelled_();
    if (entries_ > kMaxTableEntries || table_.files.size() > kMaxTableFiles) {
      throw FileError(table_.path,
                      fmt::format("it holds more than {} data files, or {} entries in all",
                                  kMaxTableFiles, kMaxTableEntries),
                      ErrorKind::kLimitExceeded);
    }
  }

  void AddFile(const fs::path& path, const DataFileName& name, const struct stat& status) {
    if (!S_ISREG(status.st_mode)) {
      throw FileError(path.native(), "it is a pipe, socket or device, not a regular file");
    }
    if (!name.unreadable_compression.empty()) {
      throw FileError(path.native(),
                      fmt::format("{} compression is not supported. Unpack it, or use gzip",
                                  name.unreadable_compression),
                      ErrorKind::kUnsupported);
    }
    table_.format = name.format;
    table_.files.push_back({path, FileStamp::Of(status)});
  }

  const fs::path& root_;
  const std::size_t files_wanted_;
  const std::function<void()>& check_cancelled_;
  TableFiles table_;
  std::size_t entries_ = 0;
};

// Comes after the walk, since a Delta or Iceberg folder mixes formats too and has a better message.
void RequireOneFormat(const TableFiles& table) {
  const auto format = [](const DataFile& file) { return ParseDataFileName(file.path)->format; };
  const auto odd = std::ranges::adjacent_find(table.files, std::not_equal_to(), format);
  if (odd == table.files.end()) return;
  const auto name = [&](const DataFile& file) {
    return Printable(std::string_view(file.path).substr(table.path.size() + 1));
  };
  throw FileError(table.path, fmt::format("it mixes formats, as in {} and {}. Give each format a "
                                          "folder of its own",
                                          name(odd[0]), name(odd[1])));
}

}  // namespace

bool IsTable(const fs::path& root, const fs::path& path) {
  try {
    return !Walk(root, 1, [] {}).Run(path).files.empty();
  } catch (const Error&) {
    return true;  // Listed, so that a query can say what is wrong with it.
  }
}

TableFiles FindTableFiles(const fs::path& root, const fs::path& path,
                          const std::function<void()>& check_cancelled) {
  TableFiles table = Walk(root, SIZE_MAX, check_cancelled).Run(path);
  RequireOneFormat(table);
  return table;
}

}  // namespace foxtail::worker
