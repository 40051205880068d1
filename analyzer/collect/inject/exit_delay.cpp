#include "collect/inject/exit_delay.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <span>

#include "base/text.hpp"

namespace warpgauge {
namespace {

std::atomic<void (*)()> before_exit{nullptr};

template <void (*End)(int)>
void delayed(int status) {
  before_exit.load()();
  End(status);
}

using Exit = void (*)(int);

Exit replacement_of(std::string_view name) {
  if (name == "_exit" || name == "_Exit") return delayed<_exit>;
  return name == "quick_exit" ? delayed<quick_exit> : nullptr;
}

// The loader has made the whole pages of the RELRO segment read-only.
void write_slot(const dl_phdr_info& object, ElfW(Addr) slot, Exit function) {
  const auto page_size = static_cast<ElfW(Addr)>(getpagesize());
  const auto page_of = [page_size](ElfW(Addr) address) { return address / page_size * page_size; };
  bool is_read_only = false;
  for (const auto& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    const ElfW(Addr) start = object.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_RELRO)
      is_read_only = slot >= page_of(start) && slot < page_of(start + segment.p_memsz);
  }
  void* const page = reinterpret_cast<void*>(page_of(slot));
  if (is_read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  std::atomic_ref(*reinterpret_cast<Exit*>(slot)) = function;
  if (is_read_only) mprotect(page, page_size, PROT_READ);
}

// Changes the object's global offset table. Other libraries are left alone: another thread may be relocating them.
int redirect_exits(dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
  if (object->dlpi_name[0] != 0 && !has_text(object->dlpi_name, "/libpython")) return 0;
  std::map<ElfW(Sxword), ElfW(Xword)> tags;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    // The loader turns the table's offsets into addresses only if it may write to it.
    if (segment.p_type != PT_DYNAMIC || (segment.p_flags & PF_W) == 0) continue;
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object->dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry)
      tags[entry->d_tag] = entry->d_un.d_val;
  }
  if (tags.contains(DT_TEXTREL)) return 0;
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(tags[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(tags[DT_STRTAB]);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const auto& relocation :
         std::span(reinterpret_cast<const ElfW(Rela)*>(tags[table]), tags[size] / sizeof(ElfW(Rela)))) {
      const auto symbol = ELF64_R_SYM(relocation.r_info);
      if (const Exit function = symbol != 0 ? replacement_of(names + symbols[symbol].st_name) : nullptr)
        write_slot(*object, object->dlpi_addr + relocation.r_offset, function);
    }
  }
  return 0;
}

}  // namespace

void call_before_abrupt_exit(void (*before)()) {
  if (before_exit.exchange(before) == nullptr) dl_iterate_phdr(redirect_exits, nullptr);
}

}  // namespace warpgauge
