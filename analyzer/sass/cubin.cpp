#include "sass/cubin.hpp"

#include <elf.h>

#include <array>
#include <cstring>
#include <set>
#include <vector>

#include "base/error.hpp"

namespace warpgauge {
namespace {

constexpr unsigned entry_point_flag = 0x10;
// Attributes in the .nv.info sections.
constexpr unsigned char sized_attribute = 4;
constexpr unsigned char externs_attribute = 0x0F;
constexpr unsigned char stack_attribute = 0x12;
constexpr unsigned char registers_attribute = 0x2F;

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw InputError("the cubin is truncated or corrupt");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

std::string_view c_string(std::string_view table, std::uint64_t offset) {
  const std::string_view rest = slice(table, offset, table.size() - std::min<std::uint64_t>(offset, table.size()));
  return rest.substr(0, rest.find('\0'));
}

struct Section {
  std::string_view name, bytes;
  Elf64_Shdr header;
};

std::vector<Section> read_sections(std::string_view bytes) {
  const auto elf = read_at<Elf64_Ehdr>(bytes, 0);
  const auto header_at = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(slice(bytes, elf.e_shoff, (index + 1) * sizeof(Elf64_Shdr)), index * sizeof(Elf64_Shdr));
  };
  const std::uint64_t count = elf.e_shnum != 0 ? elf.e_shnum : header_at(0).sh_size;
  const Elf64_Shdr names = header_at(elf.e_shstrndx != SHN_XINDEX ? elf.e_shstrndx : header_at(0).sh_link);
  std::vector<Section> sections;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Elf64_Shdr header = header_at(i);
    const std::string_view name = c_string(slice(bytes, names.sh_offset, names.sh_size), header.sh_name);
    // Relocatable cubins give sections without contents a type of NVIDIA's own.
    const bool no_contents = header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL || name == ".nv.global" ||
                             name.starts_with(".nv.shared") || name.starts_with(".nv.local") ||
                             has_text(name, ".merc.");
    sections.push_back(
        {name, no_contents ? std::string_view() : slice(bytes, header.sh_offset, header.sh_size), header});
  }
  return sections;
}

template <class T, class Change>
void change_at(std::string& bytes, std::uint64_t offset, Change change) {
  auto value = read_at<T>(bytes, offset);
  change(value);
  std::memcpy(&bytes[offset], &value, sizeof value);
}

// Adds at least `bytes` of zeros to the function's code, and moves the rest of the file back.
void lengthen(std::string& cubin, const Cubin::Function& function, std::uint64_t bytes) {
  constexpr std::uint64_t alignment = 1024;  // of any section
  const std::uint64_t more = (bytes + alignment - 1) / alignment * alignment;
  const auto start = static_cast<std::uint64_t>(function.code.data() - cubin.data());
  const std::uint64_t end = start + function.code.size();
  const auto elf = read_at<Elf64_Ehdr>(cubin, 0);
  const std::vector<Section> sections = read_sections(cubin);
  const auto move = [&](std::uint64_t& offset) { offset += offset >= end ? more : 0; };
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Section& section = sections[i];
    if (section.header.sh_type == SHT_SYMTAB && section.name == ".symtab")
      change_at<Elf64_Sym>(cubin, section.header.sh_offset + function.symbol * sizeof(Elf64_Sym),
                           [&](Elf64_Sym& symbol) { symbol.st_size += more; });
    change_at<Elf64_Shdr>(cubin, elf.e_shoff + i * sizeof(Elf64_Shdr), [&](Elf64_Shdr& header) {
      if (section.bytes.data() == function.code.data() && section.bytes.size() == function.code.size())
        header.sh_size += more;
      move(header.sh_offset);
    });
  }
  for (std::size_t i = 0; i < elf.e_phnum; ++i) {
    change_at<Elf64_Phdr>(cubin, elf.e_phoff + i * sizeof(Elf64_Phdr), [&](Elf64_Phdr& segment) {
      const std::uint64_t growth = segment.p_offset <= start && segment.p_offset + segment.p_filesz >= end ? more : 0;
      segment.p_filesz += growth;
      segment.p_memsz += growth;
      move(segment.p_offset);
    });
  }
  change_at<Elf64_Ehdr>(cubin, 0, [&](Elf64_Ehdr& header) {
    move(header.e_shoff);
    move(header.e_phoff);
  });
  cubin.insert(end, more, '\0');
}

