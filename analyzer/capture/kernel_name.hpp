#pragma once

#include <string>
#include <string_view>

namespace warpgauge {

enum class NameBase { function, demangled, mangled };

struct KernelName {
  explicit KernelName(const std::string& mangled_name);

  std::string mangled;
  std::string demangled;  // void ns::transpose<0>(float const*, float*, int)
  std::string function;   // transpose
  std::string brief;      // transpose<0>: for people, at most about 80 characters
  std::string identity;   // the demangled name without hashes that change from build to build

  [[nodiscard]] const std::string& in(NameBase base) const;
};

// Extracts the bare function name, such as "transpose", from a KernelName's `demangled` or `identity`.
std::string function_in(std::string_view demangled);
// "thrust" for `int thrust::detail::count<app::Less>(int*)`, and "" for a function in the global namespace.
std::string outermost_scope_in(std::string_view demangled);

}  // namespace warpgauge
