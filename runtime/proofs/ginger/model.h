// What a batch will cost on this machine, from short timings of its kernels at the program's own shapes.
#pragma once

#include "runtime/vm/ports.h"

#include <map>

namespace quatrain::ginger {

/// CPU seconds, by `verifier_batch` and `verifier_instance`, `prover_batch` and
/// `prover_instance`. With them come the rates: `encrypt` for an entry of r, `query` for an element of a query, and
/// for the prover `commit` and `answer` likewise. The prover's time depends on the sizes of the `sample`'s values.
std::map<std::string, double> predict(const vm::Program &program, const vm::PortValues &sample);

} // namespace quatrain::ginger
