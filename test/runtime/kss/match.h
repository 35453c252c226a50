// Both roles of `kss` on one link, either of which may cheat.
#pragma once

#include "runtime/mpc/kss/party.h"
#include "test/runtime/support/links.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {

inline vm::Program underKss(vm::Program program, const kss::Parameters &parameters) {
  program.backend = "kss";
  program.payload = parameters.encode();
  return program;
}

/// How a run ends for one party.
struct Ending {
  std::optional<vm::PortValues> outputs;
  /// Why it stopped, if it caught a cheat.
  std::string accusation;
  bool wasLeft = false;
};

/// One link, which ends at the first cheat that is caught.
class Match {
public:
  explicit Match(vm::Program given, kss::Deviation ofGenerator = {}, kss::Deviation ofEvaluator = {})
      : program(std::move(given)) {
    auto generator = inBackground([&] { return kss::makeGenerator(program, *links.first, {}, ofGenerator); });
    roles[1] = kss::makeEvaluator(program, *links.second, {}, std::move(ofEvaluator));
    roles[0] = generator.get();
  }

  std::array<Ending, 2> run(const vm::PortValues &inputs) {
    auto play = [&](int32_t party) {
      Ending ending;
      try {
        ending.outputs = roles[party]->run(seenBy(party, program.inputs, inputs));
      } catch (const BadPeer &error) {
        ending.accusation = error.what();
        (party == 0 ? links.first : links.second)->end();
      } catch (const PeerFinished &) {
        ending.wasLeft = true;
      }
      return ending;
    };
    auto generator = inBackground([&] { return play(0); });
    Ending evaluator = play(1);
    return {generator.get(), evaluator};
  }

  const vm::Program program;
  LinkPair links;
  std::unique_ptr<Role> roles[2];
};

} // namespace quatrain::test
