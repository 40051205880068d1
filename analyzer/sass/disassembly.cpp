#include "sass/disassembly.hpp"

#include <charconv>
#include <set>

#include "base/error.hpp"
#include "base/process.hpp"
#include "sass/cubin.hpp"
#include "sass/instruction.hpp"
#include "sass/integer_division.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_embedded_bytes = std::size_t{1} << 30U;

std::uint32_t leading_number(std::string_view text, int base) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

class ListingReader {
 public:
  explicit ListingReader(std::vector<FunctionCode>& functions) {
    for (auto& function : functions) by_name_[function.name] = &function;
  }

  void read(std::string_view line) {
    if (line.starts_with(".section\t") || line.starts_with(".section ")) {
      const std::string_view section = trim(line.substr(8, line.find(',') - 8));
      const auto found = by_name_.find(section.starts_with(".text.") ? section.substr(6) : "");
      function_ = found != by_name_.end() ? found->second : nullptr;
      next_ = {};
    }
    if (function_ == nullptr) return;
    if (line.starts_with("//## File \"")) {
      read_place(line.substr(11));
    } else if (line.starts_with("/*")) {
      read_instruction(line);
    } else if (line.ends_with(':') && !line.starts_with(".text.") &&
               line.substr(0, line.size() - 1) != function_->name) {
      next_.label += concat(next_.label.empty() ? "" : " ", line.substr(0, line.size() - 1));
    }
  }

 private:
  // For inlined code, nvdisasm prints one "//## File" comment per level, innermost first. A source or PTX location
  // applies until the next location of the same kind.
  void read_place(std::string_view comment) {
    constexpr std::string_view separator = "\", line ";
    const std::size_t end = comment.find(separator);
    if (end == std::string_view::npos) return;
    const std::uint32_t line = leading_number(comment.substr(end + separator.size()), 10);
    if (comment.starts_with(".nv_debug_ptx_txt")) {
      next_.ptx_line = line;
      return;
    }
    if (!std::exchange(in_places_, true)) next_.places.clear();
    if (line > 0) next_.places.push_back(function_->place(std::string(comment.substr(0, end)), line));
  }

  void read_instruction(std::string_view line) {
    const std::size_t start = line.find("*/");
    const std::size_t index = leading_number(line.substr(2), 16) / instruction_bytes;
    if (start == std::string_view::npos || index >= function_->instructions.size()) return;
    Instruction& instruction = function_->instructions[index];
    for (const char c : trim(line.substr(start + 2, line.rfind(';') - start - 2))) {
      if (c != ' ' || !instruction.text.ends_with(' ')) instruction.text += c;
    }
    instruction.label = std::exchange(next_.label, "");
    instruction.places = next_.places;
    instruction.ptx_line = next_.ptx_line;
    in_places_ = false;
  }

  std::map<std::string_view, FunctionCode*> by_name_;
  FunctionCode* function_ = nullptr;
  Instruction next_;
  bool in_places_ = false;
};

// Stores the PTX lines that the instructions come from. Short gaps between them are filled in; a long gap is probably
// another function.
void attach_ptx(FunctionCode& function, const Strings& ptx) {
  constexpr std::uint32_t widest_gap = 24;
  std::set<std::uint32_t> used;
  for (const auto& instruction : function.instructions) {
    if (instruction.ptx_line > 0 && instruction.ptx_line <= ptx.size()) used.insert(instruction.ptx_line);
  }
  std::uint32_t previous = 0;
  for (const std::uint32_t line : used) {
    for (std::uint32_t at = previous > 0 && line - previous <= widest_gap ? previous + 1 : line; at <= line; ++at) {
      if (!trim(ptx[at - 1]).empty()) function.ptx[at] = trim(ptx[at - 1]);
    }
    previous = line;
  }
}

// Functions are padded with a branch to itself and NOPs.
void drop_padding(FunctionCode& function) {
  auto& all = function.instructions;
  while (!all.empty() && all.back().text == "NOP") all.pop_back();
  if (!all.empty() && !all.back().label.empty() && all.back().text == concat("BRA `(", all.back().label, ")"))
    all.pop_back();
}

}  // namespace

