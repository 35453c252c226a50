// RUN: quatrain-opt %s --lower-groth16 | FileCheck %s --check-prefix=GROTH16
// RUN: quatrain-opt %s --lower-ginger | FileCheck %s --check-prefix=GINGER

// Under Groth16 the input's two bits are checked, and folding leaves one of them to the statement.
// GROTH16:         constraint.system outputs [v4] inputs [v5] {
// GROTH16-COUNT-2: assert_zero
// GROTH16:         assert_zero (v5) * (v5) - (v4)
// GROTH16-NOT:     assert_zero

// Ginger's verifier checks the input itself.
// GINGER:      constraint.system outputs [v3] inputs [v1] {
// GINGER:      assert_zero (0) * (0) - (v3 - v4)
// GINGER-NEXT: v4 = block [1] (v1)
module attributes {quat.modulus = "257", quat.option.encoding = "quadratic"} {
  func.func @main() {
    %in = quat.input 0 from -1 in [0, 3] : memref<!quat.int>
    %x = quat.load %in[] : memref<!quat.int>
    %square = quat.mul %x, %x
    %out = memref.alloc() : memref<!quat.int>
    quat.store %square, %out[] : memref<!quat.int>
    quat.output 0 to -1, %out : memref<!quat.int>
    return
  }
}
