#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "capture/experiment.hpp"

namespace warpgauge {

// The functions, variables and attributes in a cubin's ELF tables. The bytes must outlive this object. Throws
// InputError if they are malformed.
class Cubin {
 public:
  struct Function {
    std::uint32_t symbol = 0;
    bool is_kernel = false;
    std::string_view code;
    std::optional<std::uint32_t> registers, stack_bytes;
    std::uint32_t shared_bytes = 0;
    Strings calls;      // everything that it can call, directly or not
    Strings externals;  // the callees that the driver provides, such as malloc and vprintf
  };

  explicit Cubin(std::string_view bytes);
  static bool is_cubin(std::string_view bytes);
  // Whether the function, or one that it calls, has an instruction for a texture or a surface.
  [[nodiscard]] bool uses_images(const std::string& function) const;
  // The same for a volatile store, or an atomic or fence of system scope. Without one, a kernel cannot tell a CPU
  // thread anything while it runs.
  [[nodiscard]] bool signals_host(const std::string& function) const;

  std::map<std::string, Function> functions;
  Strings globals;  // __device__, __managed__ and __constant__ variables
  std::string arch, compiler;
  bool debug_build = false;
  std::string_view ptx;  // lines that end in NUL; present with -lineinfo
};

// The cubin with other instructions in one function, which grows if some lie beyond its end.
std::string with_patches(std::string cubin, const std::string& function, const std::vector<Patch>& patches);

// The scheduling fields (bits 105 to 125) of the instruction at `offset`.
std::uint32_t control_bits(std::string_view code, std::uint32_t offset);

inline constexpr std::uint32_t instruction_bytes = 16;

}  // namespace warpgauge
