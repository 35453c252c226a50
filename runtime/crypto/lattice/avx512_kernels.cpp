#include <cstddef>
#include <cstdint>
#include <immintrin.h>

namespace quatrain::lattice {
namespace {

constexpr size_t lanes = 8;
using Vector = __m512d;
using Words = __m512i;

Vector fused(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }

} // namespace
} // namespace quatrain::lattice

#include "runtime/crypto/lattice/vector_kernels.h"

const quatrain::lattice::Kernels quatrain::lattice::avx512Kernels = vectorKernels;
