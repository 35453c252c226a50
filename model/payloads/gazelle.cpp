#include "model/payloads/fields.h"

namespace quatrain::gazelle {

void store(const Payload &payload, vm::Program &program) {
  program.payload = fields::written(payload);
  if (const auto &part = payload.homomorphic) {
    program.payloadCosts.resize(program.sites.size());
    for (auto [layer, site] : part->sites)
      program.payloadCosts[site] = layer + 1;
  }
}

Payload loadPayload(const vm::Program &program) {
  auto payload = fields::read<Payload>(program.payload);
  for (uint32_t site = 0; payload.homomorphic && site < program.payloadCosts.size(); ++site)
    if (program.payloadCosts[site] > 0)
      payload.homomorphic->sites[program.payloadCosts[site] - 1] = site;
  return payload;
}

} // namespace quatrain::gazelle
