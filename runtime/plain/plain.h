// `plain`: no privacy. The VM runs the program in the clear.
#pragma once

#include "runtime/session/protocol.h"

namespace quatrain::plain {

const Protocol &protocol();

} // namespace quatrain::plain
