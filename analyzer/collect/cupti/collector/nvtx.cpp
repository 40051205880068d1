#include "collect/cupti/collector/collector.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <mutex>
#include <set>

#include "collect/origins/calling_library.hpp"
#include "collect/origins/origins.hpp"
#include "collect/origins/torch_observer.hpp"

namespace warpgauge {
namespace {

NvtxRanges* open_ranges = nullptr;
std::atomic<nvtxRangeId_t> next_range{1};
thread_local int depth = 0;

// Domains and registered strings are handles of our choosing: the address of their text.
const std::string* intern(std::string text) {
  static auto& texts = *new std::set<std::string>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return &*texts.insert(std::move(text)).first;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }
std::string text_of(const wchar_t* text) {
  std::string narrow;
  for (; text != nullptr && *text != 0; ++text) narrow += *text < 128 ? static_cast<char>(*text) : '?';
  return narrow;
}
std::string handle_text(const void* handle) {
  return handle != nullptr ? *static_cast<const std::string*>(handle) : "";
}
std::string text_of(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return "";
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED ? handle_text(event->message.registered) : "";
}

template <class Name, bool ByObserver = false>
int push_in(const void* domain, const Name* name) {
  const overhead::Scope holds_program_up;
  NvtxRange range{handle_text(domain), text_of(name)};
  if (domain != nullptr || enter_range(range.name, ByObserver)) {
    open_ranges->push(std::this_thread::get_id(), std::move(range));
    note_own_range();
  }
  return depth++;
}
template <bool ByObserver = false>
int pop_in(const void* domain) {
  const overhead::Scope holds_program_up;
  if (domain != nullptr || leave_range(ByObserver)) {
    open_ranges->pop(std::this_thread::get_id(), handle_text(domain));
    note_own_range();
  }
  return depth > 0 ? --depth : -1;
}
template <class Name>
nvtxRangeId_t start_in(const void* domain, const Name* name) {
  const nvtxRangeId_t id = next_range++;
  open_ranges->start(id, {handle_text(domain), text_of(name)});
  note_own_range();
  return id;
}
void end_in(const void* /*domain*/, nvtxRangeId_t id) {
  open_ranges->end(id);
  note_own_range();
}

template <class Name, bool ByObserver>
int push(const Name* name) {
  return push_in<Name, ByObserver>(nullptr, name);
}
template <bool ByObserver>
int pop() {
  return pop_in<ByObserver>(nullptr);
}
template <class Name>
nvtxRangeId_t start(const Name* name) {
  return start_in(nullptr, name);
}
void end(nvtxRangeId_t id) { end_in(nullptr, id); }
template <class Name>
const void* create_domain(const Name* name) {
  return intern(text_of(name));
}
template <class Name>
const void* register_string(const void* /*domain*/, const Name* name) {
  return intern(text_of(name));
}

}  // namespace

int connect_nvtx(void* get_export_table, NvtxRanges& ranges) {
  open_ranges = &ranges;
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(
      reinterpret_cast<NvtxGetExportTableFunc_t>(get_export_table)(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  const auto set = [&](unsigned id, auto* function) {
    if (id < size && table[id] != nullptr) *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) != 0) {
    const auto set_stack = [&]<bool ByObserver>(std::bool_constant<ByObserver>) {
      set(NVTX_CBID_CORE_RangePushA, &push<char, ByObserver>);
      set(NVTX_CBID_CORE_RangePushW, &push<wchar_t, ByObserver>);
      set(NVTX_CBID_CORE_RangePushEx, &push<nvtxEventAttributes_t, ByObserver>);
      set(NVTX_CBID_CORE_RangePop, &pop<ByObserver>);
    };
    // Each library has a table of its own. torch.cuda.nvtx uses that of libtorch_python.
    const bool holds_observer = library_at(get_export_table).value_or("").starts_with("libtorch_cuda");
    holds_observer ? set_stack(std::true_type()) : set_stack(std::false_type());
    set(NVTX_CBID_CORE_RangeStartA, &start<char>);
    set(NVTX_CBID_CORE_RangeStartW, &start<wchar_t>);
    set(NVTX_CBID_CORE_RangeStartEx, &start<nvtxEventAttributes_t>);
    set(NVTX_CBID_CORE_RangeEnd, &end);
  }
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) != 0) {
    set(NVTX_CBID_CORE2_DomainRangePushEx, &push_in<nvtxEventAttributes_t>);
    set(NVTX_CBID_CORE2_DomainRangePop, &pop_in<>);
    set(NVTX_CBID_CORE2_DomainRangeStartEx, &start_in<nvtxEventAttributes_t>);
    set(NVTX_CBID_CORE2_DomainRangeEnd, &end_in);
    set(NVTX_CBID_CORE2_DomainCreateA, &create_domain<char>);
    set(NVTX_CBID_CORE2_DomainCreateW, &create_domain<wchar_t>);
    set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<char>);
    set(NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<wchar_t>);
  }
  return 1;
}

}  // namespace warpgauge

#else

int warpgauge::connect_nvtx(void* /*get_export_table*/, NvtxRanges& /*ranges*/) { return 0; }

#endif
