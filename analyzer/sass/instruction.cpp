#include "sass/instruction.hpp"

#include <array>
#include <utility>

namespace warpgauge {
namespace {

std::optional<unsigned> scoreboard(std::uint32_t bits) {
  return (bits & 7U) < scoreboard_count ? std::optional(bits & 7U) : std::nullopt;
}

bool is_library_path(std::string_view path) {
  constexpr auto markers = std::to_array<std::string_view>(
      {"/include/crt/", "/include/cuda", "/include/cccl/", "/include/sm_", "/include/cooperative_groups",
       "/include/device_", "/include/cub/", "/include/thrust/", "/include/c++/", "/targets/", "/bin/../include/",
       "/triton/language/", "/_inductor/runtime/"});
  return std::any_of(markers.begin(), markers.end(),
                     [path](std::string_view marker) { return has_text(path, marker); });
}

}  // namespace

Control::Control(std::uint32_t bits)
    : stall_cycles(bits & 15U),
      yields((bits >> 4U & 1U) == 0),
      write_scoreboard(scoreboard(bits >> 5U)),
      read_scoreboard(scoreboard(bits >> 8U)),
      wait_mask(bits >> 11U & 63U) {}

std::string Control::text() const {
  std::string waits;
  for (unsigned i = 0; i < scoreboard_count; ++i) waits += (wait_mask >> i & 1U) != 0 ? std::to_string(i) : "-";
  const auto board = [](std::optional<unsigned> number) { return number ? std::to_string(*number) : "-"; };
  return concat("[B", waits, ":R", board(read_scoreboard), ":W", board(write_scoreboard), ':', yields ? 'Y' : '-', ":S",
                stall_cycles < 10 ? "0" : "", stall_cycles, ']');
}

bool is_predicated(std::string_view text) { return text.starts_with('@'); }

std::string_view mnemonic_of(std::string_view text) {
  if (is_predicated(text)) text.remove_prefix(text.find(' ') + 1);
  return text.substr(0, text.find(' '));
}

std::string_view opcode_of(std::string_view text) { return mnemonic_of(text).substr(0, mnemonic_of(text).find('.')); }

unsigned access_width(std::string_view text) {
  const bool is_atomic = has_text(opcode_of(text), "ATOM") || has_text(opcode_of(text), "RED");
  for (const auto& modifier : split(mnemonic_of(text), '.')) {
    if (modifier == "U8" || modifier == "S8") return 1;
    if (modifier == "U16" || modifier == "S16") return 2;
    if (modifier == "64" || modifier == "F64" || (is_atomic && (modifier == "S64" || modifier == "U64"))) return 8;
    if (modifier == "128") return 16;
    if (modifier == "256") return 32;
  }
  return 4;
}

std::string stack_slot(const std::string& text) {
  const std::size_t at = std::min(text.find("[R1]"), text.find("[R1+0x"));
  return at == std::string::npos ? "" : text.substr(at, text.find(']', at) - at);
}

Strings register_kinds(std::string_view text) {
  std::string words(text);
  std::replace_if(
      words.begin(), words.end(), [](char c) { return contains(std::string_view("@!,]-+|~.()"), c); }, ' ');
  Strings kinds;
  for (const auto& word : split(replace_all(words, "[", "[ "), ' ')) {
    const auto numbered = [&word](std::string_view prefix) {
      return word.size() > prefix.size() && word.starts_with(prefix) &&
             word.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    };
    if (numbered("R")) kinds.emplace_back("R");
    if (numbered("UR")) kinds.emplace_back("UR");
    if (word.starts_with("SR_")) kinds.emplace_back("SR");
    if (numbered("P") || numbered("UP")) kinds.emplace_back("P");
    if (word == "c[" || word == "cx[") kinds.emplace_back("C");
  }
  Strings ordered;
  for (const char* kind : {"R", "UR", "SR", "P", "C"}) {
    if (contains(kinds, kind)) ordered.emplace_back(kind);
  }
  return ordered;
}

std::optional<SourcePlace> user_place(const FunctionCode& function, const Instruction& instruction) {
  if (instruction.places.empty()) return std::nullopt;
  return *std::find_if(instruction.places.begin(), instruction.places.end() - 1,
                       [&](const SourcePlace& place) { return !is_library_path(function.files[place.file]); });
}

std::optional<SourcePlace> calling_place(const FunctionCode& function, const Instruction& instruction) {
  bool is_first = true;
  for (const SourcePlace& place : instruction.places) {
    if (!is_library_path(function.files[place.file]) && !std::exchange(is_first, false)) return place;
  }
  return std::nullopt;
}

bool is_tritons_own(std::string_view path) { return has_text(path, "/triton/language/"); }

std::optional<std::size_t> index_at(const FunctionCode& function, std::uint32_t offset) {
  const auto& all = function.instructions;
  const auto found = std::lower_bound(all.begin(), all.end(), offset,
                                      [](const Instruction& i, std::uint32_t o) { return i.offset < o; });
  return found != all.end() && found->offset == offset ? std::optional(static_cast<std::size_t>(found - all.begin()))
                                                       : std::nullopt;
}

}  // namespace warpgauge
