// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{reads a later one}}
branching.rules { r0 = bit 0 of input 0[0]  r1 = popcount r1 }

// -----
// expected-error @+1 {{expected 'r1'}}
branching.rules { r0 = bit 0 of input 0[0]  r2 = popcount r0 }

// -----
// expected-error @+1 {{expected an operation of a branching program}}
branching.rules { r0 = guess }

// -----
// expected-error @+1 {{table does not exist}}
branching.rules { r0 = bit 0 of input 0[0]  r1 = lookup r0 in t0 }

// -----
// expected-error @+1 {{each with at most 16 bits}}
branching.rules { r0 = bit 0 of input 0[0]  result r0 bits 17 }

// -----
branching.rules { r0 = bit 0 of input 0[0] }
// expected-error @+1 {{reads a bit twice}}
branching.order [r0, r0]

// -----
// expected-error @+1 {{must compute each rule once}}
branching.cuts ahead [r0] { step [r0] keeps [] width 1 }

// -----
// expected-error @+1 {{needs a state for each bit}}
branching.cuts ahead [] { step [] keeps [] width 2 }

// -----
// expected-error @+1 {{must read each bit once}}
branching.layers [1] width 2
