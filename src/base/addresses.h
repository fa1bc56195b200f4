#pragma once

#include <netdb.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace foxtail {

// The IP addresses of a host, as the system writes them; none if it is unknown. May block.
[[nodiscard]] inline std::vector<std::string> AddressesOf(const std::string& host) {
  std::vector<std::string> addresses;
  addrinfo* found = nullptr;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return addresses;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    addresses.emplace_back(text.data());
  }
  return addresses;
}

}  // namespace foxtail
