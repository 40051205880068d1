// Instructions of many kinds, for tests of the SASS decoder. These kernels are compiled, and never run.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>

extern "C" __global__ void wide_integers(long long* data, const unsigned long long* limits, long long count,
                                         int shift) {
  for (long long i = blockIdx.x * 256LL + threadIdx.x; i < count; i += gridDim.x * 256LL) {
    const long long value = data[i];
    data[i] = value > count ? max(value >> shift, count) : min(limits[i], 1ULL * value) + value * count;
    if (limits[i] == 1ULL * count) atomicMax(data, value);
  }
}

extern "C" __global__ void minima(int* data, const unsigned* others, int low, int high) {
  const int i = threadIdx.x;
  data[i] = max(min(data[i], high), low) + min(others[i], others[i + 32]) + max(max(data[i + 32], data[i + 64]), i);
}

extern "C" __global__ void uniform_floats(float* data, float scale, float bias, int count) {
  const float factor = scale * bias + static_cast<float>(count);
  const float limit = scale > bias ? fmaxf(factor, 1.0F) : factor - bias;
  for (int i = 0; i < static_cast<int>(limit); ++i) data[i * 256 + threadIdx.x] *= factor;
}

extern "C" __global__ void conversions(const double* in, __half2* halves, __nv_fp8x2_e4m3* bytes, long long* whole) {
  const int i = threadIdx.x;
  const float2 pair{static_cast<float>(in[i]), static_cast<float>(whole[i])};
  halves[i] = __hfma2(__float22half2_rn(pair), halves[i + 32], halves[i + 64]);
  bytes[i] = __nv_fp8x2_e4m3(pair);
  whole[i] = static_cast<long long>(rint(in[i + 32]) * pair.x) + __shfl_xor_sync(~0U, whole[i + 32], 1);
}

extern "C" __global__ void textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float4* out) {
  const float4 texel = tex2D<float4>(texture, threadIdx.x * 0.5F, blockIdx.x * 0.5F);
  out[threadIdx.x] = surf2Dread<float4>(surface, threadIdx.x * 16, blockIdx.x);
  surf2Dwrite(texel, surface, threadIdx.x * 16, blockIdx.x);
}

#if __CUDA_ARCH__ >= 1000
extern "C" __global__ void float_pairs(float2* data, float2 scale, float bias) {
  const int i = threadIdx.x;
  const float2 sum = __fadd2_rn(data[i], data[i + 32]);
  data[i] = __ffma2_rn(__fmul2_rn(sum, scale), data[i + 64], make_float2(bias, bias));
  data[i + 32] = __ffma2_rn(sum, make_float2(data[i + 96].x, data[i + 96].x), data[i + 128]);
}

extern "C" __global__ void wide_accesses(const float* in, float* out) {
  float v[8];
  asm("ld.global.v8.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8];"
      : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3]), "=f"(v[4]), "=f"(v[5]), "=f"(v[6]), "=f"(v[7])
      : "l"(in + 8 * threadIdx.x));
  asm volatile("st.global.v8.f32 [%8], {%0,%1,%2,%3,%4,%5,%6,%7};" ::"f"(v[0] + v[7]), "f"(v[1]), "f"(v[2]), "f"(v[3]),
               "f"(v[4]), "f"(v[5]), "f"(v[6]), "f"(v[7]), "l"(out + 8 * threadIdx.x));
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
extern "C" __global__ void tensor_memory(uint4* out, std::uint64_t a, std::uint64_t b, unsigned shape, int depth) {
  __shared__ unsigned columns;
  __shared__ std::uint64_t done;
  const unsigned barrier = __cvta_generic_to_shared(&done);
  asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 64;" ::"r"(
      static_cast<unsigned>(__cvta_generic_to_shared(&columns))));
  __syncthreads();
  const unsigned sums = columns;
  uint4 v = out[threadIdx.x];
  uint4 w{};
  asm volatile("tcgen05.st.sync.aligned.32x32b.x4.b32 [%0], {%1,%2,%3,%4};" ::"r"(sums), "r"(v.x), "r"(v.y), "r"(v.z),
               "r"(v.w));
  asm volatile("tcgen05.st.sync.aligned.16x128b.x2.b32 [%0], {%1,%2,%3,%4};" ::"r"(sums + 8), "r"(v.w), "r"(v.y),
               "r"(v.z), "r"(v.x));
  asm volatile("tcgen05.wait::st.sync.aligned;");
  if (threadIdx.x == 0) {
    asm volatile("tcgen05.cp.cta_group::1.128x256b [%0], %1;" ::"r"(sums + 32), "l"(a));
    asm volatile("tcgen05.shift.cta_group::1.down [%0];" ::"r"(sums + 32));
    for (int k = 0; k < depth; ++k) {
      asm volatile(
          "{ .reg .pred p; setp.ne.b32 p, %4, 0; tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, p; }" ::"r"(sums),
          "l"(a + 2 * k), "l"(b + 2 * k), "r"(shape), "r"(k));
    }
    asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];" ::"r"(barrier));
  }
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x4.b32 {%0,%1,%2,%3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(sums));
  asm volatile("tcgen05.ld.sync.aligned.16x256b.x1.b32 {%0,%1,%2,%3}, [%4];"
               : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
               : "r"(sums + 8));
  asm volatile("tcgen05.wait::ld.sync.aligned;");
  out[threadIdx.x] = v;
  out[threadIdx.x + 128] = w;
  asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 64;" ::"r"(sums));
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM120_ALL
#define SCALED_MMA(KIND, TYPES)                                                        \
  asm("mma.sync.aligned." KIND ".f32." TYPES                                           \
      " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}, %10, {0,0}, %11, {0,0};" \
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)                             \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w))

extern "C" __global__ void block_scaled(const uint4* in, float4* out) {
  const uint4 a = in[threadIdx.x];
  const uint4 b = in[threadIdx.x + 32];
  float4 sum = out[threadIdx.x];
  SCALED_MMA("m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X", "e4m3.e4m3.f32.ue8m0");
  SCALED_MMA("m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X", "e2m1.e2m1.f32.ue4m3");
  out[threadIdx.x] = sum;
}
#endif
