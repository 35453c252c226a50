// RUN: quatrain-opt %s --boolean-form-kernels=depth | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // A comparison of 8 bits has four levels of ANDs, where the smallest has eight.
  // CHECK:         boolean.kernel
  // CHECK-COUNT-4: {{^ *}}and [
  // CHECK-NOT:     {{^ *}}and [
  // CHECK:         outputs
  func.func @main() {
    %a = boolean.receive from 0 : ui8
    %b = boolean.receive from 1 : ui8
    %less = quat.less %a, %b : ui8, ui8, ui1
    quat.check %less : ui1
    return
  }
}
