// RUN: quatrain-opt %s --constraint-defer-wraps | FileCheck %s

func.func @main() {
  %in = quat.input 0 from -1 in [0, 255] : memref<!quat.int>
  %x = quat.load %in[] : memref<!quat.int>
  // CHECK:      %[[TWICE:.*]] = quat.add
  // CHECK-NEXT: %[[THRICE:.*]] = quat.add %[[TWICE]]
  // CHECK-NEXT: quat.wrap %[[THRICE]] to ui8
  %twice = quat.add %x, %x
  %byte = quat.wrap %twice to ui8
  %same = quat.narrow %byte in [0, 255]
  %thrice = quat.add %same, %x
  %result = quat.wrap %thrice to ui8
  quat.check %result

  // The later wrap reads a bit that this one clears.
  // CHECK: quat.wrap %[[TWICE]] to ui4
  %nibble = quat.wrap %twice to ui4
  %sum = quat.add %nibble, %x
  %wider = quat.wrap %sum to ui5
  quat.check %wider
  return
}
