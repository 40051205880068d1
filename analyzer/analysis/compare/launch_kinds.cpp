#include "analysis/compare/launch_kinds.hpp"

#include <set>
#include <unordered_map>

namespace warpgauge {
namespace {

// A kernel or a copy within the device, among the others of its stream.
struct StreamItem {
  const Work* work;
  const Job* job;
  const LaunchReport* launch;
  const LaunchKinds::Traits* traits;
  double time;
  double fused_time = time;
  double passed_bytes = 0;
  bool in_attention = false, feeds_gemm = false;
};
using StreamItems = std::span<StreamItem>;

// A fused chain reads each input that does not come from the kernel before, and writes one result. Its quickest kernel
// shows how long one pass over a tensor takes.
void fuse_chain(StreamItems chain) {
  constexpr double least_share = 0.1;  // of the longest. Shorter kernels work on statistics or weights
  if (std::count_if(chain.begin(), chain.end(), [](const StreamItem& item) { return item.job != nullptr; }) < 2) return;
  double all = 0, longest = 0, elements = 0;
  for (const StreamItem& item : chain) {
    all += item.time;
    if (item.time <= longest) continue;
    longest = item.time;
    elements = item.traits->elements;
  }
  double passes = 2, pass_time = longest;
  for (const StreamItem& item : chain) {
    if (item.time < least_share * longest) continue;
    // The operator of a GEMM or a convolution also casts, copies and adds its bias, each with one input.
    const bool is_own_operator = item.job != nullptr && !item.traits->shapes.gemm;
    const auto inputs =
        static_cast<double>(std::max<std::size_t>(1, is_own_operator ? item.traits->shapes.count_of(elements) : 1));
    passes += inputs - 1;
    pass_time = std::min(pass_time, item.time / (inputs + 1));
  }
  for (StreamItem& item : chain) item.fused_time = all > 0 ? item.time * std::min(1.0, passes * pass_time / all) : 0;
}

// A chain goes on while the tensors keep their size. A much smaller one is a statistic, which is broadcast again.
void fuse_chains(StreamItems items) {
  constexpr double much_smaller = 16;
  std::size_t first = 0;
  double elements = 0;
  for (std::size_t i = 0; i <= items.size(); ++i) {
    const LaunchKinds::Traits* traits = i < items.size() ? items[i].traits : nullptr;
    const bool is_fusible = traits != nullptr && traits->is_fusible;
    if (is_fusible && (traits->shapes.count_of(elements) > 0 || much_smaller * traits->elements <= elements ||
                       much_smaller * elements <= traits->elements)) {
      if (traits->shapes.count_of(elements) == 0) elements = std::max(elements, traits->elements);
      continue;
    }
    fuse_chain(items.subspan(first, i - first));
    first = is_fusible ? i : i + 1;
    elements = is_fusible ? traits->elements : 0;
  }
}

// The nearest GEMM before or after an item, with only fusible kernels in between.
const StreamItem* nearest_gemm(StreamItems items, std::size_t from, int step) {
  for (std::size_t i = from + step; i < items.size(); i += step) {
    if (items[i].traits->is_gemm) return &items[i];
    if (!items[i].traits->is_fusible) break;
  }
  return nullptr;
}

// Where a softmax stands between two GEMMs that make and use its input, and how many elements that input has.
using AttentionSites = std::set<std::tuple<std::string_view, std::string_view, std::string_view, double>>;
using FallbackOrigins = std::set<const Origin*>;

void find_attention(StreamItems items, AttentionSites& sites, FallbackOrigins& fallbacks) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    const LaunchKinds::Traits& softmax = *items[i].traits;
    if (!softmax.is_softmax) continue;
    if (softmax.in_attention_operator) fallbacks.insert(softmax.origin);
    const StreamItem* before = nearest_gemm(items, i, -1);
    const StreamItem* after = nearest_gemm(items, i, 1);
    if (before == nullptr || after == nullptr) continue;
    const OperatorShapes::Gemm scores = before->traits->shapes.gemm.value_or(OperatorShapes::Gemm());
    // A layer's weights are one matrix, and keys are a batch of them.
    if (scores.result == softmax.elements && before->traits->origin->operation != "aten::linear" &&
        after->traits->origin->operation != "aten::linear" && after->traits->shapes.count_of(softmax.elements) > 0)
      sites.emplace(softmax.origin->file, softmax.origin->function, softmax.origin->module, softmax.elements);
  }
}

