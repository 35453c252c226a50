// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{reads a slot that nothing has written}}
boolean.kernel @k inputs 1 slots 6 { xor [4 = 3, 5] } outputs [4]

// -----
// expected-error @+1 {{cannot write slot 1}}
boolean.kernel @k inputs 2 slots 5 { xor [1 = 3, 4] } outputs [1]

// -----
// expected-error @+1 {{not independent}}
boolean.kernel @k inputs 2 slots 7 { and [5 = 3, 4] [6 = 5, 4] } outputs [6]

// -----
// expected-error @+1 {{gives a slot that nothing has written}}
boolean.kernel @k inputs 1 slots 5 {} outputs [4]

// -----
boolean.kernel @k inputs 1 slots 4 {} outputs [3]
func.func @mismatch(%a: !boolean.word<ui2>) {
  // expected-error @+1 {{does not match a kernel of 1 input bits}}
  %0 = boolean.apply @k(%a) : (!boolean.word<ui2>) -> !boolean.word<ui1>
  return
}

// -----
boolean.kernel @k inputs 1 slots 4 {} outputs [3]
func.func @uneven() {
  %a = memref.alloc() : memref<2xui1>
  %b = memref.alloc() : memref<3x!boolean.word<ui1>>
  // expected-error @+1 {{takes buffers of one length}}
  boolean.map @k(%a) into %b : (memref<2xui1>) -> memref<3x!boolean.word<ui1>>
  return
}

// -----
func.func @wide(%a: !boolean.word<ui2>) {
  // expected-error @+1 {{takes one wire}}
  boolean.verdict %a : !boolean.word<ui2>
  return
}

// -----
func.func @stranger() {
  // expected-error @+1 {{names no party}}
  %0 = boolean.receive from 2 : !boolean.word<ui1>
  return
}
