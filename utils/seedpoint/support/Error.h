// The tool's own failures. main reports one and exits with status 2.
#ifndef SEEDPOINT_SUPPORT_ERROR_H
#define SEEDPOINT_SUPPORT_ERROR_H

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace seedpoint::tool {

template <class... Ts>
[[noreturn]] void fail(fmt::format_string<Ts...> Format, Ts &&...Args) {
  throw std::runtime_error(fmt::format(Format, std::forward<Ts>(Args)...));
}

/// Fails with "cannot ACTION 'SUBJECT'" and the reason that errno gives.
[[noreturn]] inline void failSystem(const char *Action,
                                    std::string_view Subject) {
  const int Code = errno;
  fail("cannot {} '{}': {}", Action, Subject,
       std::generic_category().message(Code));
}

} // namespace seedpoint::tool

#endif
