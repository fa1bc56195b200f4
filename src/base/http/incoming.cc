#include "base/http/incoming.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <limits>

#include "base/error.h"

namespace foxtail::http {

namespace beast = boost::beast;

class Incoming::Parser {
 public:
  virtual ~Parser() = default;
  virtual std::size_t Read(std::span<char> buffer) = 0;
  [[nodiscard]] virtual bool keeps_alive() const = 0;

  Head head;
};

template <bool IsRequest>
class Incoming::BeastParser final : public Parser, beast::http::basic_parser<IsRequest> {
 public:
  BeastParser(Stream& stream, std::string_view received, Duration patience)
      : stream_(stream), patience_(patience), input_(received), end_(received.size()) {
    this->header_limit(kMaxHeadBytes);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
    while (!this->is_header_done()) Parse();
    if (this->need_eof()) {
      throw Error(ErrorKind::kInvalidInput, "The HTTP message does not say where it ends");
    }
  }

  std::size_t Read(std::span<char> buffer) override {
    room_ = buffer;
    while (!room_.empty() && !this->is_done()) {
      if (start_ == end_ && !this->chunked()) {
        ReceiveInPlace();
      } else {
        Parse();
      }
    }
    return buffer.size() - room_.size();
  }

  [[nodiscard]] bool keeps_alive() const override {
    return this->is_done() && this->keep_alive() && start_ == end_;
  }

 private:
  using Failure = beast::error_code;
  using Text = beast::string_view;

  void Parse() {
    Failure failure = beast::http::error::need_more;
    if (start_ < end_) start_ += this->put({input_.data() + start_, end_ - start_}, failure);
    if (failure == beast::http::error::need_more) return Receive();
    if (failure) throw Error(ErrorKind::kInvalidInput, "Malformed HTTP: " + failure.message());
  }

  void Receive() {
    constexpr std::size_t kBufferBytes = 4 * kMaxHeadBytes;
    if (end_ - start_ > kMaxHeadBytes) {
      throw Error(ErrorKind::kInvalidInput, "Malformed HTTP: a line is too long");
    }
    std::memmove(input_.data(), input_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    input_.resize(kBufferBytes);
    end_ += stream_.ReceiveSome(std::span(input_).subspan(end_), patience_);
  }

  // The parser only counts such bytes, so they need no copy.
  void ReceiveInPlace() {
    const std::uint64_t left = this->content_length_remaining().value_or(0);
    const std::size_t size =
        stream_.ReceiveSome(room_.first(std::min<std::uint64_t>(room_.size(), left)), patience_);
    Failure unused;
    this->put({room_.data(), size}, unused);
  }

  std::size_t Take(Text body) {
    const std::size_t size = std::min(body.size(), room_.size());
    if (body.data() != room_.data()) std::memcpy(room_.data(), body.data(), size);
    room_ = room_.subspan(size);
    return size;
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       Failure&) override {
    head = {.method = method, .target = target, .version = version};
  }
  void on_response_impl(int status, Text, int version, Failure&) override {
    head = {.status = status, .version = version};
  }
  void on_field_impl(beast::http::field, Text name, Text value, Failure&) override {
    const auto [header, added] = head.headers.try_emplace(name, value);
    if (!added) header->second.append(", ").append(value);
  }
  std::size_t on_body_impl(Text body, Failure&) override { return Take(body); }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Failure&) override { return Take(body); }

  void on_trailer_field_impl(beast::http::field, Text, Text, Failure&) override {}
  void on_header_impl(Failure&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Failure&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Failure&) override {}
  void on_finish_impl(Failure&) override {}

  Stream& stream_;
  Duration patience_;
  std::string input_;
  std::size_t start_ = 0;
  std::size_t end_;
  std::span<char> room_;
};

Incoming::Incoming(Kind kind, Stream& stream, std::string_view received, Duration patience) {
  if (kind == Kind::kRequest) {
    parser_ = std::make_unique<BeastParser<true>>(stream, received, patience);
  } else {
    parser_ = std::make_unique<BeastParser<false>>(stream, received, patience);
  }
}

Incoming::~Incoming() = default;

const Head& Incoming::head() const { return parser_->head; }

std::string_view Incoming::Header(std::string_view name) const {
  const auto found = head().headers.find(name);
  return found == head().headers.end() ? std::string_view() : found->second;
}

std::size_t Incoming::Read(std::span<char> buffer) { return parser_->Read(buffer); }

std::string Incoming::ReadAll(std::size_t max_bytes) {
  std::string body;
  for (std::size_t size = 0; size <= max_bytes;) {
    body.resize(std::min(2 * size + 1024, max_bytes + 1));
    size += Read(std::span(body).subspan(size));
    if (size < body.size()) return body.erase(size);
  }
  throw Error(ErrorKind::kLimitExceeded, fmt::format("The body is over {} bytes", max_bytes));
}

bool Incoming::keeps_alive() const { return parser_->keeps_alive(); }

}  // namespace foxtail::http