void mark_attention(StreamItems items, const AttentionSites& sites, const FallbackOrigins& fallbacks) {
  for (StreamItem& item : items) {
    const Origin& origin = *item.traits->origin;
    const auto& gemm = item.traits->shapes.gemm;
    const auto is_scores = [&](double elements) {
      return sites.contains({origin.file, origin.function, origin.module, elements});
    };
    item.in_attention =
        fallbacks.contains(&origin) || is_scores(item.traits->elements) || (gemm && is_scores(gemm->result));
  }
}

void mark_gemm_operands(StreamItems items) {
  for (std::size_t i = 0; i + 1 < items.size(); ++i) {
    const LaunchKinds::Traits& next = *items[i + 1].traits;
    items[i].feeds_gemm = next.is_gemm && next.shapes.count_of(items[i].traits->elements) > 0;
  }
}

// Null unless the address probe saw the kernel touch each of its bytes once, in coalesced accesses.
const Addresses* elementwise_addresses(const StreamItem& item) {
  constexpr double margin = 1.01;
  if (item.launch == nullptr || !item.traits->origin->operation.empty()) return nullptr;
  const auto& addresses = item.launch->launch->addresses;
  if (!addresses) return nullptr;
  double asked = 0;
  for (const AccessRecord& access : addresses->accesses) {
    if (access.space != Space::global || access.excess > 0 || (access.reads && access.writes)) return nullptr;
    asked += static_cast<double>(access.lanes) * access.width;
  }
  return asked <= margin * static_cast<double>(addresses->read.value_or(0) + addresses->written.value_or(0))
             ? &*addresses
             : nullptr;
}

// Without operators, the address probe tells which arrays neighbours share. `readers` counts the measured launches that
// read an array.
void mark_passed_arrays(StreamItems items, const std::map<std::uint64_t, int>& readers) {
  for (std::size_t i = 0; i + 1 < items.size(); ++i) {
    const Addresses* writer = elementwise_addresses(items[i]);
    const Addresses* reader = writer != nullptr ? elementwise_addresses(items[i + 1]) : nullptr;
    if (reader == nullptr || items[i].job == items[i + 1].job) continue;
    for (const ArrayRecord& written : writer->arrays) {
      const auto read = std::find_if(reader->arrays.begin(), reader->arrays.end(), [&](const ArrayRecord& array) {
        return array.address == written.address && array.read == written.written && array.read > 0;
      });
      // Kernels that update one array in place each read it from the one before.
      if (read == reader->arrays.end() || (read->written < read->read && readers.at(read->address) > 1)) continue;
      items[i].passed_bytes += static_cast<double>(written.written);
      items[i + 1].passed_bytes += static_cast<double>(written.written);
    }
  }
}

std::map<std::uint64_t, int> readers_of_arrays(const Capture& capture) {
  std::map<std::uint64_t, std::set<KernelShape>> kernels;
  for (const Launch& launch : capture.launches) {
    if (!launch.addresses) continue;
    for (const ArrayRecord& array : launch.addresses->arrays) {
      if (array.read > 0) kernels[array.address].insert(launch.shape());
    }
  }
  std::map<std::uint64_t, int> readers;
  for (const auto& [address, shapes] : kernels) readers[address] = static_cast<int>(shapes.size());
  return readers;
}

}  // namespace

