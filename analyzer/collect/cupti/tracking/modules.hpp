#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "collect/cupti/tracking/memory_map.hpp"
#include "protocol/messages.hpp"
#include "sass/cubin.hpp"

namespace warpgauge {

// The runtime passes a CUkernel where the driver's own users pass a CUfunction. Needs the context to be current.
CUfunction resolve_function(CUfunction handle);

// Nothing if the module has no such global.
std::optional<Span> global_in(CUmodule module, const std::string& name);

// The cubins that the program has loaded, and their global variables. Thread-safe.
// CUPTI does not say which CUmodule a cubin became, so cubins are found by the names of their kernels.
class Modules {
 public:
  explicit Modules(MemoryMap& memory) : memory_(memory) {}

  void loaded(CUcontext context, std::uint32_t id, std::string_view cubin);
  // A kernel of it is being launched. For a module that was loaded before we attached, CUPTI reports only this.
  void in_use(CUcontext context, std::uint32_t id, std::string_view cubin);
  // How often `in_use` has been called.
  std::uint64_t uses();
  // The cubin with a kernel of this name, and the names of its globals. Of several, it takes the one that was used
  // last, if that was after `uses_before`. Otherwise, or if the kernel cannot run in another process, it throws Skip.
  std::pair<std::shared_ptr<const Code>, Strings> code_of(const std::string& name, std::uint64_t uses_before);
  bool has_seen(const std::string& name);
  void unloaded(CUcontext context, std::uint32_t id);
  void launched(CUcontext context, CUfunction handle, const std::string& name);
  // Before a module, library or context goes: handles may be reused after it.
  void forget_functions(CUcontext only_context = nullptr);

  // Adds the globals of every module that has had a launch in the current context to the memory map.
  void track_globals(CUcontext context);
  std::vector<Address> globals_of(CUcontext context, CUfunction function, const std::string& name);
  Strings externals_of(const std::string& name);
  bool signals_host(const std::string& name);
  bool uses_heap(const std::string& name);
  bool heap_in_use(CUcontext context);

  // Sends the cubin that holds the functions to the launcher, and returns its identity. Without a checksum it does
  // so only if one cubin alone has a function of that name.
  std::string publish(const Strings& functions, std::optional<std::uint64_t> crc);
  // Each cubin is sent again to a new receiver.
  void publish_to(std::function<void(const message::Cubin&)> receiver);

 private:
  // Its identity is worked out when first needed.
  struct Image : Code {
    std::optional<Cubin> tables;
    std::optional<std::uint64_t> crc;
    bool is_sent = false;
    std::set<std::string> published;
    std::uint64_t last_use = 0;
  };
  struct Launched {
    CUcontext context;
    CUfunction handle;
    std::string name;
  };
  std::vector<std::shared_ptr<Image>> images_with(const std::string& name);
  const std::vector<Address>& resolve_globals(CUcontext context, CUfunction function, const std::string& name);

  MemoryMap& memory_;
  std::function<void(const message::Cubin&)> receiver_;
  std::recursive_mutex mutex_;  // resolving a function can load a module
  std::map<std::pair<CUcontext, std::uint32_t>, std::shared_ptr<Image>> images_;
  std::vector<std::weak_ptr<Image>> unread_;
  std::unordered_multimap<std::string, std::weak_ptr<Image>> by_function_;
  std::vector<Launched> unresolved_;
  std::map<std::pair<CUcontext, CUmodule>, std::vector<Address>> globals_;
  std::set<CUcontext> heaps_;
  std::uint64_t uses_ = 0;
};

}  // namespace warpgauge
