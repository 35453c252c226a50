// The two families of kernels that proofs need. They are compiled for the groups and scalar fields of curves.h.
#pragma once

#include "runtime/crypto/math/msm.h"
#include "runtime/device/device.h"
#include "runtime/device/memory.h"

namespace quatrain::device {

/// Below the modulus, and not in Montgomery form.
template <typename Fr> using Scalars = Array<const typename Fr::Integer>;

/// Points of a group that are ready to be summed, many times. A card keeps them if it has the room.
template <typename G> class Bases {
public:
  virtual ~Bases() = default;
  /// For each item of the batch, which has a scalar for each base, the sum of their products. Not constant time.
  virtual std::vector<math::Point<G>> sums(std::span<const Scalars<typename G::Scalar>> batch,
                                           const math::ParallelFor &parallelFor) const = 0;

  math::Point<G> sum(const Scalars<typename G::Scalar> &scalars, const math::ParallelFor &parallelFor) const {
    return sums({&scalars, 1}, parallelFor)[0];
  }
};

template <typename G> class FixedBase {
public:
  virtual ~FixedBase() = default;
  /// `out[i] = scalars[i] * base`. No copy of the scalars outlives the call.
  virtual void multiply(std::span<math::Affine<G>> out, std::span<const typename G::Scalar> scalars,
                        const math::ParallelFor &parallelFor) const = 0;
};

template <typename G> class GroupKernels {
public:
  virtual ~GroupKernels() = default;
  static const GroupKernels &onCpu();

  /// Fewer than 2^29 affine points; or, with a shape that has copies, a table of fewer than 2^31.
  virtual std::unique_ptr<Bases<G>> bases(Mapped points, math::TableShape shape,
                                          const math::ParallelFor &parallelFor) const = 0;
  /// Turns one copy of a table into the next.
  virtual void advanceCopy(std::span<math::Affine<G>> points, math::TableShape shape,
                           const math::ParallelFor &parallelFor) const = 0;
  /// About `expected` multiples will be asked for in all.
  virtual std::unique_ptr<FixedBase<G>> fixedBase(const math::Affine<G> &base, size_t expected,
                                                  const math::ParallelFor &parallelFor) const = 0;
};

/// As `math::Ntt`, on any whole number of vectors, one after the other.
template <typename Fr> class Transform {
public:
  virtual ~Transform() = default;
  virtual void toReversed(const Array<Fr> &values, const math::ParallelFor &parallelFor) const = 0;
  virtual void fromReversed(const Array<Fr> &values, const math::ParallelFor &parallelFor) const = 0;
};

/// An entry of a `.zkey`'s matrices starts so. Its value follows, in Montgomery form twice over.
struct CoefficientPlace {
  uint32_t matrix, row, wire;
};

/// A and B, with a value for each row of the domain.
template <typename Fr> using RowValues = std::array<Array<Fr>, 2>;

template <typename Fr> class Matrices {
public:
  virtual ~Matrices() = default;
  virtual RowValues<Fr> evaluate(const Scalars<Fr> &wires, const math::ParallelFor &parallelFor) const = 0;
};

template <typename Fr> class FieldKernels {
public:
  virtual ~FieldKernels() = default;
  static const FieldKernels &onCpu();

  /// Scalars that several kernels will read. The CPU borrows them, and a card takes a copy.
  virtual Scalars<Fr> hold(std::span<const typename Fr::Integer> scalars,
                           const math::ParallelFor &parallelFor) const = 0;
  /// The same scalars in the host's memory.
  virtual Scalars<Fr> fetch(const Scalars<Fr> &scalars, const math::ParallelFor &parallelFor) const = 0;

  /// `root` has order 2^logSize.
  virtual std::unique_ptr<Transform<Fr>> transform(unsigned logSize, const Fr &root,
                                                   const math::ParallelFor &parallelFor) const = 0;

  /// Whole entries, in any order. This or `evaluate` throws `Refused` for one that is out of range.
  virtual std::unique_ptr<Matrices<Fr>> matrices(Mapped entries, uint32_t wires, uint32_t domain,
                                                 const math::ParallelFor &parallelFor) const = 0;
  /// A B - C at the odd powers of the root of twice the domain's order, where C is A B on the domain. It overwrites
  /// the rows.
  virtual Scalars<Fr> quotient(RowValues<Fr> rows, const math::ParallelFor &parallelFor) const = 0;
};

} // namespace quatrain::device
