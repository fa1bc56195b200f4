#pragma once

#include <openssl/types.h>

#include <memory>
#include <stop_token>

#include "base/stream.h"

namespace foxtail::tls {

// As Identity::Accept() and Trust::Secure(). A stream keeps its context alive.
[[nodiscard]] std::unique_ptr<Stream> ServerStream(SSL_CTX* context, FileDescriptor socket);
[[nodiscard]] std::unique_ptr<Stream> ClientStream(SSL_CTX* context, FileDescriptor socket,
                                                   const Endpoint& server, Duration patience,
                                                   const std::stop_token& stop);

}  // namespace foxtail::tls
