// RUN: quatrain-opt %s --boolean-form-kernels | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // A half adder; then a selection by a public bit, which takes a mask and no AND.
  // CHECK:      boolean.kernel @[[ADD:.*]] inputs 2
  // CHECK-NEXT:   xor [5 = {{[34], [34]}}]
  // CHECK-NEXT:   and [6 = {{[34], [34]}}]
  // CHECK-NEXT: } outputs [5, 6]
  // CHECK-NEXT: boolean.kernel @[[SELECT:.*]] inputs 3
  // CHECK-NEXT:   xor
  // CHECK-NEXT:   mask
  // CHECK-NEXT:   xor
  // CHECK-NEXT: }
  // CHECK-NEXT: func.func
  func.func private @consume(%sum: ui2) {
    return
  }
  func.func @main() {
    %ps = quat.input 0 from -1 in [0, 1] : memref<ui1>
    %p = quat.load %ps[] : memref<ui1>
    %a = boolean.receive from 0 : ui1
    %b = boolean.receive from 1 : ui1
    // Equal stretches share one kernel.
    // CHECK-COUNT-2: boolean.apply @[[ADD]](
    %sum = quat.add %a, %b : ui1, ui1, ui2
    func.call @consume(%sum) : (ui2) -> ()
    %again = quat.add %b, %a : ui1, ui1, ui2
    func.call @consume(%again) : (ui2) -> ()
    // CHECK: %[[CHOSEN:.*]] = boolean.apply @[[SELECT]]({{.*}}) : (ui1, !boolean.word<ui1>, !boolean.word<ui1>)
    // CHECK: boolean.verdict %[[CHOSEN]]
    %chosen = quat.select %p, %a, %b : ui1, ui1, ui1, ui1
    quat.check %chosen : ui1
    return
  }
}
