#include "test/secrets/play.h"

#include "runtime/core/files.h"
#include "runtime/core/secrets.h"
#include "runtime/core/taint.h"
#include "runtime/he/outsourced/files.h"
#include "runtime/net/mesh/membership.h"
#include "runtime/session/session.h"
#include "runtime/vm/machine.h"

#include <future>

namespace quatrain::test {
namespace {

using outsourced::SharedExecutable;

void overLink(const SharedExecutable &executable, const vm::PortValues &inputs, const link::Security &security) {
  auto side = [&](int32_t party, link::Socket socket) {
    Session session(executable, party,
                    {std::move(socket), security, party ? link::Side::Connecting : link::Side::Listening},
                    Seconds(600));
    session.useThreads(1);
    session.run(vm::visibleInputs(executable->program, party, inputs));
    session.finish();
  };
  auto [first, second] = link::Socket::pair();
  auto other = std::async(std::launch::async, side, 0, std::move(first));
  side(1, std::move(second));
  other.get();
}

void byRoster(const SharedExecutable &executable, const vm::PortValues &inputs, const std::string &stem) {
  const std::vector<std::string> &names = executable->program.parties;
  link::Roster roster;
  for (const std::string &name : names) {
    link::Identity identity = link::Identity::generate();
    identity.save(stem + name);
    roster.members[name].key = identity.publicKey();
  }
  roster.members[names[0]].address = link::Listener("127.0.0.1:0", link::Reach::Anywhere).address();
  auto side = [&](uint32_t party) {
    link::Membership us(roster, link::Identity::load(stem + names[party]), names, party);
    Session session(executable, us.gather(Seconds(600)));
    session.run(vm::visibleInputs(executable->program, int32_t(party), inputs));
    session.finish();
  };
  auto other = std::async(std::launch::async, side, 0);
  side(1);
  other.get();
}

void byFiles(const SharedExecutable &executable, const vm::PortValues &inputs) {
  auto client = int32_t(outsourced::schemeOf(*executable).clientParty());
  std::string file = outsourced::SecretKey(executable, 1).file();
  outsourced::SecretKey key(executable, file, 1);
  wipe(file.data(), file.size());
  outsourced::EncodedInputs model(executable, vm::visibleInputs(executable->program, 1 - client, inputs), 1);
  std::string query = key.encrypt(vm::visibleInputs(executable->program, client, inputs));
  key.decrypt(outsourced::EvaluationKey(executable, key.evaluationKeyFile(), 1).evaluate(model, query, 1),
              key.nameOf(query));
}

} // namespace

void play(const std::string &how, const std::string &path) {
  auto executable = std::make_shared<const Executable>(InputFile(path, "program").bytes());
  vm::PortValues inputs;
  for (const vm::Port &port : executable->program.inputs) {
    vm::Words words;
    for (uint64_t element = 0; element < port.count; ++element)
      words.insert(words.end(), port.least.begin(), port.least.end());
    if (port.party != vm::everyone)
      markSecret(std::as_bytes(std::span(words)));
    inputs.emplace_back(std::move(words));
  }
  if (how == "link") {
    overLink(executable, inputs, link::Security::none());
  } else if (how == "tls") {
    Secret<std::array<std::byte, 32>> key{randomValue<std::array<std::byte, 32>>()};
    overLink(executable, inputs, link::Security::sharedKey(key.value));
  } else if (how == "roster") {
    byRoster(executable, inputs, path + ".");
  } else if (how == "files") {
    byFiles(executable, inputs);
  } else if (how == "local") {
    vm::checkInputs(executable->program, vm::everyone, inputs);
    for (uint32_t party = 0; party < executable->program.locals.size(); ++party)
      vm::runLocal(executable->program, party, inputs);
  } else {
    executable->protocol.runLocally(executable)->run(inputs);
  }
}

} // namespace quatrain::test
