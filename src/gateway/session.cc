#include "gateway/session.h"

#include <fmt/format.h>

#include <utility>

namespace foxtail::gateway {

Session::Session(Handle handle, Identity identity, Client client, SessionSettings settings,
                 std::vector<std::string> warnings, engines::EngineKey placement,
                 engines::SessionSpec spec)
    : handle_(handle),
      identity_(std::move(identity)),
      client_(std::move(client)),
      placement_(std::move(placement)),
      spec_(std::move(spec)),
      opened_with_(settings),
      settings_(std::move(settings)),
      operation_options_(OperationOptions::From(settings_.values())),
      warnings_(std::move(warnings)) {}

engines::SessionSpec Session::spec() const {
  engines::SessionSpec spec = spec_;
  spec.user = identity_.user;
  spec.options = opened_with_.ForEngine();
  spec.locked_keys = opened_with_.LockedKeys();
  spec.settings = opened_with_.values();
  spec.defaults = opened_with_.defaults();
  return spec;
}

SessionSettings Session::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

OperationOptions Session::operation_options() const {
  const std::scoped_lock lock(mutex_);
  return operation_options_;
}

std::vector<std::string> Session::TakeWarnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

void Session::Launch(engines::EngineRegistry& registry, const std::vector<std::string>& groups,
                     engines::Call& call, const std::function<void()>& initialize) {
  try {
    Occupy(Seat::Take(registry, spec(), groups, call), call.stop_token());
    initialize();
    const std::scoped_lock lock(mutex_);
    settings_.MarkInitial();
    initializer_.reset();
    changed_.notify_all();
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) {
      failure_ = call.stop_token().stop_requested()
                     ? Error(ErrorKind::kUnavailable,
                             "The wait for this session's engine timed out or was cancelled")
                     : Error::From(error);
    }
    changed_.notify_all();
    throw;
  }
}

void Session::Occupy(Seat seat, const std::stop_token& initializer) {
  const std::scoped_lock lock(mutex_);
  if (failure_) throw Error(*failure_);
  venue_ = seat.venue();
  seat_ = std::move(seat);
  initializer_ = initializer;
}

Session::Attachment Session::Attach(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  AwaitEngine(lock, stop);
  return {.session = seat_.session,
          .busy = seat_.lease->MarkBusy(),
          .lease = seat_.lease,
          .venue = venue_};
}

EngineDescription Session::Describe(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  AwaitEngine(lock, stop);
  return {venue_.engine_id, venue_.engine_name, seat_.engine->info()};
}

std::optional<EngineDescription> Session::engine() const {
  const std::scoped_lock lock(mutex_);
  if (!seat_.engine) return std::nullopt;
  return EngineDescription{venue_.engine_id, venue_.engine_name, seat_.engine->info()};
}

std::optional<Error> Session::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void Session::ChangeSetting(const std::string& key, const std::optional<std::string>& value,
                            engines::Call& call) {
  const auto set = [&](SessionSettings& settings) {
    const SessionSettings::Change change = settings.Set(key, value, Scope::kSession);
    if (change.warning) call.Warn(*change.warning);
    if (change.key && SessionSettings::IsForEngine(*change.key)) {
      Attach(call.stop_token())
          .session->SetOption(*change.key, settings.EngineValue(*change.key), call);
    }
  };
  ChangeSettings(set, call.stop_token());
}

void Session::ChangeSettings(const std::function<void(SessionSettings&)>& change,
                             const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  AwaitEngine(lock, stop);  // Or this could take the turn of an initial SET.
  if (!changed_.wait(lock, stop, [this] { return !changing_setting_; })) {
    throw Error(ErrorKind::kCancelled, "Stopped waiting for another SET");
  }
  SessionSettings changed = settings_;
  changing_setting_ = true;
  lock.unlock();

  std::exception_ptr refusal;
  try {
    change(changed);
  } catch (const std::exception&) {
    refusal = std::current_exception();
  }

  lock.lock();
  changing_setting_ = false;
  changed_.notify_all();
  if (refusal) std::rethrow_exception(refusal);
  settings_ = std::move(changed);
  operation_options_ = OperationOptions::From(settings_.values());
}

void Session::Close(std::string_view why) {
  std::unique_lock lock(mutex_);
  why_closed_ = why;
  failure_ = Error(ErrorKind::kInvalidHandle, "The session is closed");
  const Seat seat = std::exchange(seat_, {});
  changed_.notify_all();
  lock.unlock();
}

std::optional<std::string> Session::why_closed() const {
  const std::scoped_lock lock(mutex_);
  return why_closed_;
}

void Session::AwaitEngine(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  const auto launched = [&] {
    return failure_ || (seat_.session && (!initializer_ || initializer_ == stop));
  };
  if (!changed_.wait(lock, stop, launched)) {
    throw Error(ErrorKind::kCancelled, "Stopped waiting for the engine");
  }
  if (failure_) throw Error(*failure_);
  if (const auto ending = seat_.engine->Ending()) {
    throw Error(ErrorKind::kUnavailable,
                fmt::format("This session's engine, {}, {}. Connect again to get a new one",
                            venue_.engine_id, *ending));
  }
}

}  // namespace foxtail::gateway
