#include "capture/provenance.hpp"

#include "base/pattern.hpp"

namespace warpgauge {
namespace {

// A wheel that bundles a library adds a hash to its name.
constexpr const char* library_suffix = R"((?:-[0-9a-f]+)?\.so(?:\.[\w.]+)?)";

// Never destroyed, since kernels are launched until the process ends.
const Pattern& whole(const std::string& prefix, const Strings& choices, const std::string& suffix = "") {
  return *new Pattern(concat("\\A", prefix, "(?:", join(choices, "|"), ')', suffix, "\\z"));
}

bool names_decide(const Library& library) { return !library || library->empty(); }

bool has_closed_name(const KernelName& name) {
  static const Pattern& names =
      whole("(?:void )?",
            {R"(nvjet_\w+_\d+x\d+_\w+_[NTC]{3})", R"(sm\d+_xmma_\w+_tilesize\d+x\d+\w*(?:[<(].*)?)",
             R"((?:_\dx_cudnn_)?(?:volta|turing|ampere)_\w*(?:gemm|cudnn)\w*_\d+x\d+\w*_[ntc]{2}(?:_v\d)?)",
             R"(cutlass3x_sm\d+_\w*tensorop_\w+)",
             R"(cutlass\w*::Kernel\w*<cutlass_(?:\d+_)?(?:simt|tensorop|wmma)_\w+>\(.*)",
             R"(cudnn_generated_fort_native_\w+)",
             R"((?:cublasLt|cudnn|cutlass__\dx_cudnn|xmma__\dx_cudnn|xmma_cudnn|cask_\w*cudnn\w*|cusparse)::.*)",
             R"((?:std::enable_if<.*>::type )?(?:internal::)?gemvx::kernel<.*)",
             R"(\w+<.*\bcublas[A-Z]\w*(?:Params|Tensor)\w*<.*)",
             R"((?:nchwToNhwc|nhwcToNchw|nhwcAddPadding)Kernel<.*\bcudnn.*)",
             R"((?:implicit|explicit|precomputed)_convolve(?:Nd)?_[sdh]gemm<.*\bkernel_convNd_params.*)",
             R"((?:implicit|explicit|precomputed)_convolve_[sdh]gemm<.*\bkernel_conv_params.*)",
             R"(\w+_fft\w*<\d+u, .*\bkernel_arguments_t<.*)",
             R"((?:gen_sequenced|generate_seed_pseudo\w*)<.*\brng_config<.*)"});
  return names.found_in(name.demangled);
}

}  // namespace

bool is_closed_library(const std::string& file_name) {
  static const Pattern& files =
      whole("lib",
            {"cublas(?:Lt|Mp)?", R"(cudnn(?:_(?:ops|cnn|adv)(?:_infer|_train)?|_graph|_heuristic|_ext|_engines_\w+)?)",
             "cufft(?:w|Mp)?", "cusparse(?:Lt)?", "cusolver(?:Mg|Mp)?", "curand", "cutensor(?:Mg|Mp|net)?", "cudss",
             "custatevec", "cudensitymat", R"(nvinfer(?:_lean|_dispatch|_plugin|_vc_plugin|_builder_resource\w*)?)",
             "tensorrt_rtx", "npp[cs]", "nppi[a-z]{0,3}", "nvjpeg(?:2k)?", "nvtiff", "nvcomp"},
            library_suffix);
  return files.found_in(file_name);
}

bool is_nvidia_library(const std::string& file_name) {
  static const Pattern& files =
      whole("lib",
            {"cuda", "cudart", "cupti", "cufile", "nccl", R"(nvshmem\w*)", R"(nvidia-[\w-]+)", R"(nvperf_\w+)",
             "nvToolsExt", "nvtx3interop", "nvblas", "cudf", R"(cuml\+*)", "cugraph", "cuvs"},
            library_suffix);
  return files.found_in(file_name) || is_closed_library(file_name);
}

bool is_cupy(const Library& library) { return library.value_or("").starts_with("driver.cpython-"); }

bool is_closed_kernel(const Library& library, const std::string& mangled) {
  return names_decide(library) ? has_closed_name(KernelName(mangled)) : is_closed_library(library.value_or(""));
}

bool is_library_kernel(const Library& library, const KernelName& name) {
  static const Pattern& files =
      whole("", {R"(libtorch_cuda(?:_cu|_cpp|_linalg)?)", R"(flash_attn_\d_cuda)", R"(_vllm_fa\d_C)"}, R"(\..*)");
  static const Pattern& names =
      whole("(?:void )?", {"(?:at::native|at::cuda|at_cuda_detail)::.*", R"((?:pytorch_)?flash::flash_\w+<.*)",
                           R"(\(anonymous namespace\)::softmax_warp_(?:forward|backward)<.*)",
                           R"(\(anonymous namespace\)::\w+<.*\bat::native::.*)", R"(fmha_cutlass[FB]_\w+_sm\d+\(.*)"});
  // torch.compile generates these kernels. Triton launches them like a user's own, so only the name identifies them.
  static const Pattern& generated = whole("triton_", {"poi", "per", "red", "tem", "for"}, R"(_fused_\w*)");
  if (generated.found_in(name.demangled)) return true;
  // CuPy launches its own kernels, such as that of cupy.ones, through the same module as a user's RawKernel, so the
  // name must be checked too.
  if (is_cupy(library) && name.demangled.starts_with("cupy_")) return true;
  if (names_decide(library)) return has_closed_name(name) || names.found_in(name.demangled);
  return is_closed_library(library.value_or("")) || files.found_in(library.value_or(""));
}

bool patches_the_kernel(const std::string& counter) { return has_text(counter, "__sass_"); }

Strings without_patching(Strings counters) {
  std::erase_if(counters, patches_the_kernel);
  return counters;
}

}  // namespace warpgauge
