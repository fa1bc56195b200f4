#include "security/kerberos/gss.h"

#include <fmt/format.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>

#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::security::kerberos::gss {
namespace {

gss_buffer_desc View(std::string_view bytes) {
  return {.length = bytes.size(), .value = const_cast<char*>(bytes.data())};
}

// A buffer that the library fills.
struct Output : gss_buffer_desc {
  Output() : gss_buffer_desc{} {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() {
    OM_uint32 ignored = 0;
    gss_release_buffer(&ignored, this);
  }

  [[nodiscard]] std::string ToString() const {
    return length == 0 ? std::string() : std::string(static_cast<const char*>(value), length);
  }
};

gss_OID_desc OidOf(Mechanism mechanism) {
  static char spnego[] = {0x2b, 6, 1, 5, 5, 2};  // 1.3.6.1.5.5.2
  return mechanism == Mechanism::kSpnego ? gss_OID_desc{sizeof spnego, spnego} : *gss_mech_krb5;
}

[[noreturn]] void Refuse(const std::string& why) { throw Error(ErrorKind::kDenied, why); }

// The mechanism's own status says more, but has a meaning only with these.
[[noreturn]] void Fail(OM_uint32 major, OM_uint32 minor) {
  const OM_uint32 routine = GSS_ROUTINE_ERROR(major);
  const bool specific = minor != 0 && (routine == GSS_S_FAILURE || routine == GSS_S_NO_CRED ||
                                       routine == GSS_S_CREDENTIALS_EXPIRED);
  OM_uint32 ignored = 0;
  OM_uint32 position = 0;
  Output text;
  gss_display_status(&ignored, specific ? minor : major,
                     specific ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &position, &text);
  Refuse(Printable(text.ToString(), 400));  // It may quote names from the peer's token.
}

template <typename Function, typename... Arguments>
void Call(Function function, Arguments... arguments) {
  OM_uint32 minor = 0;
  const OM_uint32 major = function(&minor, arguments...);
  if (major != GSS_S_COMPLETE) Fail(major, minor);
}

Name Import(std::string_view text, gss_OID type) {
  gss_buffer_desc input = View(text);
  gss_name_t name = GSS_C_NO_NAME;
  Call(gss_import_name, &input, type, &name);
  return Name(name);
}

}  // namespace

void Release::operator()(gss_name_t name) const {
  OM_uint32 ignored = 0;
  gss_release_name(&ignored, &name);
}

void Release::operator()(gss_cred_id_t credential) const {
  OM_uint32 ignored = 0;
  gss_release_cred(&ignored, &credential);
}

void Release::operator()(gss_ctx_id_t context) const {
  OM_uint32 ignored = 0;
  gss_delete_sec_context(&ignored, &context, GSS_C_NO_BUFFER);
}

Name Principal(std::string_view principal) { return Import(principal, GSS_KRB5_NT_PRINCIPAL_NAME); }

Name ServiceOn(std::string_view service, std::string_view host) {
  return Import(fmt::format("{}@{}", service, host), GSS_C_NT_HOSTBASED_SERVICE);
}

Credential Acquire(const Name& owner, gss_cred_usage_t usage,
                   const std::map<std::string, std::string>& store) {
  std::vector<gss_key_value_element_desc> items;
  items.reserve(store.size());
  for (const auto& [key, value] : store) items.push_back({key.c_str(), value.c_str()});
  const gss_key_value_set_desc places{static_cast<OM_uint32>(items.size()), items.data()};
  std::array oids{OidOf(Mechanism::kKerberos), OidOf(Mechanism::kSpnego)};
  gss_OID_set_desc kerberos{1, oids.data()};
  gss_OID_set_desc both{oids.size(), oids.data()};

  gss_cred_id_t handle = GSS_C_NO_CREDENTIAL;
  Call(gss_acquire_cred_from, owner.get(), GSS_C_INDEFINITE, &both, usage,
       items.empty() ? nullptr : &places, &handle, nullptr, nullptr);
  Credential credential(handle);
  Call(gss_set_neg_mechs, handle, &kerberos);
  return credential;
}

std::string Context::Initiate(const Credential& credential, const Name& server, Mechanism mechanism,
                              std::string_view token) {
  constexpr OM_uint32 kFlags = GSS_C_MUTUAL_FLAG | GSS_C_REPLAY_FLAG | GSS_C_SEQUENCE_FLAG |
                               GSS_C_CONF_FLAG | GSS_C_INTEG_FLAG;
  gss_OID_desc oid = OidOf(mechanism);
  gss_buffer_desc input = View(token);
  Output output;
  OM_uint32 minor = 0;
  gss_ctx_id_t handle = handle_.release();
  const OM_uint32 major =
      gss_init_sec_context(&minor, credential.get(), &handle, server.get(), &oid, kFlags, 0,
                           GSS_C_NO_CHANNEL_BINDINGS, &input, nullptr, &output, nullptr, nullptr);
  handle_.reset(handle);
  if (GSS_ERROR(major) != 0) Fail(major, minor);
  established_ = major == GSS_S_COMPLETE;
  return output.ToString();
}

std::string Context::Accept(const Credential& credential, std::string_view token) {
  gss_buffer_desc input = View(token);
  Output output;
  OM_uint32 minor = 0;
  OM_uint32 flags = 0;
  gss_ctx_id_t handle = GSS_C_NO_CONTEXT;
  gss_name_t client = GSS_C_NO_NAME;
  const OM_uint32 major =
      gss_accept_sec_context(&minor, &handle, credential.get(), &input, GSS_C_NO_CHANNEL_BINDINGS,
                             &client, nullptr, &output, &flags, nullptr, nullptr);
  handle_.reset(handle);
  const Name own_client(client);
  if (GSS_ERROR(major) != 0) Fail(major, minor);
  if (major != GSS_S_COMPLETE) Refuse("The token holds no Kerberos ticket");
  if ((flags & GSS_C_ANON_FLAG) != 0) Refuse("The ticket is anonymous");
  Output name;
  Call(gss_display_name, client, &name, nullptr);
  client_ = name.ToString();
  established_ = true;
  return output.ToString();
}

std::string Context::Wrap(std::string_view plain, bool encrypt) {
  gss_buffer_desc input = View(plain);
  Output output;
  int encrypted = 0;
  Call(gss_wrap, handle_.get(), encrypt ? 1 : 0, GSS_C_QOP_DEFAULT, &input, &encrypted, &output);
  if (encrypt && encrypted == 0) Refuse("The ticket does not allow encryption");
  return output.ToString();
}

std::string Context::Unwrap(std::string_view wrapped, bool must_be_encrypted) {
  gss_buffer_desc input = View(wrapped);
  Output output;
  int encrypted = 0;
  Call(gss_unwrap, handle_.get(), &input, &output, &encrypted, nullptr);
  if (must_be_encrypted && encrypted == 0) Refuse("It is not encrypted");
  return output.ToString();
}

std::size_t Context::MaxPlainBytes(std::size_t wrapped_bytes, bool encrypt) const {
  OM_uint32 plain_bytes = 0;
  Call(gss_wrap_size_limit, handle_.get(), encrypt ? 1 : 0, GSS_C_QOP_DEFAULT,
       static_cast<OM_uint32>(wrapped_bytes), &plain_bytes);
  return plain_bytes;
}

}  // namespace foxtail::security::kerberos::gss
