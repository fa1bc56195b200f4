#include "worker/data/transcoder.h"

#include <iconv.h>

#include <cstdint>

#include "base/error.h"

namespace foxtail::worker {
namespace {

iconv_t Open(const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error::FromErrno(std::string("Cannot convert text from ") + encoding);
  }
  return converter;
}

}  // namespace

Transcoder::Transcoder(const char* encoding) : converter_(Open(encoding), iconv_close) {}

void Transcoder::Convert(std::string_view& input, std::string& output) {
  const std::size_t old_size = output.size();
  std::size_t room = 3 * input.size() + 4;  // One byte of a code page takes up to three.
  output.resize(old_size + room);
  char* from = const_cast<char*>(input.data());
  char* to = &output[old_size];
  std::size_t left = input.size();
  iconv(converter_.get(), &from, &left, &to, &room);
  output.resize(output.size() - room);
  input.remove_prefix(input.size() - left);
}

}  // namespace foxtail::worker
