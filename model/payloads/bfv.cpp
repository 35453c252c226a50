#include "model/payloads/bfv.h"

namespace quatrain::bfv {

std::string encode(const Payload &payload) {
  Encoder out;
  out.number(payload.client);
  he::encode(out, payload.schedule);
  out.number(payload.firstResult);
  out.number(payload.hasVerdict);
  out.list(payload.ranges, [&](const auto &range) {
    out.text(range.first.get_str(16));
    out.text(range.second.get_str(16));
  });
  return std::move(out.bytes);
}

Payload decodePayload(std::string_view bytes) {
  Decoder in(bytes);
  auto bound = [&] {
    mpz_class number;
    if (number.set_str(std::string(in.text()), 16) != 0)
      refuseMalformed("an output's bound is no number");
    return number;
  };
  Payload payload{uint32_t(in.number(1)), he::decodeSchedule(in), in.number32(), in.number(1) == 1,
                  in.list([&] { return std::pair{bound(), bound()}; })};
  in.expectEnd();
  return payload;
}

} // namespace quatrain::bfv
