#include "security/ldap/connection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <ldap.h>
#include <openldap.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/stream.h"

namespace foxtail::security::ldap {
namespace {

struct Free {
  void operator()(LDAP* handle) const { ldap_unbind_ext(handle, nullptr, nullptr); }
  void operator()(LDAPMessage* message) const { ldap_msgfree(message); }
  void operator()(BerElement* cursor) const { ber_free(cursor, 0); }
  void operator()(berval* values) const { ber_memfree(values); }
  void operator()(char* text) const { ldap_memfree(text); }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

struct Reply {
  Owned<LDAPMessage> messages;
  int code = LDAP_OTHER;
  std::string description;
};

[[noreturn]] void Fail(std::string_view action, std::string_view cause) {
  throw Error(ErrorKind::kUnavailable, fmt::format("{} failed: {}", action, cause));
}

std::string ToString(const berval& value) { return {value.bv_val, value.bv_val + value.bv_len}; }

Entry ReadEntry(LDAP* handle, LDAPMessage* message) {
  BerElement* cursor = nullptr;
  berval name{};
  const int status = ldap_get_dn_ber(handle, message, &cursor, &name);
  const Owned<BerElement> cursor_owner(cursor);
  if (status != LDAP_SUCCESS) Fail("Reading an entry", ldap_err2string(status));
  Entry entry{.dn = ToString(name)};
  while (true) {
    berval* values = nullptr;
    if (ldap_get_attribute_ber(handle, message, cursor, &name, &values) != LDAP_SUCCESS) {
      Fail("Reading an entry", "it is malformed");
    }
    const Owned<berval> values_owner(values);
    if (name.bv_val == nullptr) return entry;
    // Active Directory renames an attribute whose values it gives only in part.
    if (ToLower(ToString(name)).find(";range=") != std::string::npos) {
      Fail("Reading an entry", Printable(ToString(name)) + " has too many values");
    }
    std::vector<std::string>& list = entry.attributes[ToString(name)];
    for (const berval* value = values; value != nullptr && value->bv_val != nullptr; ++value) {
      list.push_back(ToString(*value));
    }
  }
}

}  // namespace

// A handle of libldap's, and the stream that it reads and writes through.
class Connection::Link {
 public:
  Link(const Server& server, TimePoint deadline)
      : deadline_(deadline), socket_(ConnectTcp(server.endpoint, TimeLeft())) {
    stream_ = server.security == Server::Security::kLdaps ? Secure(server) : PlainStream(Copy());
    OpenHandle();
    if (server.security != Server::Security::kStartTls) return;
    int id = 0;
    const int sent = ldap_start_tls(handle(), nullptr, nullptr, &id);
    const Reply reply = Await("StartTLS", sent, id, LDAP_RES_EXTENDED);
    if (reply.code != LDAP_SUCCESS) Fail("StartTLS", reply.description);
    // Should the handshake fail, the handle's farewell must go nowhere.
    stream_.reset();
    stream_ = Secure(server);
  }

  [[nodiscard]] LDAP* handle() const { return handle_.get(); }

  // The reply to request `id`, for which libldap's call has returned `sent`.
  Reply Await(std::string_view action, int sent, int id, int type) {
    if (sent != LDAP_SUCCESS) Fail(action, failure_.empty() ? ldap_err2string(sent) : failure_);
    timeval for_ever{.tv_sec = -1, .tv_usec = 0};  // The reads keep the deadline.
    LDAPMessage* messages = nullptr;
    const int received = ldap_result(handle(), id, LDAP_MSG_ALL, &for_ever, &messages);
    Reply reply{.messages = Owned<LDAPMessage>(messages)};
    char* detail = nullptr;
    if (received != type || ldap_parse_result(handle(), messages, &reply.code, nullptr, &detail,
                                              nullptr, nullptr, 0) != LDAP_SUCCESS) {
      Fail(action, failure_.empty() ? "the server sent something other than its answer" : failure_);
    }
    const Owned<char> detail_owner(detail);
    reply.description = ldap_err2string(reply.code);
    if (detail != nullptr && *detail != '\0') reply.description += ": " + Printable(detail);
    return reply;
  }

 private:
  Duration TimeLeft() const {
    const auto left = std::chrono::ceil<Duration>(deadline_ - SteadyClock().Now());
    if (left <= Duration::zero()) throw Error(ErrorKind::kUnavailable, "the time ran out");
    return left;
  }

  FileDescriptor Copy() const {
    FileDescriptor copy(fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0));
    if (!copy) throw Error::FromErrno("Cannot copy a socket");
    return copy;
  }

  std::unique_ptr<Stream> Secure(const Server& server) const {
    return server.trust->Secure(Copy(), server.endpoint, TimeLeft(), {});
  }

  void OpenHandle() {
    // libldap sets itself up in its first call, which must not run on two threads.
    [[maybe_unused]] static const int kSetUp = [] {
      int version = 0;
      return ldap_get_option(nullptr, LDAP_OPT_PROTOCOL_VERSION, &version);
    }();
    static Sockbuf_IO io{
        .sbi_setup = Attach, .sbi_ctrl = Control, .sbi_read = Read, .sbi_write = Write};

    LDAP* opened = nullptr;
    const int status = ldap_init_fd(socket_.get(), LDAP_PROTO_EXT, nullptr, &opened);
    if (status != LDAP_SUCCESS) Fail("Setting up libldap", ldap_err2string(status));
    handle_.reset(opened);
    Sockbuf* buffer = nullptr;
    ber_len_t max_message = kMaxReceivedBytes;
    const int version = LDAP_VERSION3;
    const int never = LDAP_DEREF_NEVER;
    if (ldap_get_option(opened, LDAP_OPT_SOCKBUF, static_cast<void*>(&buffer)) != 0 ||
        ber_sockbuf_add_io(buffer, &io, LBER_SBIOD_LEVEL_PROVIDER, this) != 0 ||
        ber_sockbuf_ctrl(buffer, LBER_SB_OPT_SET_MAX_INCOMING, &max_message) != 1 ||
        ldap_set_option(opened, LDAP_OPT_PROTOCOL_VERSION, &version) != 0 ||
        ldap_set_option(opened, LDAP_OPT_DEREF, &never) != 0 ||
        ldap_set_option(opened, LDAP_OPT_REFERRALS, LDAP_OPT_OFF) != 0) {
      Fail("Setting up libldap", "it refused an option");
    }
  }

