#include "model/payloads/fields.h"

namespace quatrain::bfv {

std::string encode(const Payload &payload) { return fields::written(payload); }

Payload decodePayload(std::string_view bytes) { return fields::read<Payload>(bytes); }

} // namespace quatrain::bfv
