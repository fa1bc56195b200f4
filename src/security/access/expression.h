#pragma once

#include <string>
#include <string_view>

// The SQL of filters and masks. Only an engine can tell whether it is valid.
namespace foxtail::security::access {

// Throws Error if it is plainly not one expression, or if the engines would read it differently.
void CheckExpression(std::string_view sql);

// A checked expression with plain spaces for its blanks, and a literal for current_user().
[[nodiscard]] std::string ExpressionFor(std::string_view sql, std::string_view user);

}  // namespace foxtail::security::access
