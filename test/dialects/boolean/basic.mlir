// RUN: quatrain-opt %s | quatrain-opt | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK:      boolean.kernel @half_adder inputs 2 slots 7 {
  // CHECK-NEXT:   xor [5 = 3, 4]
  // CHECK-NEXT:   and [6 = 3, 4]
  // CHECK-NEXT: } outputs [5, 6]
  boolean.kernel @half_adder inputs 2 slots 7 { xor [5 = 3, 4] and [6 = 3, 4] } outputs [5, 6]

  func.func @main() {
    // CHECK: %[[A:.*]] = boolean.receive from 1 : !boolean.word<ui2>
    %a = boolean.receive from 1 : !boolean.word<ui2>
    // CHECK: %[[R:.*]]:2 = boolean.apply @half_adder(%[[A]])
    %sum, %carry = boolean.apply @half_adder(%a) : (!boolean.word<ui2>) -> (!boolean.word<ui1>, !boolean.word<ui1>)
    // CHECK: boolean.verdict %[[R]]#1 : !boolean.word<ui1>
    boolean.verdict %carry : !boolean.word<ui1>
    %xs = memref.alloc() : memref<8x!boolean.word<ui2>>
    %ys = memref.alloc() : memref<8x!boolean.word<ui2>>
    // CHECK: boolean.map @half_adder(%{{.*}}) into %{{.*}} : (memref<8x!boolean.word<ui2>>) -> memref<8x
    boolean.map @half_adder(%xs) into %ys : (memref<8x!boolean.word<ui2>>) -> memref<8x!boolean.word<ui2>>
    return
  }
}
