// A prover whose instances are spread over the ranks of `mpirun`. Rank 0 talks to the verifier.
#pragma once

#include "runtime/proofs/ginger/batch.h"

namespace quatrain::ginger {

/// For one batch, on rank 0. Without other ranks it works alone, and with them such provers take turns.
std::unique_ptr<Prover> proverOnAllRanks(const Pcp &pcp, const Workers &workers, Stats &stats);

/// On the other ranks: proves the instances that rank 0 hands out, until that calls `dismiss`.
void assist(const vm::Program &program, unsigned threads);
void dismiss();

} // namespace quatrain::ginger
