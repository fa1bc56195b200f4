#include "base/log_scope.h"

#include <utility>

namespace foxtail {
namespace {

const LogScope*& Innermost() {
  thread_local const LogScope* scope = nullptr;
  return scope;
}

}  // namespace

LogScope::LogScope(std::string session, std::string operation)
    : outer_(std::exchange(Innermost(), this)),
      session_(std::move(session)),
      operation_(std::move(operation)) {
  if (outer_ == nullptr) return;
  if (session_.empty()) session_ = outer_->session_;
  // An operation belongs to one session.
  if (operation_.empty() && session_ == outer_->session_) operation_ = outer_->operation_;
  batch_ = outer_->batch_;
}

LogScope::LogScope(Batch batch) : LogScope(std::string()) { batch_ = std::move(batch.id); }

LogScope::~LogScope() { Innermost() = outer_; }

const LogScope* LogScope::Current() { return Innermost(); }

}  // namespace foxtail