template <class Visit>
void for_each_attribute(std::string_view info, Visit visit) {
  for (std::uint64_t at = 0; at + 4 <= info.size();) {
    const std::uint64_t size = info[at] == sized_attribute ? read_at<std::uint16_t>(info, at + 2) : 0;
    visit(static_cast<unsigned char>(info[at + 1]), slice(info, at + 4, size));
    at += 4 + size;
  }
}

class Tables {
 public:
  Tables(Cubin& cubin, std::string_view bytes) : cubin_(cubin), sections_(read_sections(bytes)) {
    for (const Section& section : sections_) {
      if (section.header.sh_type == SHT_SYMTAB && symbol_names_.empty()) read_symbols(section);
    }
    for (const Section& section : sections_) read_section(section);
    for (auto& entry : cubin_.functions) resolve_calls(entry.second);
  }

 private:
  void read_symbols(const Section& table) {
    if (table.header.sh_link >= sections_.size()) throw InputError("the cubin's symbol table is corrupt");
    for (std::uint32_t i = 0; i < table.bytes.size() / sizeof(Elf64_Sym); ++i) {
      const auto symbol = read_at<Elf64_Sym>(table.bytes, i * sizeof(Elf64_Sym));
      const std::string_view name =
          symbol_names_.emplace_back(c_string(sections_[table.header.sh_link].bytes, symbol.st_name));
      if (symbol.st_shndx >= sections_.size()) continue;
      const Section& home = sections_[symbol.st_shndx];
      const unsigned type = ELF64_ST_TYPE(symbol.st_info);
      if (type == STT_FUNC && symbol.st_shndx == SHN_UNDEF) externals_.insert(i);
      if (type == STT_FUNC && home.name.starts_with(".text.") && home.name.substr(6) == name) {
        Cubin::Function& function = cubin_.functions[std::string(name)];
        function.symbol = i;
        function.is_kernel = (symbol.st_other & entry_point_flag) != 0;
        function.code = home.bytes;
      } else if (type != STT_SECTION && symbol.st_size > 0 &&
                 (home.name.starts_with(".nv.global") || home.name == ".nv.constant3")) {
        cubin_.globals.emplace_back(name);
      }
    }
  }

  Cubin::Function* function_named(std::string_view name) {
    const auto found = cubin_.functions.find(std::string(name));
    return found == cubin_.functions.end() ? nullptr : &found->second;
  }

  void read_module_info(std::string_view info) {
    for_each_attribute(info, [this](unsigned char attribute, std::string_view value) {
      if (attribute != registers_attribute && attribute != stack_attribute) return;
      const auto symbol = read_at<std::uint32_t>(value, 0);
      Cubin::Function* function = symbol < symbol_names_.size() ? function_named(symbol_names_[symbol]) : nullptr;
      if (function == nullptr) return;
      const auto number = read_at<std::int32_t>(value, 4);  // -1 with recursion
      if (number >= 0) (attribute == registers_attribute ? function->registers : function->stack_bytes) = number;
    });
  }

  void read_section(const Section& section) {
    const auto owner = [&](std::string_view prefix) {
      return section.name.starts_with(prefix) ? function_named(section.name.substr(prefix.size())) : nullptr;
    };
    if (section.name == ".nv.info") read_module_info(section.bytes);
    if (section.name.starts_with(".nv_debug_ptx_txt") && cubin_.ptx.empty()) cubin_.ptx = section.bytes;
    if (section.name == ".nv_debug_info_reg_sass") cubin_.debug_build = true;
    if (section.name == ".note.nv.tkinfo") {
      if (const std::size_t at = section.bytes.find("release "); at != std::string_view::npos) {
        cubin_.compiler = concat("CUDA ", c_string(section.bytes, at));
      }
    }
    if (section.name == ".nv.callgraph") {
      for (std::uint64_t at = 0; at + 8 <= section.bytes.size(); at += 8) {
        callees_[read_at<std::uint32_t>(section.bytes, at)].push_back(read_at<std::uint32_t>(section.bytes, at + 4));
      }
    }
    if (Cubin::Function* function = owner(".nv.shared."))
      function->shared_bytes = static_cast<std::uint32_t>(section.header.sh_size);
    if (const Cubin::Function* function = owner(".nv.info.")) {
      for_each_attribute(section.bytes, [&](unsigned char attribute, std::string_view value) {
        for (std::uint64_t at = 0; attribute == externs_attribute && at + 4 <= value.size(); at += 4) {
          callees_[function->symbol].push_back(read_at<std::uint32_t>(value, at));
        }
      });
    }
  }

