// RUN: quatrain-opt %s --split-input-file --quat-drop-sorts | FileCheck %s
// RUN: quatrain-opt %s --split-input-file --quat-drop-sorts=in-the-clear | FileCheck %s --check-prefix=CLEAR

// The sorted rows are mapped in a function, and then summed. The bound of the partial sums held for one order only.
// CHECK-LABEL: module @sum
// CHECK-NOT: quat.primitive
// CHECK: quat.narrow %{{.*}} in [-24, 21]
!rows = memref<4x!quat.int>
module @sum {
  func.func private @sort(%a: !rows, %sorted: !rows) {
    quat.primitive @sort(%a, %sorted) {moved = 1} : (!rows, !rows) -> () {
      %zero = quat.constant 0
      %x = quat.load %a[%zero] : !rows
      quat.store %x, %sorted[%zero] : !rows
    }
    return
  }
  func.func private @copy(%from: !rows, %to: !rows) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    scf.for %k = %c0 to %c4 step %c1 {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %from[%i] : !rows
      quat.store %x, %to[%i] : !rows
    }
    return
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = quat.constant 0
    %a = quat.input 0 from -1 in [-8, 7] : !rows
    %sorted = memref.alloc() : !rows
    func.call @sort(%a, %sorted) : (!rows, !rows) -> ()
    %copy = memref.alloc() : !rows
    func.call @copy(%sorted, %copy) : (!rows, !rows) -> ()
    %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %so_far = quat.narrow %carried in [-24, 0]
      %x = quat.load %copy[%i] : !rows
      %next = quat.add %so_far, %x
      scf.yield %next : !quat.int
    }
    return
  }
}

// -----

// A second sort that takes every row makes the first needless, unless it also takes rows in another order.
// CHECK-LABEL: module @sorts
// CHECK-NOT: @restore_order
// CHECK: quat.primitive @sort_rows
// CHECK: quat.primitive @sort_by_key
// CHECK: quat.primitive @sort_rows
!rows = memref<4x!quat.int>
module @sorts {
  func.func @main() {
    %a = quat.input 0 from -1 in [0, 9] : !rows
    %b = memref.alloc() : !rows
    quat.primitive @restore_order(%a, %b) {moved = 1} : (!rows, !rows) -> () {}
    %c = memref.alloc() : !rows
    quat.primitive @sort_rows(%b, %c) {moved = 1} : (!rows, !rows) -> () {}

    %d = memref.alloc() : !rows
    quat.primitive @sort_by_key(%a, %a, %d) {moved = 1} : (!rows, !rows, !rows) -> () {}
    %e = memref.alloc() : !rows
    %f = memref.alloc() : !rows
    quat.primitive @sort_rows(%d, %a, %e, %f) {moved = 2} : (!rows, !rows, !rows, !rows) -> () {}
    quat.output 0 to -1, %c : !rows
    quat.output 1 to -1, %f : !rows
    return
  }
}

// -----

// Each of these sorts is observed.
// CHECK-LABEL: module @observed
// CHECK: quat.primitive @weighted_by_position
// CHECK: quat.primitive @beside_unsorted_rows
// CHECK: quat.primitive @first_three
// CHECK: quat.primitive @two_operations
// CHECK: quat.primitive @subtracted_from
// CHECK: quat.primitive @checked
// CHECK: quat.primitive @one_row
!rows = memref<4x!quat.int>
module @observed {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %zero = quat.constant 0
    %a = quat.input 0 from -1 in [0, 1] : !rows

    %b = memref.alloc() : !rows
    quat.primitive @weighted_by_position(%a, %b) {moved = 1} : (!rows, !rows) -> () {}
    %0 = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %b[%i] : !rows
      %term = quat.mul %x, %i
      %next = quat.max %carried, %term
      scf.yield %next : !quat.int
    }

    %c = memref.alloc() : !rows
    quat.primitive @beside_unsorted_rows(%a, %c) {moved = 1} : (!rows, !rows) -> () {}
    %1 = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %c[%i] : !rows
      %y = quat.load %a[%i] : !rows
      %term = quat.mul %x, %y
      %next = quat.max %carried, %term
      scf.yield %next : !quat.int
    }

    %d = memref.alloc() : !rows
    quat.primitive @first_three(%a, %d) {moved = 1} : (!rows, !rows) -> () {}
    %2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %d[%i] : !rows
      %next = quat.max %carried, %x
      scf.yield %next : !quat.int
    }

    %e = memref.alloc() : !rows
    quat.primitive @two_operations(%a, %e) {moved = 1} : (!rows, !rows) -> () {}
    %3 = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %so_far = quat.narrow %carried in [0, 4]
      %x = quat.load %e[%i] : !rows
      %sum = quat.add %so_far, %x
      %next = quat.min %sum, %x
      scf.yield %next : !quat.int
    }

    %f = memref.alloc() : !rows
    quat.primitive @subtracted_from(%a, %f) {moved = 1} : (!rows, !rows) -> () {}
    %4 = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %so_far = quat.narrow %carried in [-4, 4]
      %x = quat.load %f[%i] : !rows
      %next = quat.sub %x, %so_far
      scf.yield %next : !quat.int
    }

    %g = memref.alloc() : !rows
    quat.primitive @checked(%a, %g) {moved = 1} : (!rows, !rows) -> () {}
    scf.for %k = %c0 to %c4 step %c1 {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %g[%i] : !rows
      quat.check %x
    }

    %h = memref.alloc() : !rows
    quat.primitive @one_row(%a, %h) {moved = 1} : (!rows, !rows) -> () {}
    %5 = quat.load %h[%zero] : !rows
    return
  }
}

// -----

// Without it, an earlier sort would have to move the 64 bits of %moved, where this one takes positions of 2 bits.
// CHECK-LABEL: module @dearer
// CHECK: quat.primitive @restore_order
// CLEAR-LABEL: module @dearer
// CLEAR-NOT: quat.primitive
!rows = memref<4x!quat.int>
module @dearer attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = quat.constant 0
    %a = quat.input 0 from 0 in [0, 18446744073709551615] : !rows
    %b = quat.input 1 from 1 in [0, 3] : !rows
    %positions = memref.alloc() : !rows
    %originals = memref.alloc() : !rows
    %moved = memref.alloc() : !rows
    scf.for %k = %c0 to %c4 step %c1 {
      %i = quat.cast %k : index to !quat.int
      %x = quat.load %a[%i] : !rows
      %y = quat.load %b[%i] : !rows
      %position = quat.and %x, %y
      %row = quat.xor %x, %y
      quat.store %position, %positions[%i] : !rows
      quat.store %row, %originals[%i] : !rows
      quat.store %row, %moved[%i] : !rows
    }
    %restored = memref.alloc() : !rows
    quat.primitive @restore_order(%positions, %originals, %moved, %restored) {moved = 1} : (!rows, !rows, !rows, !rows) -> () {
      scf.for %k = %c0 to %c4 step %c1 {
        %i = quat.cast %k : index to !quat.int
        %x = quat.load %originals[%i] : !rows
        quat.store %x, %restored[%i] : !rows
      }
    }
    %greatest = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %so_far = quat.narrow %carried in [0, 18446744073709551615]
      %x = quat.load %restored[%i] : !rows
      %next = quat.max %so_far, %x
      scf.yield %next : !quat.int
    }
    %result = memref.alloc() : memref<!quat.int>
    quat.store %greatest, %result[] : memref<!quat.int>
    quat.output 0 to -1, %result : memref<!quat.int>
    return
  }
}
