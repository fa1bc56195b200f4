#include <fmt/ranges.h>

#include <set>

#include "base/files.h"
#include "base/http/multipart.h"
#include "batches/settings.h"
#include "frontends/rest/routes.h"
#include "frontends/rest/views.h"
#include "gateway/settings.h"

namespace foxtail::frontends::rest {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxRequestBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxFiles = 256;
constexpr const char* kRequestPart = "batchRequest";
constexpr const char* kResourcePart = "resourceFile";
constexpr const char* kExtraFiles = "extraResourcesMap";

// The parts of a multipart request. Files wait in a scratch folder, under names of ours, for as
// long as this lives.
class Upload {
 public:
  explicit Upload(Api& api) : api_(api) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;

  ~Upload() {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
    api_.arriving_bytes -= bytes_;
  }

  void Receive(http::Incoming& body) {
    http::MultipartReader parts(body.Header("Content-Type"),
                                [&](std::span<char> buffer) { return body.Read(buffer); });
    while (const auto part = parts.Next()) {
      part->name == kRequestPart ? ReceiveRequest(parts) : ReceiveFile(*part, parts);
    }
    if (!request) BadField(kRequestPart, "this part is required");
  }

  std::optional<std::string> request;
  std::string resource;  // Its name among the files; empty if there is none.
  batches::UploadedFiles files;

 private:
  void ReceiveRequest(http::MultipartReader& parts) {
    if (request) BadField(kRequestPart, "this part is given twice");
    request.emplace();
    for (auto bytes = parts.Read(); !bytes.empty(); bytes = parts.Read()) {
      if (request->append(bytes).size() > kMaxRequestBytes) {
        throw Refusal(413, fmt::format("{}: it is over {} bytes", kRequestPart, kMaxRequestBytes));
      }
    }
  }

  void ReceiveFile(const http::MultipartReader::Part& part, http::MultipartReader& parts) {
    const bool is_resource = part.name == kResourcePart;
    const std::string name = is_resource ? part.file_name.value_or("") : part.name;
    batches::CheckFileName(part.name, name);
    if (part.file_name) batches::CheckFileName(part.name, *part.file_name);
    if (files.contains(name) || (is_resource && !resource.empty())) {
      BadField(part.name, "this file is given twice");
    }
    if (files.size() == kMaxFiles) {
      throw Refusal(413, fmt::format("A batch may have {} uploaded files", kMaxFiles));
    }
    if (is_resource) resource = name;
    if (folder_.empty()) CreatePrivateFolder(folder_ = api_.scratch / Uuid::Random().ToString());
    const fs::path file = folder_ / std::to_string(files.size());
    files[name] = file;

    const auto& own_limit = is_resource ? batches::kMaxResourceSize : batches::kMaxExtraFileSize;
    const std::int64_t max_own = own_limit.Get(api_.settings());
    const std::int64_t max_total = batches::kMaxUploadTotal.Get(api_.settings());
    const auto too_large = [&](int status, std::int64_t limit, const std::string& key) {
      return Refusal(status, fmt::format("{}: it would pass the limit of {} bytes ({})",
                                         Printable(part.name), limit, key));
    };
    const FileDescriptor output = CreateFile(file);
    const std::int64_t before = bytes_;
    for (auto bytes = parts.Read(); !bytes.empty(); bytes = parts.Read()) {
      bytes_ += std::ssize(bytes);
      const std::int64_t arriving = api_.arriving_bytes += std::ssize(bytes);
      if (arriving > max_total) {
        throw too_large(bytes_ > max_total ? 413 : 429, max_total, batches::kMaxUploadTotal.key());
      }
      if (max_own > 0 && bytes_ - before > max_own) throw too_large(413, max_own, own_limit.key());
      WriteAll(output, bytes, file);
    }
  }

  Api& api_;
  fs::path folder_;
  std::int64_t bytes_ = 0;
};

batches::JobRequest ToJobRequest(const Fields& fields, const Upload& upload) {
  batches::JobRequest job{
      .type = Choose("batchType", fields.RequiredText("batchType"), batches::kTypes),
      .resource = fields.Text("resource"),
      .resource_is_uploaded = !upload.resource.empty(),
      .class_name = fields.Text("className"),
      .name = fields.Text("name"),
      .conf = fields.TextMap("conf"),
      .args = fields.Texts("args")};
  if (job.resource_is_uploaded) job.resource = upload.resource;

  std::set<std::string> used = {upload.resource};
  for (const auto& [key, list] : fields.TextMap(kExtraFiles)) {
    for (const std::string& item : SplitList(list, ',')) {
      const std::size_t alias = item.find('#');
      const std::string name = item.substr(0, alias);
      batches::CheckFileName(kExtraFiles, name);
      if (alias != std::string::npos) batches::CheckFileName(kExtraFiles, item.substr(alias + 1));
      if (!upload.files.contains(name)) {
        BadField(kExtraFiles, fmt::format("no part of the request has the name '{}'", name));
      }
      used.insert(name);
      job.extra_files[key].push_back(item);
    }
  }
  for (const auto& [name, file] : upload.files) {
    if (!used.contains(name)) BadField(kExtraFiles, fmt::format("it lacks the part '{}'", name));
  }
  return job;
}

}  // namespace

Json SubmitBatch(Api& api, Request& request) {
  const Caller& caller = request.caller();
  http::Incoming& body = request.exchange().request();
  api.gateway.admission().CheckAllowed({caller.login, caller.login, caller.address});
  Upload upload(api);
  if (StartsWithIgnoreCase(body.Header("Content-Type"), "multipart/")) upload.Receive(body);
  const Fields fields = upload.request ? Fields(*upload.request, kRequestPart)
                                       : Fields(request.Body(kMaxRequestBytes), "The body");
  const batches::JobRequest job = ToJobRequest(fields, upload);
  security::AuditEvent& event = request.event();
  event.text =
      fmt::format("{} {} {} {}", job.type, job.resource, job.class_name, fmt::join(job.args, " "));
  event.user = batches::GivenValue(job, gateway::kProxyUser.key());
  const auto [batch, duplicate] =
      api.batches.Submit(caller.login, caller.address, job, upload.files);
  event.user = batch.identity.user;
  event.id = batch.id;
  Json answer = BatchData(batch);
  if (duplicate) answer["batchInfo"]["kyuubi.batch.duplicated"] = "true";
  return answer;
}

}  // namespace foxtail::frontends::rest
