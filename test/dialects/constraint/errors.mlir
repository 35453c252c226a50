// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

func.func @empty() {
  // expected-error @+1 {{has an empty range}}
  %0 = constraint.input 0 in [3, 2]
  return
}

// -----
func.func @signless(%x: !constraint.term) {
  // expected-error @+1 {{needs a sign}}
  %0 = constraint.wrap %x to i8
  return
}

// -----
func.func @twice(%x: !constraint.term) {
  // expected-error @+1 {{must be number}}
  %0 = constraint.lift %x : !constraint.term
  return
}

// -----
// expected-error @+1 {{needs a module with a `quat.modulus`}}
constraint.system {}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+2 {{expected the results to start at 1}}
  constraint.system {
    v2 = hint inverse (1)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+2 {{expected a kind of hint}}
  constraint.system {
    v1 = hint guess (1)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{row 0 names a variable that is not defined}}
  constraint.system {
    v1 = hint inverse (v1)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{row 1 has a sum whose variables repeat}}
  constraint.system {
    v1 = hint input [0, 0, 0]
    assert_zero (v1 + v1) * (1) - (0)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{row 1 has operands or results that its kind does not take}}
  constraint.system {
    v1 = hint input [0, 0, 0]
    v2..v3 = range 3 bits (v1)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{row 2 has operands or results that its kind does not take}}
  constraint.system {
    v1 = hint input [0, 0, 0]
    m0 = memory (1) (2) (3)
    v2 = lookup m0 at (v1)
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{row 0 names a site that does not exist}}
  constraint.system {
    site 1
    v1 = hint input [0, 0, 0]
  }
}

// -----
module attributes {quat.modulus = "257"} {
  // expected-error @+1 {{needs a statement of distinct variables}}
  constraint.system outputs [v1] inputs [v1] {
    v1 = hint input [0, 0, 0]
  }
}
