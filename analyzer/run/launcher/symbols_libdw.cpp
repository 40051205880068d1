// libdw is opened at run time, so that a build or a wheel also runs on a machine that lacks it.

#include "run/launcher/symbols.hpp"

#if __has_include(<elfutils/libdwfl.h>)

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <memory>

#include "base/files.hpp"

namespace warpgauge {
namespace {

void* libdw() {
  static void* const library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  return library;
}

#define LIBDW(function) reinterpret_cast<decltype(&(function))>(dlsym(libdw(), #function))

// The functions of `scope` that hold the address, from the outermost to the innermost that was inlined.
void add_functions_at(Dwarf_Die scope, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  const auto next = LIBDW(dwarf_siblingof);
  const auto tag_of = LIBDW(dwarf_tag);
  const auto holds = LIBDW(dwarf_haspc);
  for (int status = LIBDW(dwarf_child)(&scope, &child); status == 0; status = next(&child, &child)) {
    const int tag = tag_of(&child);
    const bool is_inside = holds(&child, address) > 0;
    if (is_inside && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)) functions.push_back(child);
    // DWARF nests a lambda inside the function that defines it, although its code lies outside that function's address
    // range. So also search the children that do not contain the address.
    const std::size_t found = functions.size();
    if (is_inside || found == 0) add_functions_at(child, address, functions);
    if (is_inside || functions.size() > found) return;
  }
}

std::string symbol_of(Dwarf_Die function) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* text = LIBDW(dwarf_formstring)(LIBDW(dwarf_attr_integrate)(&function, name, &attribute)))
      return text;
  }
  return "";
}

Dwarf_Word number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(&entry, name, &attribute), &number);
  return number;
}

std::vector<CodePlace> places_in(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Attribute attribute;
  const char* folder = LIBDW(dwarf_formstring)(LIBDW(dwarf_attr)(&unit, DW_AT_comp_dir, &attribute));
  const auto place = [folder](const char* file, Dwarf_Word line) -> CodePlace {
    if (file == nullptr || line == 0) return {};
    return {"", Path(folder != nullptr ? folder : "") / file, static_cast<std::uint32_t>(line)};
  };
  Dwarf_Line* row = LIBDW(dwarf_getsrc_die)(&unit, address);
  int line = 0;
  LIBDW(dwarf_lineno)(row, &line);
  std::vector<CodePlace> places{place(LIBDW(dwarf_linesrc)(row, nullptr, nullptr), static_cast<Dwarf_Word>(line))};

  Dwarf_Files* files = nullptr;
  LIBDW(dwarf_getsrcfiles)(&unit, &files, nullptr);
  std::vector<Dwarf_Die> functions;
  add_functions_at(unit, address, functions);
  for (; functions.size() > 1; functions.pop_back()) {
    const Dwarf_Die inlined = functions.back();
    places.back().symbol = symbol_of(inlined);
    places.push_back(place(LIBDW(dwarf_filesrc)(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr),
                           number_of(inlined, DW_AT_call_line)));
  }
  return places;
}

}  // namespace

std::optional<CodePlaces> look_up_with_libdw(const std::string& file, const std::set<std::uint64_t>& addresses) {
  if (libdw() == nullptr) return std::nullopt;
  // libdw's usual search for separate debug files may ask a debuginfod server, so only the file itself is read.
  const Dwfl_Callbacks callbacks{.find_debuginfo = [](auto...) { return -1; }};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(LIBDW(dwfl_begin)(&callbacks), LIBDW(dwfl_end));
  Dwfl_Module* module = LIBDW(dwfl_report_elf)(session.get(), file.c_str(), file.c_str(), -1, 0, true);
  LIBDW(dwfl_report_end)(session.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  if (LIBDW(dwfl_module_getdwarf)(module, &bias) == nullptr) return std::nullopt;

  // Clang writes no address index (.debug_aranges), so search every compilation unit.
  CodePlaces places;
  const auto holds = LIBDW(dwarf_haspc);
  for (Dwarf_Die* unit = nullptr; (unit = LIBDW(dwfl_module_nextcu)(module, unit, &bias)) != nullptr;) {
    for (const std::uint64_t address : addresses) {
      if (holds(unit, address - bias) > 0 && !places.contains(address))
        places[address] = places_in(*unit, address - bias);
    }
  }
  for (const std::uint64_t address : addresses) {
    if (places[address].empty()) places[address].emplace_back();
    if (const char* symbol = LIBDW(dwfl_module_addrname)(module, address)) places[address].back().symbol = symbol;
  }
  return places;
}

#undef LIBDW

}  // namespace warpgauge

#else

std::optional<warpgauge::CodePlaces> warpgauge::look_up_with_libdw(const std::string& /*file*/,
                                                                   const std::set<std::uint64_t>& /*addresses*/) {
  return std::nullopt;
}

#endif
