#include "frontends/spark_connect/envelope.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "frontends/spark_connect/fields.h"

namespace foxtail::frontends::spark_connect {
namespace {

constexpr std::string_view kService = "/spark.connect.SparkConnectService/";

// Field numbers, from spark/connect/base.proto.
constexpr std::uint32_t kSessionId = 1;
constexpr std::uint32_t kUserContext = 2;
constexpr std::uint32_t kUserId = 1;
constexpr std::uint32_t kUserName = 2;
constexpr std::uint32_t kRequestOptions = 5;
constexpr std::uint32_t kReattachOptions = 1;
constexpr std::uint32_t kReattachable = 1;
constexpr std::uint32_t kReleaseAll = 5;
constexpr std::uint32_t kReleaseUntil = 6;
constexpr std::uint32_t kArrowBatch = 2;
constexpr std::uint32_t kResultComplete = 14;
constexpr std::uint32_t kInterruptType = 4;
constexpr std::uint32_t kInterruptOperationId = 6;
constexpr std::uint32_t kInterruptedIds = 2;

struct MethodSpec {
  Method method;
  std::string_view name;
  bool opens_session;
  // Field numbers, or 0.
  std::uint32_t observed_session_id;
  std::uint32_t operation_id;
};

constexpr MethodSpec kMethods[] = {
    {Method::kAddArtifacts, "AddArtifacts", true, 7, 0},
    {Method::kAnalyzePlan, "AnalyzePlan", true, 17, 0},
    {Method::kArtifactStatus, "ArtifactStatus", true, 5, 0},
    {Method::kConfig, "Config", true, 8, 0},
    {Method::kExecutePlan, "ExecutePlan", true, 8, 6},
    {Method::kFetchErrorDetails, "FetchErrorDetails", false, 5, 0},
    {Method::kInterrupt, "Interrupt", false, 7, 0},
    {Method::kReattachExecute, "ReattachExecute", false, 6, 3},
    {Method::kReleaseExecute, "ReleaseExecute", false, 7, 3},
    {Method::kReleaseSession, "ReleaseSession", false, 0, 0},
};

const MethodSpec& SpecOf(Method method) {
  return *std::ranges::find(kMethods, method, &MethodSpec::method);
}

// Spark takes other spellings in some calls and not in others, so one id could get two names.
void RequireCanonicalUuid(std::string_view id, std::string_view what) {
  constexpr std::string_view kShape = "00000000-0000-0000-0000-000000000000";
  const auto fits = [](char c, char shape) {
    return shape == '-' ? c == '-' : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  };
  if (std::ranges::equal(id, kShape, fits)) return;
  throw Error(ErrorKind::kInvalidInput,
              fmt::format("[INVALID_HANDLE.FORMAT] The {} id '{}' is not a UUID in lower case, "
                          "with its dashes",
                          what, Printable(id, 80)));
}

bool AsksToReattach(std::string_view request_option) {
  bool reattachable = false;
  FieldReader reader(FindBytes(request_option, kReattachOptions).value_or(""));
  while (const auto field = reader.Next()) {
    if (field->number == kReattachable && field->integer) reattachable = *field->integer != 0;
  }
  return reattachable;
}

}  // namespace

Method MethodAt(std::string_view path) {
  if (path.starts_with(kService)) {
    const std::string_view name = path.substr(kService.size());
    for (const MethodSpec& spec : kMethods) {
      if (spec.name == name) return spec.method;
    }
    if (name == "CloneSession") {
      throw Error(ErrorKind::kUnsupported, "Foxtail cannot clone a session; create a new one");
    }
  }
  throw Error(ErrorKind::kUnsupported,
              fmt::format("Foxtail does not serve the method {}", Printable(path)));
}

std::string PathOf(Method method) { return std::string(kService).append(SpecOf(method).name); }

std::string_view NameOf(Method method) { return SpecOf(method).name; }

bool OpensSession(Method method) { return SpecOf(method).opens_session; }

Envelope ReadEnvelope(Method method, std::string_view request) {
  const MethodSpec& spec = SpecOf(method);
  Envelope envelope;
  for (FieldReader reader(request); const auto field = reader.Next();) {
    if (!field->bytes) continue;
    const std::uint32_t number = field->number;
    const std::string_view bytes = *field->bytes;
    if (number == kSessionId) {
      envelope.session_id = bytes;
    } else if (number == kUserContext) {
      if (const auto user = FindBytes(bytes, kUserId)) envelope.user = *user;
    } else if (number == spec.observed_session_id) {
      envelope.resumes = !bytes.empty();
    } else if (number == spec.operation_id) {
      envelope.operation_id = bytes;
    } else if (method == Method::kExecutePlan && number == kRequestOptions) {
      envelope.reattachable = envelope.reattachable || AsksToReattach(bytes);
    } else if (method == Method::kReleaseExecute &&
               (number == kReleaseAll || number == kReleaseUntil)) {
      envelope.releases_all = number == kReleaseAll;
    }
  }
  RequireCanonicalUuid(envelope.session_id, "session");
  if (spec.operation_id != 0 &&
      (method != Method::kExecutePlan || !envelope.operation_id.empty())) {
    RequireCanonicalUuid(envelope.operation_id, "operation");
  }
  return envelope;
}

Addressee::Addressee(std::string_view session_id, std::string_view user)
    : fields_(BytesField(kSessionId, session_id) +
              BytesField(kUserContext, BytesField(kUserId, user) + BytesField(kUserName, user))) {}

// A string's last value wins, also within messages, which merge.
std::string Addressee::Address(std::string request) const {
  // A field left open at the end would swallow ours.
  for (FieldReader reader(request); reader.Next();) {
  }
  request += fields_;
  return request;
}

ReplyKind KindOfReply(std::string_view reply) {
  if (FindBytes(reply, kArrowBatch)) return ReplyKind::kRows;
  return FindBytes(reply, kResultComplete) ? ReplyKind::kComplete : ReplyKind::kOther;
}

std::string OperationIdField(std::string_view operation_id) {
  return BytesField(SpecOf(Method::kExecutePlan).operation_id, operation_id);
}

std::string InterruptRequest(std::string_view operation_id) {
  constexpr std::uint64_t kByOperationId = 3;
  return IntegerField(kInterruptType, kByOperationId) +
         BytesField(kInterruptOperationId, operation_id);
}

bool InterruptedAny(std::string_view reply) {
  return FindBytes(reply, kInterruptedIds).has_value();
}

std::string ReleaseReply(std::string_view session_id) { return BytesField(kSessionId, session_id); }

}  // namespace foxtail::frontends::spark_connect
