#pragma once

#include <string_view>

#include "base/error.h"

// The failures of translation, in the words that clients search for.
namespace foxtail::worker {

[[nodiscard]] Error SyntaxError(std::string_view message);
[[nodiscard]] Error UnsupportedSql(std::string_view message);
[[nodiscard]] Error NoSuchTable(std::string_view as_written, std::string_view advice = {});
// For a failure of DESCRIBE `text`. SQLAlchemy does not quote names, so however the text was read,
// it may be the name of a missing table. Adds the note that says so, unless the cause lies
// elsewhere.
[[nodiscard]] Error MayBeMissingTable(const Error& error, std::string_view text);
// For LOCATION and its kin; `clause` is what the statement used.
[[nodiscard]] Error PathRefused(std::string_view clause);

// Throws unless `text` is UTF-8. `subject` starts the message.
void RequireUtf8(std::string_view text, std::string_view subject);

}  // namespace foxtail::worker
