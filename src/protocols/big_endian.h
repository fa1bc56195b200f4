#pragma once

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string>

namespace foxtail::protocols {

template <typename T>
[[nodiscard]] T LoadBigEndian(const char* bytes) {
  return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(bytes));
}

template <typename T>
void StoreBigEndian(char* bytes, T value) {
  boost::endian::endian_store<T, sizeof(T), boost::endian::order::big>(
      reinterpret_cast<unsigned char*>(bytes), value);
}

// The four bytes that go in front of a frame of `size` bytes.
[[nodiscard]] inline std::string FrameHeader(std::size_t size) {
  std::string header(4, '\0');
  StoreBigEndian(header.data(), static_cast<std::uint32_t>(size));
  return header;
}

}  // namespace foxtail::protocols
