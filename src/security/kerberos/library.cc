#include "security/kerberos/library.h"

#include <fmt/format.h>
#include <krb5.h>

#include <functional>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "base/uuid.h"

namespace foxtail::security::kerberos {
namespace {

// For one thread.
class Library {
 public:
  Library() { Check(krb5_init_context(&context_), "Cannot use krb5.conf"); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { krb5_free_context(context_); }

  [[nodiscard]] krb5_context get() const { return context_; }

  void Check(krb5_error_code code, std::string_view action) const {
    if (code == 0) return;
    const auto cause = Own(krb5_get_error_message(context_, code), krb5_free_error_message);
    throw Error(ErrorKind::kInvalidInput, fmt::format("{}: {}", action, cause.get()));
  }

  // The result must not outlive this.
  template <typename T, typename Release>
  [[nodiscard]] std::unique_ptr<T, std::function<void(T*)>> Own(T* object, Release release) const {
    return {object, [this, release](T* owned) { release(context_, owned); }};
  }

  [[nodiscard]] auto ParsePrincipal(const std::string& text) const {
    krb5_principal principal = nullptr;
    Check(krb5_parse_name(context_, text.c_str(), &principal),
          fmt::format("Cannot use the principal '{}'", Printable(text)));
    return Own(principal, krb5_free_principal);
  }

 private:
  krb5_context context_ = nullptr;
};

}  // namespace

std::string DefaultRealm() {
  const Library library;
  char* realm = nullptr;
  if (krb5_get_default_realm(library.get(), &realm) != 0) return "";
  return library.Own(realm, krb5_free_default_realm).get();
}

std::string FullPrincipal(std::string_view principal, const std::string& host) {
  constexpr std::string_view kAnyHost = "/_HOST";
  const Library library;
  std::string text(principal);
  if (const std::string_view name = principal.substr(0, principal.find('@'));
      name.ends_with(kAnyHost)) {
    char* canonical = nullptr;
    library.Check(krb5_expand_hostname(library.get(), host.c_str(), &canonical),
                  "Cannot find the full name of " + host);
    text.replace(name.size() - kAnyHost.size() + 1, kAnyHost.size() - 1,
                 library.Own(canonical, krb5_free_string).get());
  }
  char* full = nullptr;
  library.Check(krb5_unparse_name(library.get(), library.ParsePrincipal(text).get(), &full),
                "Cannot write a principal");
  return library.Own(full, krb5_free_unparsed_name).get();
}

MemoryCache::MemoryCache() : name_("MEMORY:" + Uuid::Random().ToString()) {}

MemoryCache::~MemoryCache() {
  krb5_context context = nullptr;
  if (krb5_init_context(&context) != 0) return;
  krb5_ccache cache = nullptr;
  if (krb5_cc_resolve(context, name_.c_str(), &cache) == 0) krb5_cc_destroy(context, cache);
  krb5_free_context(context);
}

void MemoryCache::LogIn(const std::string& principal, const std::filesystem::path& keytab) const {
  const Library library;
  const std::string action =
      fmt::format("Cannot log in as {} with {}", Printable(principal), keytab.string());
  const auto client = library.ParsePrincipal(principal);

  krb5_keytab keys = nullptr;
  library.Check(krb5_kt_resolve(library.get(), ("FILE:" + keytab.string()).c_str(), &keys), action);
  const auto own_keys = library.Own(keys, krb5_kt_close);
  // Otherwise the KDC is asked first, and a missing key is reported as some other failure.
  krb5_keytab_entry key{};
  library.Check(krb5_kt_get_entry(library.get(), keys, client.get(), 0, 0, &key), action);
  krb5_free_keytab_entry_contents(library.get(), &key);

  krb5_ccache cache = nullptr;
  library.Check(krb5_cc_resolve(library.get(), name_.c_str(), &cache), action);
  const auto own_cache = library.Own(cache, krb5_cc_close);
  krb5_get_init_creds_opt* options = nullptr;
  library.Check(krb5_get_init_creds_opt_alloc(library.get(), &options), action);
  const auto own_options = library.Own(options, krb5_get_init_creds_opt_free);
  library.Check(krb5_get_init_creds_opt_set_out_ccache(library.get(), options, cache), action);

  krb5_creds ticket{};
  const krb5_error_code code =
      krb5_get_init_creds_keytab(library.get(), &ticket, client.get(), keys, 0, nullptr, options);
  if (code == KRB5KRB_AP_ERR_BAD_INTEGRITY || code == KRB5KDC_ERR_PREAUTH_FAILED) {
    throw Error(ErrorKind::kDenied, action + ": its keys are not those that the KDC has");
  }
  library.Check(code, action);
  krb5_free_cred_contents(library.get(), &ticket);
}

}  // namespace foxtail::security::kerberos
