#include <cstddef>
#include <cstdint>
#include <immintrin.h>

namespace quatrain::lattice {
namespace {

constexpr size_t lanes = 4;
using Vector = __m256d;
using Words = __m256i;

Vector fused(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }

} // namespace
} // namespace quatrain::lattice

#include "runtime/crypto/lattice/vector_kernels.h"

const quatrain::lattice::Kernels quatrain::lattice::avx2Kernels = vectorKernels;
