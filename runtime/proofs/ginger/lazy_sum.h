// Delayed reduction, for sums whose terms are scattered.
#pragma once

#include "runtime/proofs/ginger/elements.h"

namespace quatrain::ginger {

/// A sum of elements times single words, which is reduced only at the end.
class LazySum {
public:
  /// What `reduced` divides by.
  static constexpr Fr scale = Fr::fromInteger({0, 0, 1});

  [[gnu::always_inline]] void add(uint64_t factor, const Fr::Integer &value) {
    math::Limbs<Fr::words + 1> product{};
    math::addRow(product, factor, value);
    math::addTo(words, {product[0], product[1], product[2], product[3], product[4], 0});
  }

  Fr reduced() {
    for (int step = 0; step < 2; ++step) {
      add(words[0] * Fr::negatedInverse, Fr::modulus);
      words = {words[1], words[2], words[3], words[4], words[5], 0};
    }
    return Fr{{words[0], words[1], words[2], words[3]}} - Fr{Fr::modulus};
  }

private:
  math::Limbs<Fr::words + 2> words{};
};

} // namespace quatrain::ginger
