#include "sass/ptx.hpp"

namespace warpgauge {

std::string ptx_of(const Cubin& cubin, const std::string& kernel, std::optional<unsigned> registers) {
  enum class Inside { module, own_kernel, something_else };
  Inside inside = Inside::module;
  bool is_found = false;
  std::ptrdiff_t depth = 0;
  std::string ptx;
  for (const auto& whole_line : split(cubin.ptx, '\0')) {
    const std::string_view line = trim(std::string_view(whole_line).substr(0, whole_line.find("//")));
    if (depth == 0 && (has_text(line, ".entry ") || line.starts_with(".section")))
      inside = has_text(line, concat(".entry ", kernel, '(')) ? Inside::own_kernel : Inside::something_else;
    const bool is_heading = inside == Inside::own_kernel && depth == 0;
    const bool is_bound =
        line.starts_with(".maxntid") || line.starts_with(".minnctapersm") || line.starts_with(".maxnreg");
    if (is_heading && registers && line.starts_with('{')) ptx += concat(".maxnreg ", *registers, '\n');
    if (inside != Inside::something_else && !line.empty() && !(is_heading && registers && is_bound))
      ptx += concat(line, '\n');
    is_found = is_found || is_heading;
    depth += std::count(line.begin(), line.end(), '{') - std::count(line.begin(), line.end(), '}');
    if (depth == 0 && has_text(line, "}")) inside = Inside::module;
  }
  return is_found ? ptx : "";
}

}  // namespace warpgauge
