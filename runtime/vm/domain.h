// What the VM hands protected values to.
#pragma once

#include "model/encoding.h"
#include "model/vm/program.h"
#include "model/watch.h"

#include <span>

namespace quatrain::vm {

/// The bytes of one cell of each kind of storage, at most 2^11.
struct CellSizes {
  CellSizes(size_t wire = 0, size_t ring = 0, size_t field = 0) : wire(wire), ring(ring), field(field) {}

  size_t wire, ring, field;
};

/// Where a register lies: its words if it is clear, and else its cells, aligned to 16 bytes.
struct Value {
  void *data;
  uint32_t bits;
  Storage storage;
};

/// Where the `length` elements of a buffer lie, `stride` bytes apart.
struct Vector {
  Value first;
  size_t stride, length;

  Value operator[](size_t lane) const {
    return {static_cast<std::byte *>(first.data) + lane * stride, first.bits, first.storage};
  }
};

/// Gives meaning to cells: labels, shares, plain bits, or the terms of a trace. The VM copies cells as bytes,
/// and a cell whose bytes are all zero is the wire 0. Each function does the instruction of its name.
class Domain {
public:
  virtual ~Domain() = default;
  virtual void receive(uint32_t party, Value result) = 0;
  /// A result may be one of the operands.
  virtual void apply(uint32_t kernel, std::span<const Value> operands, std::span<const Value> results) = 0;
  /// The lanes are independent, so a protocol can do them side by side, in the rounds of one. By default they take
  /// turns.
  virtual void applyToLanes(uint32_t kernel, size_t lanes, std::span<const Vector> operands,
                            std::span<const Vector> results) {
    std::vector<Value> values;
    for (size_t lane = 0; lane < lanes; ++lane, values.clear()) {
      for (std::span<const Vector> vectors : {operands, results})
        for (const Vector &vector : vectors)
          values.push_back(vector[lane]);
      apply(kernel, std::span(values).first(operands.size()), std::span(values).last(results.size()));
      Watch::checkpoint();
    }
  }
  /// `cells` are the bits of the port's elements in order, and last only until this returns.
  virtual void output(uint32_t port, const void *cells) = 0;
  virtual void verdict(const void *cell) = 0;
  virtual void primitive(uint32_t /*index*/, std::span<const Value> /*operands*/, std::span<const Value> /*results*/,
                         std::span<const Vector> /*buffers*/) {
    refuseMalformed("its protocol has no primitives");
  }
  virtual void release(Value, bool /*isSigned*/) { refuseMalformed("its protocol has no additive shares"); }
  virtual void takeShare(uint32_t /*party*/, Value) { refuseMalformed("its protocol has no additive shares"); }
};

} // namespace quatrain::vm
