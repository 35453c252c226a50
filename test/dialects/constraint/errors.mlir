// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

func.func @arity(%x: !constraint.term) {
  // expected-error @+1 {{takes 3 terms}}
  %0 = constraint.gadget select %x, %x
  return
}

// -----
func.func @twice(%x: !constraint.term) {
  // expected-error @+1 {{takes a clear number}}
  %0 = constraint.lift %x : !constraint.term
  return
}
