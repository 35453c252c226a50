#include "model/payloads/gazelle.h"

namespace quatrain::gazelle {

// A value of the recipe is written as its distance from the one before.
void store(const Payload &payload, vm::Program &program) {
  Encoder out;
  out.number(payload.client);
  out.number(payload.homomorphic.has_value());
  if (const auto &part = payload.homomorphic) {
    uint32_t last = 0;
    auto value = [&](uint32_t next) { out.signedNumber(int32_t(next - std::exchange(last, next))); };
    he::encode(out, part->schedule);
    out.text(part->holders);
    out.list(part->released, value);
    out.list(part->rounds, [&](const Round &round) {
      out.number(round.stage);
      out.list(round.taken, [&](Taken taken) {
        value(taken.value);
        out.number(taken.bits);
      });
    });
    program.payloadCosts.resize(program.sites.size());
    for (auto [layer, site] : part->sites)
      program.payloadCosts[site] = layer + 1;
  }
  program.payload = std::move(out.bytes);
}

Payload loadPayload(const vm::Program &program) {
  Decoder in(program.payload);
  Payload payload{uint32_t(in.number(1))};
  uint32_t last = 0;
  auto value = [&] { return last += uint32_t(in.signedNumber()); };
  auto taken = [&] { return Taken{value(), uint32_t(in.number(he::maxPlainBits))}; };
  if (in.number(1))
    payload.homomorphic = {he::decodeSchedule(in),
                           std::string(in.text()),
                           in.list(value),
                           in.list([&] { return Round{in.number32(), in.list(taken)}; }),
                           {}};
  in.expectEnd();
  for (uint32_t site = 0; payload.homomorphic && site < program.payloadCosts.size(); ++site)
    if (program.payloadCosts[site] > 0)
      payload.homomorphic->sites[program.payloadCosts[site] - 1] = site;
  return payload;
}

} // namespace quatrain::gazelle