  static int Attach(Sockbuf_IO_Desc* layer, void* link) {
    layer->sbiod_pvt = link;
    return 0;
  }

  // Input is always said to be ready, so that libldap waits in Read and never polls.
  static int Control(Sockbuf_IO_Desc* /*layer*/, int option, void* /*value*/) {
    return option == LBER_SB_OPT_DATA_READY ? 1 : 0;
  }

  static ber_slen_t Read(Sockbuf_IO_Desc* layer, void* bytes, ber_len_t size) {
    return Transfer(layer, [&](Link& link) {
      const std::size_t count =
          link.stream_->ReceiveSome({static_cast<char*>(bytes), size}, link.TimeLeft());
      link.received_ += count;
      if (link.received_ > kMaxReceivedBytes) {
        throw Error(ErrorKind::kUnavailable,
                    fmt::format("the server sent more than {} bytes", kMaxReceivedBytes));
      }
      return count;
    });
  }

  static ber_slen_t Write(Sockbuf_IO_Desc* layer, void* bytes, ber_len_t size) {
    return Transfer(layer, [&](Link& link) {
      link.stream_->Send({std::string_view(static_cast<char*>(bytes), size)}, link.TimeLeft());
      return size;
    });
  }

  // No exception may pass through libldap.
  template <typename Function>
  static ber_slen_t Transfer(Sockbuf_IO_Desc* layer, const Function& transfer) {
    Link& link = *static_cast<Link*>(layer->sbiod_pvt);
    try {
      if (link.stream_ && link.failure_.empty()) return static_cast<ber_slen_t>(transfer(link));
    } catch (const std::exception& error) {
      link.failure_ = error.what();
    }
    errno = EIO;
    return -1;
  }

  const TimePoint deadline_;
  const FileDescriptor socket_;
  std::unique_ptr<Stream> stream_;
  std::size_t received_ = 0;
  std::string failure_;
  Owned<LDAP> handle_;  // Last, because it writes as it goes.
};

Connection::Connection(const Server& server, TimePoint deadline) {
  try {
    link_ = std::make_unique<Link>(server, deadline);
  } catch (const Error& error) {
    throw Error(ErrorKind::kUnavailable, error.what());
  }
}

Connection::~Connection() = default;

bool Connection::Bind(const std::string& name, std::string_view password) {
  // A server takes either for an anonymous bind, which succeeds.
  if (name.empty() || password.empty()) return false;
  berval secret{.bv_len = password.size(), .bv_val = const_cast<char*>(password.data())};
  int id = 0;
  const int sent = ldap_sasl_bind(link_->handle(), name.c_str(), LDAP_SASL_SIMPLE, &secret, nullptr,
                                  nullptr, &id);
  const Reply reply = link_->Await("The bind", sent, id, LDAP_RES_BIND);
  switch (reply.code) {
    case LDAP_SUCCESS:
      return true;
    // Servers differ in how they refuse an unknown, locked or disabled account.
    case LDAP_INVALID_CREDENTIALS:
    case LDAP_INAPPROPRIATE_AUTH:
    case LDAP_INSUFFICIENT_ACCESS:
    case LDAP_INVALID_DN_SYNTAX:
    case LDAP_NO_SUCH_OBJECT:
    case LDAP_REFERRAL:
    case LDAP_CONSTRAINT_VIOLATION:
    case LDAP_UNWILLING_TO_PERFORM:
      return false;
    default:
      Fail("The bind", reply.description);
  }
}

Found Connection::Search(const Query& query) {
  std::vector<char*> attributes;
  attributes.reserve(query.attributes.size() + 2);
  for (const std::string& name : query.attributes) {
    attributes.push_back(const_cast<char*>(name.c_str()));
  }
  if (attributes.empty()) attributes.push_back(const_cast<char*>(LDAP_NO_ATTRS));
  attributes.push_back(nullptr);

  LDAP* handle = link_->handle();
  const std::string action = "The search of " + Printable(query.base);
  int id = 0;
  const int sent =
      ldap_search_ext(handle, query.base.c_str(),
                      query.descends ? LDAP_SCOPE_SUBTREE : LDAP_SCOPE_BASE, query.filter.c_str(),
                      attributes.data(), 0, nullptr, nullptr, nullptr, query.max_entries, &id);
  const Reply reply = link_->Await(action, sent, id, LDAP_RES_SEARCH_RESULT);
  if (reply.code == LDAP_NO_SUCH_OBJECT || reply.code == LDAP_INSUFFICIENT_ACCESS ||
      reply.code == LDAP_REFERRAL) {
    return {.base_is_visible = false};
  }
  if (reply.code != LDAP_SUCCESS && reply.code != LDAP_SIZELIMIT_EXCEEDED) {
    Fail(action, reply.description);
  }
  Found found{.complete = reply.code == LDAP_SUCCESS};
  for (LDAPMessage* entry = ldap_first_entry(handle, reply.messages.get()); entry != nullptr;
       entry = ldap_next_entry(handle, entry)) {
    found.entries.push_back(ReadEntry(handle, entry));
  }
  return found;
}

}  // namespace foxtail::security::ldap
