#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/settings/setting.h"
#include "base/stream.h"

// What the two ends of a TLS connection need. Both are thread-safe, and failures throw Error. They
// are interfaces, so that only a program which makes one links OpenSSL (the target foxtail_tls).
namespace foxtail::tls {

// Whether the settings turn TLS on.
[[nodiscard]] bool Enabled(const Settings& settings);

// Both as PEM.
struct KeyPair {
  std::string chain;  // The server's own certificate comes first.
  std::string key;    // Not encrypted.

  // A new key, with a certificate for `host` that it has signed itself. A peer that is given the
  // certificate by a safe way can trust it.
  [[nodiscard]] static KeyPair SelfSigned(const std::string& host);

  bool operator==(const KeyPair&) const = default;
};

// A server's certificate and key. New connections use what the files hold at the time; while that
// is unusable, as in the middle of a renewal, the last good pair serves.
class Identity {
 public:
  // The gateway's; null if TLS is off.
  [[nodiscard]] static std::shared_ptr<const Identity> From(const Settings& settings);
  [[nodiscard]] static std::shared_ptr<const Identity> FromPem(const KeyPair& pair);

  virtual ~Identity() = default;

  // Does not wait: the first reads make the handshake. If the client turns out not to use TLS they
  // fail with kDenied, and last words go to it in the clear.
  [[nodiscard]] virtual std::unique_ptr<Stream> Accept(FileDescriptor socket) const = 0;

  // For a library that does its own TLS.
  [[nodiscard]] virtual KeyPair key_pair() const = 0;
  // Whether a client that connects to `host` would find that in the certificate.
  [[nodiscard]] virtual bool Names(const std::string& host) const = 0;
};

// Whom a client believes. A file is read again as an Identity's are.
class Trust {
 public:
  // For the gateway's own links; null if TLS is off.
  [[nodiscard]] static std::shared_ptr<const Trust> From(const Settings& settings);
  // The certificates in a PEM or PKCS #12 file. With no file, the system's.
  [[nodiscard]] static std::shared_ptr<const Trust> FromFile(const std::filesystem::path& file,
                                                             const std::string& password = {});
  [[nodiscard]] static std::shared_ptr<const Trust> FromPem(std::string_view pem);

  virtual ~Trust() = default;

  // Makes the handshake on a socket that is connected to `server`. See ConnectStream().
  [[nodiscard]] virtual std::unique_ptr<Stream> Secure(FileDescriptor socket,
                                                       const Endpoint& server, Duration patience,
                                                       const std::stop_token& stop) const = 0;

  // The certificates as they are now. Never a key.
  [[nodiscard]] virtual std::string pem() const = 0;
};

}  // namespace foxtail::tls
