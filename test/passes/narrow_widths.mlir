// RUN: quatrain-opt %s --quat-narrow-widths | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    // CHECK: quat.input 0 {{.*}} : memref<ui16>
    // CHECK: quat.input 1 {{.*}} : memref<si4>
    %as = quat.input 0 from 0 in [0, 0xffffffff] : memref<!quat.int>
    %bs = quat.input 1 from 1 in [-8, 7] : memref<!quat.int>
    %a = quat.load %as[] : memref<!quat.int>
    %b = quat.load %bs[] : memref<!quat.int>
    // Only bits 8 to 15 of the product are read.
    // CHECK: quat.mul {{.*}} : ui16, si4, ui16
    // CHECK: quat.shr {{.*}} : ui16, ui4, ui8
    %product = quat.mul %a, %b
    %eight = quat.constant 8
    %high = quat.shr %product, %eight
    %byte = quat.wrap %high to ui8
    // CHECK: %[[SUM:.*]] = quat.add {{.*}} : si4, ui4, ui4
    // CHECK: %[[STORED:.*]] = quat.cast %[[SUM]] : ui4 to ui8
    // CHECK: quat.store %[[STORED]]
    %sum = quat.add %b, %eight
    %out = memref.alloc() : memref<!quat.int>
    quat.store %sum, %out[] : memref<!quat.int>
    quat.store %byte, %out[] : memref<!quat.int>
    quat.output 0 to -1, %out : memref<!quat.int>
    return
  }
}
