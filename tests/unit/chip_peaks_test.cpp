#include "analysis/kernel/launch_values.hpp"
#include "analysis/metrics/evaluator.hpp"
#include "unit/catch.hpp"

namespace warpgauge {
namespace {

struct Product {
  const char* name;
  const char* chip;
  int capability, sms;
  double boost_ghz;
  // Dense TFLOP/s, with FP32 sums unless it says otherwise.
  std::map<std::string, double> peaks;
};

// The comments say where NVIDIA publishes each row. The rows are not transcribed from there: those of the T4, A100,
// A40, L40S, RTX 4090 and RTX 5090 were checked against public listings, the B200's against CUTLASS, and the H100's on
// the chip. Of the RTX 3090 and the RTX PRO 6000 one figure each was checked, and of the RTX 2080 Ti only the clock.
// clang-format off
const std::vector<Product> products{
    // NVIDIA Turing GPU Architecture (whitepaper); the T4's datasheet.
    {"Tesla T4", "TU104", 75, 40, 1.59, {{"tensor_fp16", 65}, {"int8", 130}}},
    {"NVIDIA GeForce RTX 2080 Ti", "TU102", 75, 68, 1.545, {{"tensor_fp16", 53.8}, {"fp16 sums", 107.6}, {"int8", 215.2}}},
    // NVIDIA A100 Tensor Core GPU Architecture (whitepaper).
    {"NVIDIA A100-SXM4-40GB", "GA100", 80, 108, 1.41, {{"tensor_fp16", 312}, {"bf16", 312}, {"tf32", 156}, {"int8", 624}}},
    // NVIDIA Ampere GA102 GPU Architecture (whitepaper).
    {"NVIDIA A40", "GA102", 86, 84, 1.74, {{"tensor_fp16", 149.7}, {"bf16", 149.7}, {"tf32", 74.8}, {"int8", 299.3}}},
    {"NVIDIA GeForce RTX 3090", "GA102", 86, 82, 1.695, {{"tensor_fp16", 71}, {"fp16 sums", 142}, {"bf16", 71}, {"tf32", 35.6}, {"int8", 284}}},
    // NVIDIA Ada GPU Architecture (whitepaper); the L40S's datasheet.
    {"NVIDIA L40S", "AD102", 89, 142, 2.52, {{"tensor_fp16", 362}, {"bf16", 362}, {"tf32", 183}, {"int8", 733}, {"fp8", 733}}},
    {"NVIDIA GeForce RTX 4090", "AD102", 89, 128, 2.52, {{"tensor_fp16", 165.2}, {"fp16 sums", 330.3}, {"bf16", 165.2}, {"tf32", 82.6}, {"int8", 660.6}, {"fp8", 330.3}}},
    // NVIDIA H100 Tensor Core GPU Architecture (whitepaper), at its boost clock for tensor work.
    {"NVIDIA H100 80GB HBM3", "GH100", 90, 132, 1.83, {{"tensor_fp16", 989.4}, {"bf16", 989.4}, {"tf32", 494.7}, {"int8", 1978.9}, {"fp8", 1978.9}}},
    // The HGX B200's datasheet, for one GPU. It names no clock: this one makes FP16 twice Hopper's for each SM and
    // cycle, as CUTLASS's "Blackwell SM100 GEMMs" gives it, so the row checks only the other precisions against it.
    {"NVIDIA B200", "GB100", 100, 148, 1.856, {{"tensor_fp16", 2250}, {"bf16", 2250}, {"tf32", 1125}, {"int8", 4500}, {"fp8", 4500}, {"fp4", 9000}}},
    // NVIDIA RTX Blackwell GPU Architecture and NVIDIA RTX PRO Blackwell GPU Architecture (whitepapers). The 5090's FP8
    // is that of block-scaled MMA, which CUTLASS's "Blackwell SM120 GEMMs" gives as twice the whitepaper's for FP32 sums.
    {"NVIDIA GeForce RTX 5090", "GB202", 120, 170, 2.407, {{"tensor_fp16", 209.5}, {"fp16 sums", 419}, {"bf16", 209.5}, {"tf32", 104.8}, {"int8", 838}, {"fp8", 838}, {"fp4", 1676}}},
    {"NVIDIA RTX PRO 6000 Blackwell", "GB202", 120, 188, 2.617, {{"tensor_fp16", 503.8}, {"bf16", 503.8}, {"tf32", 251.9}, {"int8", 1007.6}, {"fp8", 1007.6}, {"fp4", 2015.2}}},
};
// clang-format on

// CUPTI works out its own peaks only on the chip, so `counter` stands in for all counters.
Value value_on(const Product& product, const std::string& metric_name,
               const std::function<Value(const std::string&)>& counter) {
  static const Catalog catalog = Catalog::load();
  DeviceInfo device;
  device.name = product.name;
  device.chip = product.chip;
  device.facts = Values::from({{"device__attribute_compute_capability_major", product.capability / 10},
                               {"device__attribute_compute_capability_minor", product.capability % 10},
                               {"device__attribute_multiprocessor_count", product.sms}});
  const Launch launch;
  const LaunchValues facts(catalog, launch, device, KernelName("k"), nullptr);
  Evaluator metrics(catalog, [&](const Metric& metric) {
    return metric.kind == Metric::Kind::counter ? counter(metric.name) : facts.of(metric);
  });
  metrics.assume(catalog.roles.at("clock"), product.boost_ghz * 1e9);
  return metrics.value(metric_name);
}

const Value absent = Value::missing(Absence::not_on_chip, "absent");

}  // namespace

TEST_CASE("No tensor roof is above what NVIDIA publishes, whatever CUPTI's peak") {
  for (const Product& product : products) {
    for (const auto& [precision, published] : product.peaks) {
      const bool fp16_sums = precision == "fp16 sums";
      const std::string roof = concat("roofline.", fp16_sums ? "tensor_fp16" : precision, ".roof");
      CAPTURE(product.name, roof, fp16_sums);
      const Value value = value_on(product, roof, [fp16_sums](const std::string& name) {
        return Value::of(name.ends_with(".peak_sustained") || fp16_sums ? 1e9 : 0);
      });
      CHECK(std::abs(value.number / 1e12 / published - 1) < 0.015);
    }
  }
}

TEST_CASE("Without a published figure, a tensor roof is CUPTI's dense one or missing") {
  const Product unknown{"NVIDIA Future", "GX100", 130, 100, 1, {}};
  const auto only = [](bool dense) {
    return
        [dense](const std::string& name) { return has_text(name, "sparsity_off") == dense ? Value::of(512) : absent; };
  };
  for (const char* precision : {"tensor_fp16", "bf16", "tf32", "int8", "fp8", "fp4"}) {
    const std::string peak = concat("roofline.", precision, ".per_sm_cycle");
    CHECK(value_on(unknown, peak, only(true)).number == 512);
    CHECK_FALSE(value_on(unknown, peak, only(false)).present());
  }
  const Product without_tensor_cores{"NVIDIA GeForce GTX 1660", "TU116", 75, 22, 1.785, {}};
  CHECK_FALSE(value_on(without_tensor_cores, "roofline.tensor_fp16.roof", only(false)).present());
}

TEST_CASE("Packed FP32 instructions count for both of their lanes") {
  const auto packed_only = [](const std::string& name) { return Value::of(has_text(name, "ffma2") ? 10 : 0); };
  CHECK(value_on({"NVIDIA B200", "GB100", 100, 148, 1, {}}, "roofline.fp32.operations", packed_only).number == 40);
}

}  // namespace warpgauge
