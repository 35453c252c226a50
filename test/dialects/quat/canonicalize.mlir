// RUN: quatrain-opt %s --pass-pipeline 'builtin.module(quat-simplify)' | FileCheck %s

module attributes {quat.parties = ["alice"]} {
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
    %wide = quat.input 1 from 0 in [-99, 99] : memref<!quat.int>
    %c = quat.load %in[] : memref<!quat.int>
    %x = quat.load %wide[] : memref<!quat.int>
    %zero = quat.constant 0
    %one = quat.constant 1
    %two = quat.constant 2
    %minus7 = quat.constant -7
    // CHECK-DAG: %[[QUOTIENT:.*]] = quat.constant -4
    // CHECK-DAG: %[[ONE:.*]] = quat.constant 1{{$}}
    // CHECK-DAG: %[[ZERO:.*]] = quat.constant 0
    // CHECK-DAG: %[[WRAPPED:.*]] = quat.constant 249
    // CHECK: %[[C:.*]] = quat.load
    // CHECK: %[[X:.*]] = quat.load

    // Division rounds down, and is total.
    // CHECK: quat.check %[[QUOTIENT]]
    // CHECK: quat.check %[[ONE]]
    // CHECK: quat.check %[[ZERO]]
    // CHECK: quat.check %[[WRAPPED]]
    %q = quat.div %minus7, %two
    quat.check %q
    %r = quat.mod %minus7, %two
    quat.check %r
    %undefined = quat.div %two, %zero
    quat.check %undefined
    %wrapped = quat.wrap %minus7 to ui8
    quat.check %wrapped

    // CHECK-NEXT: quat.check %[[X]]
    %same = quat.add %zero, %x
    %again = quat.mul %same, %one
    quat.check %again

    // The two arms of one condition need one selection.
    // CHECK-NEXT: quat.select %[[C]], %[[X]], %[[QUOTIENT]]
    %first = quat.select %c, %x, %zero
    %not = quat.xor %c, %one
    %second = quat.select %not, %q, %first
    quat.check %second
    return
  }
}
