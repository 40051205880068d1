#include "collect/cupti/tracking/modules.hpp"

#include <cupti_pcsampling.h>

#include "collect/cupti/tracking/safety.hpp"

namespace warpgauge {

std::optional<Span> global_in(CUmodule module, const std::string& name) {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  if (CU_TRY(cuModuleGetGlobal, &address, &size, module, name.c_str()) != CUDA_SUCCESS) return std::nullopt;
  return Span{address, size};
}

CUfunction resolve_function(CUfunction handle) {
  CUfunction function = nullptr;
  if (CU_TRY(cuKernelGetFunction, &function, reinterpret_cast<CUkernel>(handle)) != CUDA_SUCCESS) function = handle;
  CU_CALL(cuFuncLoad, function);
  return function;
}

void Modules::loaded(CUcontext context, std::uint32_t id, std::string_view cubin) {
  auto image = std::make_shared<Image>();
  image->bytes = cubin;
  const std::lock_guard lock(mutex_);
  unread_.push_back(images_[{context, id}] = image);
}

void Modules::in_use(CUcontext context, std::uint32_t id, std::string_view cubin) {
  const std::lock_guard lock(mutex_);
  if (!images_.contains({context, id})) loaded(context, id, cubin);
  images_[{context, id}]->last_use = ++uses_;
}

std::uint64_t Modules::uses() {
  const std::lock_guard lock(mutex_);
  return uses_;
}

std::pair<std::shared_ptr<const Code>, Strings> Modules::code_of(const std::string& name, std::uint64_t uses_before) {
  const std::lock_guard lock(mutex_);
  const std::vector<std::shared_ptr<Image>> images = images_with(name);
  if (images.empty()) throw Skip(cannot_replay("Its module was not seen."));
  const std::shared_ptr<Image> latest = *std::max_element(
      images.begin(), images.end(), [](const auto& a, const auto& b) { return a->last_use < b->last_use; });
  const auto differs = [&latest](const auto& image) { return image->bytes != latest->bytes; };
  if (latest->last_use <= uses_before && std::any_of(images.begin(), images.end(), differs))
    throw Skip({ProblemCode::cannot_replay,
                "Several cubins have a kernel of its name, and CUPTI does not say which ran.", ""});
  // Without its surface, a kernel that writes nothing else would seem to give the right result.
  if (latest->tables->uses_images(name))
    throw Skip({ProblemCode::cannot_replay, "It uses a texture or a surface, which cannot be copied.", ""});
  if (latest->identity.empty()) latest->identity = hex_text(hash_bytes(latest->bytes));
  return {latest, latest->tables->globals};
}

bool Modules::has_seen(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return !images_with(name).empty();
}

void Modules::unloaded(CUcontext context, std::uint32_t id) {
  const std::lock_guard lock(mutex_);
  const auto gone = images_.extract({context, id});
  if (!gone || !gone.mapped()->tables) return;
  for (const auto& function : gone.mapped()->tables->functions) {
    for (auto [entry, end] = by_function_.equal_range(function.first); entry != end;)
      entry = entry->second.lock() == gone.mapped() ? by_function_.erase(entry) : std::next(entry);
  }
}

void Modules::launched(CUcontext context, CUfunction handle, const std::string& name) {
  const std::lock_guard lock(mutex_);
  unresolved_.push_back({context, handle, name});
}

void Modules::forget_functions(CUcontext only_context) {
  const std::lock_guard lock(mutex_);
  const auto affected = [only_context](CUcontext context) {
    return only_context == nullptr || context == only_context;
  };
  for (const Launched& launched : unresolved_) {
    if (uses_heap(launched.name)) heaps_.insert(launched.context);
  }
  std::erase_if(unresolved_, [&](const Launched& launched) { return affected(launched.context); });
  std::erase_if(globals_, [&](const auto& entry) {
    if (affected(entry.first.first)) memory_.remove_globals(entry.first.second);
    return affected(entry.first.first);
  });
  heaps_.erase(only_context);
}

std::vector<std::shared_ptr<Modules::Image>> Modules::images_with(const std::string& name) {
  for (const auto& weak : std::exchange(unread_, {})) {
    const auto image = weak.lock();
    if (image) log_failure([&image] { image->tables.emplace(image->bytes); });
    if (!image || !image->tables) continue;
    for (const auto& entry : image->tables->functions) by_function_.emplace(entry.first, image);
  }
  std::vector<std::shared_ptr<Image>> found;
  for (auto [entry, end] = by_function_.equal_range(name); entry != end; ++entry) {
    if (auto image = entry->second.lock()) found.push_back(std::move(image));
  }
  return found;
}

const std::vector<Address>& Modules::resolve_globals(CUcontext context, CUfunction function, const std::string& name) {
  CUmodule module = nullptr;
  CU_CALL(cuFuncGetModule, &module, function);
  const auto [entry, fresh] = globals_.try_emplace({context, module});
  if (!fresh) return entry->second;
  for (const auto& image : images_with(name)) {
    for (const auto& global : image->tables->globals) {
      const auto [address, size] = global_in(module, global).value_or(Span());
      if (address == 0) continue;
      entry->second.push_back(address);
      // One that the program looked up itself is already there, under the owner that it will be unloaded by.
      const auto known = memory_.find(address);
      if (known && known->first == address && known->second.adopted_id == 0) continue;
      memory_.add(address, {size, MemoryMap::Origin::global, context, reinterpret_cast<std::uint64_t>(module)});
    }
  }
  return entry->second;
}

void Modules::track_globals(CUcontext context) {
  const std::lock_guard lock(mutex_);
  for (Launched& launched : std::exchange(unresolved_, {})) {
    if (launched.context != context || !has_seen(launched.name)) {
      unresolved_.push_back(std::move(launched));
      continue;
    }
    log_failure([&] { resolve_globals(context, resolve_function(launched.handle), launched.name); });
    if (uses_heap(launched.name)) heaps_.insert(context);
  }
}

std::vector<Address> Modules::globals_of(CUcontext context, CUfunction function, const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!has_seen(name)) throw Skip(cannot_replay("Its module was not seen, so its globals cannot be saved."));
  return resolve_globals(context, function, name);
}