  void resolve_calls(Cubin::Function& function) {
    std::set<std::uint32_t> seen{0, function.symbol};
    for (std::vector<std::uint32_t> open{function.symbol}; !open.empty();) {
      const std::uint32_t caller = open.back();
      open.pop_back();
      for (const std::uint32_t callee : callees_[caller]) {
        if (callee >= symbol_names_.size() || !seen.insert(callee).second) continue;
        function.calls.emplace_back(symbol_names_[callee]);
        if (externals_.contains(callee)) function.externals.emplace_back(symbol_names_[callee]);
        open.push_back(callee);
      }
    }
  }

  Cubin& cubin_;
  std::vector<Section> sections_;
  std::vector<std::string_view> symbol_names_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> callees_;
  std::set<std::uint32_t> externals_;
};

// `matches` gets the low nine bits of the opcode, which are the same from sm_75 to sm_120, and the instruction's upper
// half.
template <class Matches>
bool has_instruction(const Cubin& cubin, const std::string& function, Matches matches) {
  Strings names = cubin.functions.at(function).calls;
  names.push_back(function);
  for (const std::string& name : names) {
    const std::string_view code = cubin.functions.contains(name) ? cubin.functions.at(name).code : "";
    for (std::uint64_t at = 0; at + instruction_bytes <= code.size(); at += instruction_bytes) {
      if (matches(read_at<std::uint16_t>(code, at) & 0x1FFU, read_at<std::uint64_t>(code, at + 8))) return true;
    }
  }
  return false;
}

}  // namespace

bool Cubin::is_cubin(std::string_view bytes) {
  return bytes.size() >= sizeof(Elf64_Ehdr) && bytes.starts_with(ELFMAG) && bytes[EI_CLASS] == ELFCLASS64 &&
         read_at<Elf64_Ehdr>(bytes, 0).e_machine == EM_CUDA;
}

Cubin::Cubin(std::string_view bytes) {
  if (!is_cubin(bytes)) throw InputError("not a cubin");
  const auto elf = read_at<Elf64_Ehdr>(bytes, 0);
  constexpr unsigned abi_with_moved_arch = 8;
  arch = concat("sm_", (elf.e_ident[EI_ABIVERSION] >= abi_with_moved_arch ? elf.e_flags >> 8U : elf.e_flags) & 0xFFU);
  const Tables tables(*this, bytes);
  // From sm_90 on, a linked kernel's shared section starts with the part that the driver reserves.
  constexpr std::uint32_t reserved_shared = 1024;
  if (elf.e_type != ET_EXEC || parse_number(arch.substr(3)) < 90) return;
  for (auto& [name, function] : functions)
    function.shared_bytes -= function.shared_bytes >= reserved_shared ? reserved_shared : 0;
}

bool Cubin::uses_images(const std::string& function) const {
  return has_instruction(*this, function, [](unsigned opcode, std::uint64_t /*upper*/) {
    return (opcode >= 0x160 && opcode <= 0x16D) || (opcode >= 0x198 && opcode <= 0x1A0);
  });
}

bool Cubin::signals_host(const std::string& function) const {
  constexpr auto writes =
      std::to_array<unsigned>({0x185, 0x186, 0x18A, 0x18B, 0x18E, 0x1A2, 0x1A3, 0x1A6, 0x1A8, 0x1A9});
  constexpr unsigned fence = 0x192;
  const unsigned system_scope = arch == "sm_75" ? 0xB : 0xA;
  return has_instruction(*this, function, [&](unsigned opcode, std::uint64_t upper) {
    return opcode == fence ? (upper >> 12U & 7U) == 3
                           : contains(writes, opcode) && (upper >> 13U & 15U) >= system_scope;
  });
}

std::string with_patches(std::string cubin, const std::string& function, const std::vector<Patch>& patches) {
  std::uint64_t end = 0;
  for (const Patch& patch : patches) end = std::max<std::uint64_t>(end, patch.offset + instruction_bytes);
  if (const Cubin::Function old = Cubin(cubin).functions.at(function); end > old.code.size())
    lengthen(cubin, old, end - old.code.size());
  const std::string_view code = Cubin(cubin).functions.at(function).code;
  for (const Patch& patch : patches) {
    const std::array words{patch.low, patch.high};
    const auto at = static_cast<std::size_t>(slice(code, patch.offset, sizeof words).data() - cubin.data());
    std::memcpy(&cubin[at], words.data(), sizeof words);
  }
  return cubin;
}

std::uint32_t control_bits(std::string_view code, std::uint32_t offset) {
  constexpr unsigned first_bit = 105 - 64;
  return static_cast<std::uint32_t>(read_at<std::uint64_t>(code, std::uint64_t{offset} + 8) >> first_bit) & 0x1FFFFFU;
}

}  // namespace warpgauge
