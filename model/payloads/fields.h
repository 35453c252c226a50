// The fields of the payloads of `bfv`, `gazelle` and `ginger`.
#pragma once

#include "model/he/fields.h"
#include "model/payloads/bfv.h"
#include "model/payloads/gazelle.h"
#include "model/payloads/ginger.h"

namespace quatrain::bfv {

void listFields(auto &io, fields::Is<Payload> auto &payload) {
  io("client", payload.client, fields::upTo(1));
  io("schedule", payload.schedule);
  io("first_result", payload.firstResult);
  io("has_verdict", payload.hasVerdict);
  io("ranges", payload.ranges);
}

} // namespace quatrain::bfv

namespace quatrain::gazelle {

/// The code of a value of the recipe: its signed distance from the one that was stored before it.
inline auto after(uint32_t *previous) {
  return [=](auto &io, auto &value) {
    fields::from(*previous, fields::zigzag)(io, value);
    *previous = value;
  };
}

void listFields(auto &io, fields::Is<Taken> auto &taken, uint32_t *previous = nullptr) {
  io("value", taken.value, after(previous));
  io("bits", taken.bits, fields::upTo(he::maxPlainBits));
}

void listFields(auto &io, fields::Is<Round> auto &round, uint32_t *previous = nullptr) {
  io("stage", round.stage);
  io("taken", round.taken, fields::each(fields::given(previous)));
}

/// Its sites are in the program's `payloadCosts`.
void listFields(auto &io, fields::Is<Homomorphic> auto &part) {
  uint32_t previous = 0;
  io("schedule", part.schedule);
  io("holders", part.holders);
  io("released", part.released, fields::each(after(&previous)));
  io("rounds", part.rounds, fields::each(fields::given(&previous)));
}

void listFields(auto &io, fields::Is<Payload> auto &payload) {
  io("client", payload.client, fields::upTo(1));
  io("homomorphic", payload.homomorphic);
}

} // namespace quatrain::gazelle

namespace quatrain::ginger {

void listFields(auto &io, fields::Is<Block> auto &block) {
  io("left", block.left);
  io("right", block.right);
}

/// The constraint system follows, as a text.
void listFields(auto &io, fields::Is<Layout> auto &layout) {
  io("encoding", layout.encoding, fields::upTo(Encoding::Linear));
  io("soundness_bits", layout.soundnessBits, fields::upTo(mostSoundnessBits));
  io("has_limbs", layout.hasLimbs);
  io("blocks", layout.blocks);
}

} // namespace quatrain::ginger
