// Batches, to Python and back.
#pragma once

#include "frontend/native/runtime/bindings.h"
#include "runtime/proofs/ginger/protocol.h"

namespace quatrain::python {

using BatchBytes = std::vector<PortBytes>;
ginger::Batch toBatch(const BatchBytes &instances);
/// The outputs, and the site of the failure or None.
nb::tuple toTuple(const ginger::Outcome &outcome);

} // namespace quatrain::python
