#include "analysis/metrics/short_names.hpp"

#include <cctype>

#include "analysis/metrics/library_kernels.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t longest_name = 48;

// Generic wrapper kernels. The functor or kernel that does the work is named in their template arguments.
const std::map<std::string, std::string> wrapper_kernels{{"vectorized_elementwise_kernel", ""},
                                                         {"unrolled_elementwise_kernel", "unrolled"},
                                                         {"elementwise_kernel", "strided"},
                                                         {"elementwise_kernel_with_index", ""},
                                                         {"index_elementwise_kernel", ""},
                                                         {"distribution_elementwise_grid_stride_kernel", ""},
                                                         {"_scatter_gather_elementwise_kernel", ""},
                                                         {"reduce_kernel", ""},
                                                         {"multi_tensor_apply_kernel", ""},
                                                         {"Kernel", ""},
                                                         {"Kernel2", ""},
                                                         {"device_kernel", ""}};
const std::map<std::string, std::string> types{
    {"BFloat16", "bf16"}, {"__nv_bfloat16", "bf16"}, {"bfloat16_t", "bf16"}, {"Half", "f16"}, {"__half", "f16"},
    {"half_t", "f16"},    {"float", "f32"},          {"double", "f64"},      {"long", "i64"}, {"bool", "bool"}};
// Words that say nothing of what is computed.
const Strings uninformative_words = split(
    "gpu_kernel_impl gpu_kernel_impl_nocast gpu_index_kernel BinaryFunctor AUnaryFunctor BUnaryFunctor ReduceOp "
    "func_wrapper_t TensorListMetadata TensorListScalarListMetadata FusedOptimizerTensorListMetadata "
    "BinaryOpScalarFunctor BinaryOpScalarListFunctor BinaryOpListAlphaFunctor BinaryOpScalarTensorFunctor "
    "UnaryOpFunctor TernaryOpScalarFunctor anonymous namespace lambda operator const unsigned signed int char short "
    "void true false array at native c10 std binary_internal cutlass templates cuda",
    ' ');
const Strings affixes = split(
    "CUDAFunctorOnSelf_ CUDAFunctorOnOther_ CUDAFunctor_ CUDAKernelImpl CUDAKernelTemplate Functor _functor "
    "_kernel_cuda _kernel_impl _cuda_kernel _kernel _cuda Kernel direct_ launch_ vectorized_ cutlass_",
    ' ');

Strings words_of(const std::string& text) {
  Strings words{""};
  for (const char c : text) {
    const bool part = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
    if (part) words.back() += c;
    if (!part && !words.back().empty()) words.emplace_back();
  }
  return words;
}

std::string plain(std::string word) {
  for (const auto& affix : affixes) {
    if (word.size() > affix.size()) word = replace_all(word, affix, "");
  }
  if (word.ends_with("Ops")) word.resize(word.size() - 3);
  if (has_text(word, "_")) return word;
  std::string snake;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const auto is_upper = [&word](std::size_t at) { return std::isupper(static_cast<unsigned char>(word[at])) != 0; };
    snake += concat(i > 0 && is_upper(i) && !is_upper(i - 1) ? "_" : "", word[i]);
  }
  return lower(snake);
}

std::string cut_down(const KernelName& name) {
  const std::size_t start = name.identity.find(name.function) + name.function.size();
  const Strings words = words_of(name.identity.substr(std::min(start, name.identity.size())));
  const auto wrapper = wrapper_kernels.find(name.function);
  std::string subject = name.function;
  const auto informative = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
           !contains(uninformative_words, word) && !types.contains(word);
  });
  if (wrapper != wrapper_kernels.end() && informative != words.end()) subject = *informative;
  subject = concat(name.function == "multi_tensor_apply_kernel" ? "foreach_" : "", plain(subject));

  Strings details;
  const auto type = std::find_if(words.begin(), words.end(), [](const auto& word) { return types.contains(word); });
  if (type != words.end() && name.identity[start] == '<') details.push_back(types.at(*type));
  if (wrapper != wrapper_kernels.end() && !wrapper->second.empty()) details.push_back(wrapper->second);
  if (subject.size() > longest_name) subject = subject.substr(0, longest_name - 3) + "...";
  return details.empty() ? subject : concat(subject, '<', join(details, ", "), '>');
}

}  // namespace

std::map<std::string, std::string> short_names(const Catalog& catalog, const std::set<std::string>& mangled) {
  std::map<std::string, std::string> names;
  std::map<std::string, int> uses;
  for (const auto& full : mangled) {
    const KernelName name(full);
    const bool of_library = counts_as_library_kernel(catalog, std::nullopt, name);
    const std::string text = of_library ? cut_down(name) : name.brief;
    const int number = ++uses[text];
    names[full] = number == 1 ? text : concat(text, " #", number);
  }
  return names;
}

}  // namespace warpgauge
