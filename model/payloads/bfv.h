// What a `.qc` for `bfv` holds beside the two parties' local functions.
#pragma once

#include "model/he/schedule.h"

#include <gmpxx.h>

namespace quatrain::bfv {

struct Payload {
  uint32_t client = 0;
  /// It has one layer.
  he::Schedule schedule = {};
  /// From this value of the recipe on lie the verdict, if there is one, and then the elements of each output port.
  uint32_t firstResult = 0;
  bool hasVerdict = false;
  /// The least and the greatest value of each output port.
  std::vector<std::pair<mpz_class, mpz_class>> ranges = {};
};

std::string encode(const Payload &payload);
/// Throws `Refused`. It does not verify the schedule.
Payload decodePayload(std::string_view bytes);

} // namespace quatrain::bfv
