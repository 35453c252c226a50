// Times one product or inverse of random matrices: `matrices LIBRARY multiply|invert SIZE 20|60 THREADS`.
// bench/branching.py builds and runs it. Our 60-bit modulus is a product of three factors, as the obfuscator's is.
#include "runtime/obfuscation/ggh15/matrix.h"

#include <NTL/BasicThreadPool.h>
#include <NTL/mat_lzz_p.h>
#include <chrono>
#include <ctime>
#include <fflas-ffpack/fflas-ffpack.h>
#include <flint/nmod_mat.h>
#include <givaro/modular-balanced.h>
#include <random>

extern "C" void openblas_set_num_threads(int);

namespace {

namespace ours = quatrain::ggh15;

constexpr uint32_t smallPrimes[] = {1048573, 1048571, 1048559};
constexpr long largePrime = (1L << 60) - 93;

struct Task {
  bool inverts;
  size_t size;
  bool isLarge;
  int threads;

  long prime() const { return isLarge ? largePrime : smallPrimes[0]; }

  /// On one thread it is CPU time, which other work on the machine disturbs less.
  template <typename Work> double timed(Work work) const {
    auto now = [&] {
      return threads == 1 ? double(std::clock()) / CLOCKS_PER_SEC
                          : std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    };
    double start = now();
    work();
    return now() - start;
  }

  ours::Matrix random(uint32_t modulus) const {
    static std::mt19937 generator;
    ours::Matrix matrix(size, size);
    for (double &entry : matrix.entries)
      entry = ours::centred(generator(), modulus);
    return matrix;
  }
};

double onOurs(const Task &task, bool isModular) {
  ours::Workers workers(task.threads);
  double seconds = 0;
  for (uint32_t prime : std::span(smallPrimes, task.isLarge ? 3 : 1)) {
    ours::Matrix a = task.random(prime), b = task.random(prime), c(task.size, task.size);
    ours::gemm(c.view().rowsFrom(0, 1), a.view().rowsFrom(0, 1), b);
    seconds += task.timed([&] {
      if (!isModular)
        ours::gemm(c, a, b);
      else if (!task.inverts)
        ours::multiply(c, a, b, prime, workers);
      else if (!ours::invert(a, prime, workers))
        std::abort();
    });
  }
  return seconds;
}

double onFflas(const Task &task) {
  openblas_set_num_threads(task.threads);
  Givaro::ModularBalanced<double> field(smallPrimes[0]);
  const size_t n = task.size;
  ours::Matrix a = task.random(smallPrimes[0]), b = task.random(smallPrimes[0]), c(n, n);
  return task.timed([&] {
    if (int nullity = 0; task.inverts)
      FFPACK::Invert(field, n, a[0], n, nullity);
    else
      FFLAS::fgemm(field, FFLAS::FflasNoTrans, FFLAS::FflasNoTrans, n, n, n, field.one, a[0], n, b[0], n, field.zero,
                   c[0], n);
  });
}

double onNtl(const Task &task) {
  NTL::SetNumThreads(task.threads);
  NTL::zz_p::init(task.prime());
  NTL::mat_zz_p a = NTL::random_mat_zz_p(task.size, task.size), b = NTL::random_mat_zz_p(task.size, task.size), c;
  return task.timed([&] { task.inverts ? NTL::inv(c, a) : NTL::mul(c, a, b); });
}

double onFlint(const Task &task) {
  flint_set_num_threads(task.threads);
  flint_rand_t state;
  flint_randinit(state);
  nmod_mat_t a, b, c;
  for (nmod_mat_struct *matrix : {a, b, c}) {
    nmod_mat_init(matrix, task.size, task.size, task.prime());
    for (size_t at = 0; at < task.size * task.size; ++at)
      matrix->entries[at] = n_randint(state, task.prime());
  }
  return task.timed([&] { task.inverts ? void(nmod_mat_inv(c, a)) : nmod_mat_mul(c, a, b); });
}

} // namespace

int main(int count, char **words) {
  if (count != 6)
    return 2;
  openblas_set_num_threads(1);
  std::string library = words[1];
  Task task{words[2] == std::string("invert"), std::stoul(words[3]), std::stoi(words[4]) > 20, std::stoi(words[5])};
  double seconds = library == "fflas"   ? onFflas(task)
                   : library == "ntl"   ? onNtl(task)
                   : library == "flint" ? onFlint(task)
                                        : onOurs(task, library == "ours");
  std::printf("%f\n", seconds);
}
