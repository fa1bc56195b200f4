#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What the gateway reads and writes of Spark Connect's messages, short of parsing them. Whatever
// reads throws Error for a message that is malformed.
namespace foxtail::frontends::spark_connect {

enum class Method : std::uint8_t {
  kAddArtifacts,
  kAnalyzePlan,
  kArtifactStatus,
  kConfig,
  kExecutePlan,
  kFetchErrorDetails,
  kInterrupt,
  kReattachExecute,
  kReleaseExecute,
  kReleaseSession,
};

// Throws kUnsupported for every other path.
[[nodiscard]] Method MethodAt(std::string_view path);
[[nodiscard]] std::string PathOf(Method method);
[[nodiscard]] std::string_view NameOf(Method method);
// Whether it can be the first call of a session.
[[nodiscard]] bool OpensSession(Method method);

struct Envelope {
  std::string session_id;  // A canonical UUID.
  std::string user;        // May be empty.
  bool resumes = false;    // The client has had a reply in this session before.
  // Of ExecutePlan, where it may be empty, ReattachExecute and ReleaseExecute. A canonical UUID.
  std::string operation_id;
  bool reattachable = false;  // Of ExecutePlan.
  bool releases_all = false;  // Of ReleaseExecute.
};

[[nodiscard]] Envelope ReadEnvelope(Method method, std::string_view request);

// Puts requests in one session's name, whatever they say themselves.
class Addressee {
 public:
  Addressee(std::string_view session_id, std::string_view user);

  [[nodiscard]] std::string Address(std::string request) const;

 private:
  std::string fields_;
};

// What a reply of ExecutePlan or ReattachExecute holds.
enum class ReplyKind : std::uint8_t { kRows, kComplete, kOther };
[[nodiscard]] ReplyKind KindOfReply(std::string_view reply);

// To be appended to an ExecutePlan request.
[[nodiscard]] std::string OperationIdField(std::string_view operation_id);
// Yet to be addressed.
[[nodiscard]] std::string InterruptRequest(std::string_view operation_id);
[[nodiscard]] bool InterruptedAny(std::string_view reply);
// Of ReleaseSession or ReleaseExecute.
[[nodiscard]] std::string ReleaseReply(std::string_view session_id);

}  // namespace foxtail::frontends::spark_connect
