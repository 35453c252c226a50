// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

func.func @main(%term: !poly.term) {
  // expected-error @+1 {{must be number}}
  %twice = poly.lift %term : !poly.term
  return
}

// -----

// expected-note @+1 {{prior use here}}
func.func @main(%clear: !quat.int) {
  // expected-error @+1 {{expects different type}}
  %square = poly.mul %clear, %clear
  return
}
