// RUN: quatrain-opt %s | quatrain-opt | FileCheck %s

// CHECK:      branching.port input from 0 count 6 in [0, 7]
// CHECK-NEXT: branching.port input from 1 count 1 in [-4, 3]
// CHECK-NEXT: branching.port output to 0 count 1 in [0, 1]
// CHECK-NEXT: branching.rules {
// CHECK-NEXT:   r0 = bit 2 of input 0[5]
// CHECK-NEXT:   r1 = hidden input 1[0]
// CHECK-NEXT:   r2 = constant -7
// CHECK-NEXT:   site 1
// CHECK-NEXT:   t0 = [r1, r2]
// CHECK-NEXT:   r3 = lookup r0 in t0
// CHECK-NEXT:   r4 = add 2 r3, -1 r0
// CHECK-NEXT:   r5 = add_mod 1 r4, 3 r1, r2
// CHECK-NEXT:   r6 = less r5, r1
// CHECK-NEXT:   result r6 bits 1
// CHECK-NEXT: }
// CHECK-NEXT: branching.order [r0]
// CHECK-NEXT: branching.cuts ahead [r1, r2] {
// CHECK-NEXT:   step [r0, r3, r4, r5, r6] keeps [] width 1
// CHECK-NEXT: }
// CHECK-NEXT: branching.layers [0, 1] width 1
branching.port input from 0 count 6 in [0, 7]
branching.port input from 1 count 1 in [-4, 3]
branching.port output to 0 count 1 in [0, 1]
branching.rules {
  r0 = bit 2 of input 0[5]
  r1 = hidden input 1[0]
  r2 = constant -7
  site 1
  t0 = [r1, r2]
  r3 = lookup r0 in t0
  r4 = add 2 r3, -1 r0
  r5 = add_mod 1 r4, 3 r1, r2
  r6 = less r5, r1
  result r6 bits 1
} {sites = [loc("a.quat":1:1), loc("a.quat":2:1)]}
branching.order [r0]
branching.cuts ahead [r1, r2] {
  step [r0, r3, r4, r5, r6] keeps [] width 1
}
branching.layers [0, 1] width 1
