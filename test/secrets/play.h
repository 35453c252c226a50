// What the probes watch.
#pragma once

#include <string>

namespace quatrain::test {

/// Plays every role of the `.qc` at `path` once, on the least inputs, and destroys all that it made. The private
/// inputs are marked as secret before the runtime sees them.
///
/// `how` is `link`, `tls`, `roster` (with identities that pass through files beside `path`), `files` (keys and
/// ciphertexts, as the commands pass them), `alone` (as `run` does) or `local` (only what each party computes in the
/// clear).
void play(const std::string &how, const std::string &path);

} // namespace quatrain::test
