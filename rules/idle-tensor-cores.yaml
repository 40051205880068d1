schema: 1
rule: idle-tensor-cores
title: A GEMM leaves the tensor cores idle
cause: GEMM on the FMA pipe
severity: warning
doc: The kernel multiplies and adds loaded values, each many times, on the FMA pipe. Tensor cores do that several times faster.
caveat: TF32 keeps 10 bits of each FP32 input. For FP32 in CUDA or in a library, that choice is yours, so the finding is only a note.
sections: [ComputeWorkloadAnalysis, SourceCounters]
thresholds:
  min_gain: {value: 1.5, why: A smaller gain does not justify a change in rounding.}
when: product.on_fma_pipe and product.tensor_roof > 0 and duration > min_gain * product.tensor_duration
harmless:
  - when: launch__from_library and not needed.tensor_cores
    text: >-
      That needs TF32 (torch.backends.cuda.matmul.allow_tf32, CUBLAS_TF32_TENSOR_OP_MATH) or a 16-bit type, which
      changes the rounding and the results, so the floor assumes FP32.
  - when: not needed.tensor_cores
    text: That needs TF32, which rounds the inputs to 10 bits and changes the results, so the floor assumes FP32.
message: The multiply-adds run on the FMA pipe. On the tensor cores the kernel would take about {product.tensor_duration}.
advice: Call cuBLAS or CUTLASS, or use WMMA or mma.sync with FP32 accumulators. The rounding changes, and the results with it.
advice_for:
  triton: >-
    Use tl.dot with input_precision="tf32" or with 16-bit inputs, and BLOCK sizes of 16 or more. TF32 rounds the inputs
    to 10 bits, which changes the results; "tf32x3" keeps nearly all of FP32 at a third of that rate.
  library: Make every dimension and address a multiple of 16 bytes, so that the library can choose tensor cores. The rounding changes.
estimate: 1 / remaining.on_tensor_cores
takes: floor.arithmetic - floor.job
model: Assumes that the GEMM reaches half of the tensor-core peak on Hopper and later, and three quarters on earlier GPUs. DRAM bounds the gain.
location: {metric: work.products}
examples:
  - given: {product.on_fma_pipe: 1, product.tensor_roof: 5e14, duration: 3e6, product.tensor_duration: 5e5, needed.tensor_cores: 1}
    expect: fires
    severity: warning
  - given: {product.on_fma_pipe: 1, product.tensor_roof: 5e14, duration: 3e6, product.tensor_duration: 5e5, needed.tensor_cores: 0}
    expect: fires
    severity: info
  - {given: {product.on_fma_pipe: 0}, expect: clear}