bool matches_kind(const Metric& kind, std::string_view kernel, const Origin& origin) {
  return (!kind.operator_pattern || kind.operator_pattern->found_in(origin.operation)) &&
         (!kind.kernel_pattern || kind.kernel_pattern->found_in(kernel));
}

const LaunchKinds::Traits& LaunchKinds::traits_of(const Work& work, const Origin* origin) {
  const std::pair<const void*, const Origin*> key(work.is_kernel() ? &work.shape() : nullptr,
                                                  origin != nullptr ? origin : &no_origin_);
  if (const auto known = traits_.find(key); known != traits_.end()) return known->second;
  Traits traits{key.second, OperatorShapes(*key.second), work.is_kernel() ? KernelName(work.name()).demangled : ""};
  const auto is = [&](const char* role) {
    return matches_kind(catalog_.metrics[catalog_.roles.at(role)], traits.kernel, *traits.origin);
  };
  traits.elements = elements_of(traits.shapes.largest());
  traits.is_fusible = work.is_kernel() ? is("is_fusible") : traits.elements > 0;
  traits.is_softmax = is("is_softmax");
  traits.is_gemm = is("in_gemm") && !traits.is_fusible;
  traits.in_attention_operator = is("in_attention_operator");
  return traits_.emplace(key, std::move(traits)).first->second;
}

LaunchKinds::LaunchKinds(const Report& report, const FindLaunch& launch_for) : catalog_(report.catalog) {
  std::unordered_map<const Work*, std::pair<const Job*, const LaunchReport*>> jobs;
  for (const Job& job : report.program->jobs) {
    const LaunchReport* launch = launch_for(job);
    for (const Work* work : job.launches) jobs[work] = {&job, launch};
  }
  std::map<std::pair<const DeviceWork*, std::uint32_t>, std::vector<StreamItem>> streams;
  for (const DeviceWork& device : report.program->devices) {
    std::map<std::uint32_t, const Origin*> next_origins;  // by stream
    for (auto work = device.work.rbegin(); work != device.work.rend(); ++work) {
      if (!work->is_kernel() && work->event->direction != CopyDirection::within_device) continue;
      const Origin*& origin = next_origins[work->event->track];
      if (work->is_kernel()) origin = work->origin();
      const auto [job, launch] = jobs[&*work];
      streams[{&device, work->event->track}].push_back(
          {&*work, job, launch, &traits_of(*work, origin), work->duration()});
    }
  }
  AttentionSites sites;
  FallbackOrigins fallbacks;
  for (auto& [stream, items] : streams) {
    std::reverse(items.begin(), items.end());
    find_attention(items, sites, fallbacks);
  }
  const std::map<std::uint64_t, int> readers = readers_of_arrays(report.capture);
  std::map<std::tuple<const Job*, const Traits*, bool, bool>, std::size_t> numbers;
  for (auto& [stream, items] : streams) {
    fuse_chains(items);
    mark_attention(items, sites, fallbacks);
    mark_gemm_operands(items);
    mark_passed_arrays(items, readers);
    for (const StreamItem& item : items) {
      if (!item.work->chosen) continue;
      const Traits& traits = *item.traits;
      const auto [number, fresh] =
          numbers.try_emplace({item.job, &traits, item.in_attention, item.feeds_gemm}, kinds.size());
      if (fresh) {
        const bool is_fallback = item.in_attention && traits.in_attention_operator && item.job != nullptr;
        const bool is_gemm = traits.is_gemm || (is_fallback && !traits.is_fusible);
        kinds.push_back({item.work, item.job, item.launch, traits.origin, &traits.shapes, traits.kernel, is_gemm,
                         item.in_attention, item.feeds_gemm});
      }
      LaunchKind& kind = kinds[number->second];
      ++kind.count;
      kind.time += item.time;
      kind.fused_time += item.fused_time;
      kind.passed_bytes += item.passed_bytes;
    }
  }
}

}  // namespace warpgauge
