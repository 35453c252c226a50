// RUN: quatrain-opt %s --boolean-form-lanes | FileCheck %s
// RUN: quatrain-opt %s --boolean-form-lanes=lanes=16 | FileCheck %s --check-prefix=STRIPS

!bit = !boolean.word<ui1>
!bits = memref<1001x!bit>

module attributes {quat.parties = ["alice", "bob"]} {
  boolean.kernel @and inputs 2 slots 6 {
    and [5 = 3, 4]
  } outputs [5]

  // Each trip reads an element that only a later trip writes, so one instruction does them all.
  // CHECK-LABEL: @reads_ahead
  // CHECK-NOT:   boolean.apply
  // CHECK:       {{^    }}boolean.map @and({{.*}}) into {{.*}} : (memref<1000x!boolean.word<ui1>>,
  // CHECK-NOT:   boolean.apply
  // STRIPS-LABEL: @reads_ahead
  // STRIPS:       arith.constant 62
  // STRIPS:       {{^      }}boolean.map @and({{.*}}) into {{.*}} : (memref<16x!boolean.word<ui1>>,
  // STRIPS:       arith.constant 8
  // STRIPS:       quat.constant 992
  // STRIPS:       boolean.apply
  func.func private @reads_ahead(%v: !bits) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 1000 : index
    %one = quat.constant 1 : ui1
    scf.for %k = %c0 to %count step %c1 {
      %i = quat.cast %k : index to ui10
      %next = quat.add %i, %one : ui10, ui1, ui10
      %x = quat.load %v[%next] : !bits, ui10
      %y = boolean.receive from 1 : !bit
      %z = boolean.apply @and(%x, %y) : (!bit, !bit) -> !bit
      quat.store %z, %v[%i] : !bits, ui10
    }
    return
  }

  // A prefix product: each trip reads what the one before wrote.
  // CHECK-LABEL: @reads_behind
  // CHECK-NOT:   boolean.map
  func.func private @reads_behind(%v: !bits, %y: !bit) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 1000 : index
    %one = quat.constant 1 : ui1
    scf.for %k = %c0 to %count step %c1 {
      %i = quat.cast %k : index to ui10
      %next = quat.add %i, %one : ui10, ui1, ui10
      %x = quat.load %v[%i] : !bits, ui10
      %z = boolean.apply @and(%x, %y) : (!bit, !bit) -> !bit
      quat.store %z, %v[%next] : !bits, ui10
    }
    return
  }

  // The index wraps, so trips meet again.
  // CHECK-LABEL: @wraps
  // CHECK-NOT:   boolean.map
  func.func private @wraps(%v: !bits, %y: !bit) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 1000 : index
    scf.for %k = %c0 to %count step %c1 {
      %i = quat.cast %k : index to ui4
      %x = quat.load %v[%i] : !bits, ui4
      %z = boolean.apply @and(%x, %y) : (!bit, !bit) -> !bit
      quat.store %z, %v[%i] : !bits, ui4
    }
    return
  }
}
