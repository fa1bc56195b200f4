#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// What needs MIT's own interface, below GSS-API. krb5.conf is $KRB5_CONFIG, or else
// /etc/krb5.conf. Failures throw Error.
namespace foxtail::security::kerberos {

// Empty if krb5.conf names none.
[[nodiscard]] std::string DefaultRealm();

// `principal` with its realm, and with `host` for an instance of _HOST. The host's name is made
// canonical as krb5.conf says, which may ask DNS.
[[nodiscard]] std::string FullPrincipal(std::string_view principal, const std::string& host);

// A ticket cache that only this process has, and only while this lasts.
class MemoryCache {
 public:
  MemoryCache();
  MemoryCache(const MemoryCache&) = delete;
  MemoryCache& operator=(const MemoryCache&) = delete;
  ~MemoryCache();

  // Does what kinit would. Waits for the KDC, perhaps for ever.
  void LogIn(const std::string& principal, const std::filesystem::path& keytab) const;

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

}  // namespace foxtail::security::kerberos
