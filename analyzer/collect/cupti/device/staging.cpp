#include "collect/cupti/device/staging.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "collect/snapshot/chunk_store.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t batch = 64;  // transfers in a half

std::size_t size_of_batch(std::span<const Transfer> transfers, std::size_t first) {
  return std::min(batch, transfers.size() - std::min(first, transfers.size()));
}

}  // namespace

Staging::Staging(CUstream stream) : stream_(stream) { CU_CALL(cuMemAllocHost, &pinned_, 2 * batch * chunk_size); }

Staging::~Staging() {
  log_failure([this] {
    CU_TRY(cuStreamSynchronize, stream_);
    CU_CALL(cuMemFreeHost, pinned_);
  });
}

char* Staging::slot(std::size_t transfer) const {
  return static_cast<char*>(pinned_) + transfer % (2 * batch) * chunk_size;
}

void Staging::read(std::span<const Transfer> transfers) {
  const auto fetch = [&](std::size_t first) {
    for (std::size_t i = first; i < first + size_of_batch(transfers, first); ++i)
      CU_CALL(cuMemcpyDtoHAsync, slot(i), transfers[i].device, transfers[i].host.size(), stream_);
  };
  fetch(0);
  for (std::size_t first = 0; first < transfers.size(); first += batch) {
    CU_CALL(cuStreamSynchronize, stream_);
    fetch(first + batch);
    for_each_in_parallel(size_of_batch(transfers, first), [&](std::size_t i) {
      std::memcpy(transfers[first + i].host.data(), slot(first + i), transfers[first + i].host.size());
    });
  }
}

void Staging::write(std::span<const Transfer> transfers) {
  for (std::size_t first = 0; first < transfers.size(); first += batch) {
    for_each_in_parallel(size_of_batch(transfers, first), [&](std::size_t i) {
      std::memcpy(slot(first + i), transfers[first + i].host.data(), transfers[first + i].host.size());
    });
    CU_CALL(cuStreamSynchronize, stream_);  // the other half is free again
    for (std::size_t i = first; i < first + size_of_batch(transfers, first); ++i)
      CU_CALL(cuMemcpyHtoDAsync, transfers[i].device, slot(i), transfers[i].host.size(), stream_);
  }
  CU_CALL(cuStreamSynchronize, stream_);
}

}  // namespace warpgauge
