#pragma once

#include <string>
#include <string_view>

namespace foxtail::security {

// A statement or a message without the secrets that it labels as such: the value after a name like
// `password` or `fs.s3a.secret.key`, and the password in a URL. All else stays as it is.
[[nodiscard]] std::string Redacted(std::string_view text);

}  // namespace foxtail::security