void read_listing(std::string_view listing, std::vector<FunctionCode>& functions) {
  ListingReader reader(functions);
  for (const auto& line : lines_of(listing)) reader.read(trim(line));
}

std::vector<FunctionCode> disassemble(std::string_view cubin, const Strings& names,
                                      const std::optional<Path>& nvdisasm) {
  const Cubin tables(cubin);
  std::vector<FunctionCode> functions;
  Strings symbols;
  for (const auto& name : names) {
    const auto found = tables.functions.find(name);
    if (found == tables.functions.end()) continue;
    const Cubin::Function& entry = found->second;
    functions.push_back({"", name, tables.arch, tables.compiler, tables.debug_build, entry.registers, entry.stack_bytes,
                         entry.shared_bytes});
    for (std::uint32_t offset = 0; offset + instruction_bytes <= entry.code.size(); offset += instruction_bytes) {
      functions.back().instructions.push_back({offset, "", control_bits(entry.code, offset)});
    }
    symbols.push_back(std::to_string(entry.symbol));
  }
  if (!nvdisasm || functions.empty()) return functions;

  const TemporaryFolder folder;
  write_file(folder.path() / "module.cubin", cubin);
  Strings command{nvdisasm->string(), "-c", "-gi", "-gp", folder.path() / "module.cubin"};
  if (functions.size() < tables.functions.size()) command.insert(command.end(), {"-fun", join(symbols, ",")});
  read_listing(run_tool(command), functions);
  const Strings ptx = split(tables.ptx, '\0');
  for (auto& function : functions) {
    drop_padding(function);
    attach_ptx(function, ptx);
  }
  return functions;
}

std::vector<EmbeddedFile> extract_embedded(const Path& binary, bool ptx, const std::string& arch,
                                           const Path& cuobjdump) {
  const TemporaryFolder folder;
  run_tool({cuobjdump.string(), ptx ? "-xptx" : "-xelf", "all", std::filesystem::absolute(binary).string()},
           folder.path());
  std::vector<EmbeddedFile> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    // cuobjdump gives the files names such as program.2.sm_90.cubin.
    EmbeddedFile file{entry.path().filename().string(), split(entry.path().stem().string(), '.').back(), ""};
    if (arch.empty() || file.arch == arch || file.arch == arch + "a")
      file.bytes = read_file(entry.path(), max_embedded_bytes);
    files.push_back(std::move(file));
  }
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return files;
}

std::map<std::string, Lines> read_sources(const std::vector<FunctionCode>& functions, bool whole_files,
                                          const std::map<std::string, std::string>& texts) {
  constexpr std::uint32_t lines_of_context = 3;
  std::map<std::string, std::set<std::uint32_t>> wanted;
  for (const auto& function : functions) {
    const bool calls_triton = std::any_of(function.files.begin(), function.files.end(), is_tritons_own);
    std::map<std::pair<std::uint32_t, std::uint32_t>, bool> divides_at;
    for (const auto& instruction : function.instructions) {
      for (const auto& [file, line] : instruction.places)
        divides_at[{file, line}] |= calls_long_division(instruction.text);
    }
    for (const auto& [place, divides] : divides_at) {
      const auto [file, line] = place;
      const bool lost = divides || (calls_triton && !is_tritons_own(function.files[file]));
      const std::uint32_t last = line + std::max(lost ? lines_to_lost_statement : 0, lines_of_context);
      for (std::uint32_t next = line - std::min(line, lines_of_context); next <= last; ++next)
        wanted[function.files[file]].insert(next);
    }
  }
  std::map<std::string, Lines> sources;
  for (const auto& [path, numbers] : wanted) {
    const Strings lines = lines_of(texts.contains(path) ? texts.at(path) : read_file_start(path, max_source_bytes));
    for (std::uint32_t number = 1; number <= lines.size(); ++number) {
      if (whole_files || numbers.contains(number)) sources[path][number] = lines[number - 1];
    }
  }
  return sources;
}

}  // namespace warpgauge
