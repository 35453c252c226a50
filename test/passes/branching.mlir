// RUN: quatrain-opt %s --branching-trace | FileCheck %s --check-prefix=TRACE
// RUN: quatrain-opt %s --branching-trace --branching-order --branching-cut | FileCheck %s --check-prefix=CUT
// RUN: quatrain-opt %s --lower-cmux | FileCheck %s --check-prefix=BITS
// RUN: quatrain-opt %s --lower-ggh15 | FileCheck %s --check-prefix=SYMBOLS

// Two fed numbers are read in turns, from the low bit. Between pairs of bits only the borrow is left.
// TRACE-NOT: func.func
// TRACE: branching.port input from -1 count 2 in [0, 7]
// TRACE: branching.port output to -1 count 1 in [0, 1]
// TRACE: r5 = bit 2 of input 0[1]
// TRACE: result r{{[0-9]+}} bits 1
// CUT: branching.order [r{{[0-9]+}},
// CUT: branching.cuts
// CUT-NEXT: width 2
// CUT-NEXT: width 2
// CUT-NEXT: width 3
// CUT-NEXT: width 2
// CUT-NEXT: width 3
// CUT-NEXT: keeps [] width 1
// BITS: branching.layers [1, 1, 1, 1, 1, 1] width 3
// SYMBOLS: branching.layers [{{[0-9]}}, {{[0-9]}}] width
module {
  func.func @main() {
    %in = quat.input 0 from -1 in [0, 7] : memref<2x!quat.int>
    %zero = quat.constant 0
    %one = quat.constant 1
    %x = quat.load %in[%zero] : memref<2x!quat.int>
    %y = quat.load %in[%one] : memref<2x!quat.int>
    %less = quat.less %x, %y
    %out = memref.alloc() : memref<!quat.int>
    quat.store %less, %out[] : memref<!quat.int>
    quat.output 0 to -1, %out : memref<!quat.int>
    return
  }
}
