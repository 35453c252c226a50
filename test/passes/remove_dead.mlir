// RUN: quatrain-opt %s --quat-remove-dead | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK-NOT: @unused
  func.func private @unused() {
    return
  }
  // CHECK: func.func private @first(%{{[^,]*}}: !quat.int) -> !quat.int {
  func.func private @first(%a: !quat.int, %b: !quat.int) -> (!quat.int, !quat.int) {
    return %a, %b : !quat.int, !quat.int
  }
  func.func @main() {
    %one = quat.constant 1
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    // CHECK-NOT: memref.alloc
    %unread = memref.alloc() : memref<!quat.int>
    // CHECK: scf.for {{.*}} -> (!quat.int) {
    // CHECK-NEXT: quat.xor
    // CHECK-NEXT: scf.yield
    %r:2 = scf.for %k = %c0 to %c9 step %c1 iter_args(%x = %one, %y = %one) -> (!quat.int, !quat.int) {
      %flipped = quat.xor %x, %one
      %doubled = quat.add %y, %y
      quat.store %doubled, %unread[] : memref<!quat.int>
      scf.yield %flipped, %doubled : !quat.int, !quat.int
    }
    %kept, %dropped = func.call @first(%r#0, %r#1) : (!quat.int, !quat.int) -> (!quat.int, !quat.int)
    // CHECK: quat.check
    quat.check %kept
    return
  }
}
