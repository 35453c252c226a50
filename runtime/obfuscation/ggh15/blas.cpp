#include "model/error.h"
#include "runtime/core/parallel.h"
#include "runtime/obfuscation/ggh15/matrix.h"

#include <algorithm>
#include <dlfcn.h>
#include <sys/mman.h>

namespace quatrain::ggh15 {
namespace {

/// OpenBLAS maps a buffer for each of its own threads and for each caller at work, and if it cannot it tries for ever.
constexpr size_t bufferBytes = 129 << 20;
unsigned mostCallers() { return std::min(threadsFor(0), 64U); }

void *load() {
  // With the library's code, and the stack and heap of each thread.
  const size_t bytes = bufferBytes * (1 + 3 * size_t{mostCallers()});
  void *room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    throw Unavailable("OpenBLAS needs " + std::to_string(bytes >> 20) +
                      " MiB more memory to be mapped than is allowed");
  munmap(room, bytes);
  return dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
}

struct OpenBlas {
  OpenBlas() : library(load()) {
    // The work is split among threads at a higher level.
    find<void(int)>("openblas_set_num_threads")(1);
    // A buffer that is freed stays mapped, so no later call needs room.
    std::vector<void *> buffers(mostCallers());
    for (void *&buffer : buffers)
      buffer = find<void *(int)>("blas_memory_alloc")(0);
    for (void *buffer : buffers)
      find<void(void *)>("blas_memory_free")(buffer);
  }

  template <typename Function> Function *find(const char *name) const {
    void *address = library ? dlsym(library, name) : nullptr;
    if (!address)
      throw Unavailable("`ggh15` needs OpenBLAS, and cannot load libopenblas.so.0; Debian has it as `libopenblas0`");
    return reinterpret_cast<Function *>(address);
  }

  using Gemm = void(int order, int transposeA, int transposeB, int rows, int columns, int depth, double factor,
                    const double *a, int strideA, const double *b, int strideB, double kept, double *out, int stride);
  using Potrf = void(const char *triangle, const int *size, double *matrix, const int *stride, int *failure);

  void *library;
  Gemm *dgemm = find<Gemm>("cblas_dgemm");
  Potrf *dpotrf = find<Potrf>("dpotrf_");
};

const OpenBlas &blas() {
  static const OpenBlas loaded;
  return loaded;
}

} // namespace

void gemm(View out, ConstView a, ConstView b, double factor, double kept) {
  constexpr int rowMajor = 101, asItIs = 111;
  blas().dgemm(rowMajor, asItIs, asItIs, int(out.rows), int(out.columns), int(a.columns), factor, a.data, int(a.stride),
               b.data, int(b.stride), kept, out.data, int(out.stride));
}

bool cholesky(Matrix &symmetric) {
  int size = int(symmetric.rows), failure = 0;
  // LAPACK goes by columns, so its upper triangle is our lower one.
  blas().dpotrf("U", &size, symmetric.entries.data(), &size, &failure);
  return failure == 0;
}

} // namespace quatrain::ggh15