Strings Modules::externals_of(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Strings all;
  for (const auto& image : images_with(name)) append(all, image->tables->functions.at(name).externals);
  return all;
}

bool Modules::signals_host(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto images = images_with(name);
  return std::any_of(images.begin(), images.end(),
                     [&](const auto& image) { return image->tables->signals_host(name); });
}

bool Modules::uses_heap(const std::string& name) {
  const Strings externals = externals_of(name);
  return std::any_of(externals.begin(), externals.end(),
                     [](const auto& external) { return safety_of_external(external) == Safety::tracked; });
}

bool Modules::heap_in_use(CUcontext context) {
  const std::lock_guard lock(mutex_);
  return heaps_.contains(context);
}

void Modules::publish_to(std::function<void(const message::Cubin&)> receiver) {
  const std::lock_guard lock(mutex_);
  receiver_ = std::move(receiver);
  for (const auto& [key, image] : images_) {
    image->is_sent = false;
    image->published.clear();
  }
}

std::string Modules::publish(const Strings& functions, std::optional<std::uint64_t> crc) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Image>> candidates;
  for (std::size_t i = 0; i < functions.size() && candidates.empty(); ++i) candidates = images_with(functions[i]);
  if (candidates.size() > 1) {
    std::erase_if(candidates, [&crc](const std::shared_ptr<Image>& image) {
      if (crc && !image->crc) {
        CUpti_GetCubinCrcParams params{CUPTI_SIZE(CUpti_GetCubinCrcParams, cubinCrc), image->bytes.size(),
                                       image->bytes.data(), 0};
        CUPTI_CALL(cuptiGetCubinCrc, &params);
        image->crc = params.cubinCrc;
      }
      // SASS metrics give only the low half.
      return !crc || static_cast<std::uint32_t>(*image->crc) != static_cast<std::uint32_t>(*crc);
    });
  }
  if (candidates.empty()) return "";

  Image& image = *candidates.front();
  message::Cubin news;
  if (image.identity.empty()) image.identity = hex_text(hash_bytes(image.bytes));
  if (!std::exchange(image.is_sent, true)) news.bytes = image.bytes;
  news.module = image.identity;
  for (const auto& function : functions) {
    if (image.published.insert(function).second) news.functions.push_back(function);
  }
  if (!news.functions.empty()) receiver_(news);
  return image.identity;
}

}  // namespace warpgauge
