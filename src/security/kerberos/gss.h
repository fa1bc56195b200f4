#pragma once

#include <gssapi/gssapi.h>

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

// GSS-API with owning types, for this folder alone. Failures throw an Error of kind kDenied that
// has the library's reason and no more.
namespace foxtail::security::kerberos::gss {

enum class Mechanism { kKerberos, kSpnego };

struct Release {
  void operator()(gss_name_t name) const;
  void operator()(gss_cred_id_t credential) const;
  void operator()(gss_ctx_id_t context) const;
};

using Name = std::unique_ptr<gss_name_struct, Release>;
using Credential = std::unique_ptr<gss_cred_id_struct, Release>;

[[nodiscard]] Name Principal(std::string_view principal);
// krb5.conf decides the host's full name, and its realm.
[[nodiscard]] Name ServiceOn(std::string_view service, std::string_view host);

// `store` says where keys and tickets are: keytab, rcache, client_keytab and ccache. `owner` may be
// null. SPNEGO may choose nothing but Kerberos.
[[nodiscard]] Credential Acquire(const Name& owner, gss_cred_usage_t usage,
                                 const std::map<std::string, std::string>& store);

// One end of a security context. For one thread at a time.
class Context {
 public:
  // Each takes the peer's token, and returns the next for it, which may be empty.
  [[nodiscard]] std::string Initiate(const Credential& credential, const Name& server,
                                     Mechanism mechanism, std::string_view token);
  // Kerberos takes one token, so a client that needs more is refused, as is an anonymous one.
  [[nodiscard]] std::string Accept(const Credential& credential, std::string_view token);

  [[nodiscard]] bool established() const { return established_; }
  // After Accept.
  [[nodiscard]] const std::string& client() const { return client_; }

  [[nodiscard]] std::string Wrap(std::string_view plain, bool encrypt);
  // Refuses a message that is repeated or out of its turn.
  [[nodiscard]] std::string Unwrap(std::string_view wrapped, bool must_be_encrypted);
  [[nodiscard]] std::size_t MaxPlainBytes(std::size_t wrapped_bytes, bool encrypt) const;

 private:
  std::unique_ptr<gss_ctx_id_struct, Release> handle_;
  bool established_ = false;
  std::string client_;
};

}  // namespace foxtail::security::kerberos::gss
