#include "frontends/rest/console/site.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "frontends/rest/console/embedded_files.h"
#include "frontends/rest/console/settings.h"

namespace foxtail::frontends::rest::console {
namespace {

constexpr std::string_view kRoot = "/ui/";
constexpr std::string_view kHashed = "assets/";  // These names change with their content.
constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;

// Styles may be inline because CodeMirror writes its own. They can load nothing from elsewhere.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; worker-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// Empty for a kind of file that the console does not have.
std::string_view ContentTypeOf(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".md", "text/plain; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".woff2", "font/woff2"}};
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return type;
  }
  return {};
}

bool TakesGzip(const http::Incoming& request) {
  const auto is_gzip = [](const std::string& coding) {
    const std::vector<std::string> parts = SplitList(ToLower(coding), ';');
    if (parts.empty() || parts[0] != "gzip") return false;
    return parts.size() == 1 || parts[1].find_first_of("123456789") != std::string::npos;  // q > 0
  };
  return std::ranges::any_of(SplitList(request.Header("Accept-Encoding"), ','), is_gzip);
}

// `name` is never unescaped, so these are all the ways out of a folder.
bool StaysInFolder(std::string_view name) {
  return !name.starts_with('/') && !name.starts_with('.') &&
         name.find("/.") == std::string_view::npos;
}

void Send(http::Exchange& exchange, const EmbeddedFile& file) {
  http::Headers headers = {
      {"Cache-Control",
       file.name.starts_with(kHashed) ? "public, max-age=31536000, immutable" : "no-cache"},
      {"Content-Security-Policy", kPolicy},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"Vary", "Accept-Encoding"},
      {"X-Frame-Options", "DENY"}};
  const bool compressed = !file.gzipped.empty() && TakesGzip(exchange.request());
  if (compressed) headers["Content-Encoding"] = "gzip";
  exchange.Send(200, ContentTypeOf(file.name), compressed ? file.gzipped : file.content, headers);
}

}  // namespace

Site::Site(const Settings& settings) : folder_(kFolder.Get(settings)) {}

bool Site::Has(std::string_view path) {
  return path == "/" || path == "/ui" || path.starts_with(kRoot);
}

void Site::Serve(http::Exchange& exchange, std::string_view path) const {
  if (!path.starts_with(kRoot)) {
    return exchange.Send(302, "text/plain", "", {{"Location", std::string(kRoot)}});
  }
  const std::string_view name = path.substr(kRoot.size());
  if (TrySend(exchange, name)) return;
  if (name.starts_with(kHashed)) {
    throw Error(ErrorKind::kInvalidHandle, "The console has no file " + Printable(name));
  }
  // Any other path is a page, which the application draws.
  if (TrySend(exchange, "index.html")) return;
  throw Error(ErrorKind::kInvalidHandle,
              folder_.empty() ? "This program was built without the console (FOXTAIL_CONSOLE)"
                              : fmt::format("{} names no folder with index.html", kFolder.key()));
}

bool Site::TrySend(http::Exchange& exchange, std::string_view name) const {
  if (ContentTypeOf(name).empty()) return false;
  if (folder_.empty()) {
    const std::span<const EmbeddedFile> files = EmbeddedFiles();
    const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
    if (file == files.end()) return false;
    Send(exchange, *file);
    return true;
  }
  std::error_code ignored;
  if (!StaysInFolder(name) || !is_regular_file(folder_ / name, ignored)) return false;
  Send(exchange, {name, ReadFile(folder_ / name, kMaxFileBytes)});
  return true;
}

}  // namespace foxtail::frontends::rest::console
