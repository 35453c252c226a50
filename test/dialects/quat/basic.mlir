// RUN: quatrain-opt %s | quatrain-opt --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: quatrain-opt %s --mlir-print-op-generic | quatrain-opt | FileCheck %s
// RUN: quatrain-opt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix PLACE

module attributes {quat.parties = ["alice"], quat.modulus = "97"} {
  func.func @main() {
    // CHECK: quat.input 0 from 0 in [-340282366920938463463374607431768211456, 255] : memref<2x3x!quat.int>
    %in = quat.input 0 from 0 in [-340282366920938463463374607431768211456, 0xff] : memref<2x3x!quat.int>
    // CHECK: %[[I:.*]] = quat.constant 1
    %i = quat.constant 1
    // CHECK: %[[X:.*]] = quat.load %{{.*}}[%[[I]], %[[I]]] : memref<2x3x!quat.int>
    %x = quat.load %in[%i, %i] : memref<2x3x!quat.int>
    // CHECK: quat.narrow %[[X]] in [0, 9] if %[[I]]
    // PLACE: quat.narrow {{.*}} loc("digits.quat":3:7)
    %digit = quat.narrow %x in [0, 9] if %i loc("digits.quat":3:7)
    // CHECK: quat.wrap %[[X]] to si8
    %low = quat.wrap %x to si8
    // CHECK: quat.field_mul
    %square = quat.field_mul %digit, %digit
    // CHECK: quat.check %[[I]], "holds"
    quat.check %i, "holds"
    // CHECK: quat.store %{{.*}} if %[[I]] : memref<2x3x!quat.int>
    quat.store %square, %in[%i, %i] if %i : memref<2x3x!quat.int>
    // CHECK: quat.output 0 to -1
    quat.output 0 to -1, %in : memref<2x3x!quat.int>
    return
  }

  func.func private @sized(%a: ui8, %b: si4) -> si10 {
    // CHECK: quat.table dense<[1, -2]> : tensor<2xsi2> -> memref<2xsi2>
    %table = quat.table dense<[1, -2]> : tensor<2xsi2> -> memref<2xsi2>
    // CHECK: quat.load %{{.*}} : memref<2xsi2>, ui8
    %element = quat.load %table[%a] : memref<2xsi2>, ui8
    // CHECK: quat.add %{{.*}} : ui8, si4, si10
    %sum = quat.add %a, %b : ui8, si4, si10
    return %sum : si10
  }
}
