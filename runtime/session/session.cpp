#include "runtime/session/session.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "runtime/core/secrets.h"
#include "runtime/core/taint.h"

#include <algorithm>
#include <tuple>

namespace quatrain {
namespace {

struct Greeting {
  Digest program;
  std::array<uint8_t, 16> nonce;
  uint32_t party;
};
static_assert(sizeof(Greeting) == 52);

constexpr uint8_t runMarker = 'R';
constexpr uint32_t maxDescription = 1 << 20;

/// Adds the time and traffic of its life to a stage.
class StageMeter {
public:
  StageMeter(Stats &stats, const std::string &stage, const link::Link &link, Clock::time_point start = Clock::now())
      : seconds(stats.seconds[stage]), bytes(stats.bytes[stage]), link(link), start(start), before(link.traffic()) {}
  ~StageMeter() {
    seconds += Seconds(Clock::now() - start).count();
    bytes += link.traffic() - before;
  }

private:
  double &seconds;
  uint64_t &bytes;
  const link::Link &link;
  Clock::time_point start;
  uint64_t before;
};

void sendText(link::Link &link, std::string_view text) {
  text = text.substr(0, maxDescription);
  link.sendValue(static_cast<uint32_t>(text.size()));
  link.sendBytes(text);
}

std::string receiveText(link::Link &link) {
  auto size = link.receiveValue<uint32_t>();
  if (size > maxDescription)
    throw BadPeer("the peer broke the protocol: the description of its program is too long");
  return printable(link.receiveBytes(size));
}

bool isPublic(const vm::Port &port) { return port.party == vm::everyone; }

} // namespace

std::string printable(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return text;
}

Session::Session(std::shared_ptr<const Executable> shared, uint32_t party, Connection connection, Seconds timeout)
    : executable(std::move(shared)), party(party), record(std::move(connection.record)) {
  const vm::Program &program = executable->program;
  const InteractiveProtocol *protocol = executable->interactive();
  if (!protocol)
    throw Refused("the back end `" + program.backend + "` is not a protocol between two parties");
  if (party >= program.parties.size())
    throw Refused("the program has no party number " + std::to_string(party));
  requireMemory(protocol->memory(program));
  for (const char *stage : {"setup", "offline", "online"}) {
    measured.seconds[stage] = 0;
    measured.bytes[stage] = 0;
  }

  Clock::time_point start = Clock::now();
  record.requireGoodStanding();
  if (!connection.secured)
    connection.secured = connection.security.secure(std::move(connection.socket), connection.side, timeout);
  link = std::make_unique<link::Link>(std::move(connection.secured), timeout);
  StageMeter meter(measured, "setup", *link, start);
  role = protocol->join(*executable, party, *link, greet());
  role->useRecord(record);
}

Digest Session::greet() {
  Greeting ours{executable->hash, madePublic(randomValue<decltype(Greeting::nonce)>()), party};
  link->sendValue(ours);
  auto theirs = link->receiveValue<Greeting>();
  if (theirs.program != ours.program)
    reportOtherProgram();
  if (theirs.party == party)
    throw Mismatch("role", "the peer plays `" + executable->program.parties[party] + "` too");
  if (theirs.party != 1 - party)
    throw BadPeer("the peer broke the protocol: it plays a party that the program does not have");
  return sha256({"quatrain link", bytesOf(party == 0 ? ours : theirs), bytesOf(party == 0 ? theirs : ours)});
}

void Session::reportOtherProgram() {
  const vm::Program &program = executable->program;
  for (const std::string *text : {&program.backend, &program.compilerVersion, &program.interface})
    sendText(*link, *text);
  link->flush();
  Mismatch mismatch("program", "the peer has another program");
  for (std::string *text : {&mismatch.peerBackend, &mismatch.peerVersion, &mismatch.peerInterface})
    *text = receiveText(*link);
  throw mismatch;
}

void Session::comparePublicInputs(const vm::PortValues &inputs) {
  std::map<uint32_t, Digest> digests;
  link->sendValue(runMarker);
  for (uint32_t port = 0; port < inputs.size(); ++port) {
    if (!isPublic(executable->program.inputs[port]))
      continue;
    digests[port] = sha256({{reinterpret_cast<const char *>(inputs[port]->data()), inputs[port]->size() * 8}});
    link->sendValue(digests[port]);
  }
  link->flush();
  if (link->receiveValue<uint8_t>() != runMarker)
    throw BadPeer("the peer broke the protocol: it does not start a run");
  Mismatch mismatch("public inputs", "the peer has other public inputs");
  for (const auto &[port, digest] : digests)
    if (link->receiveValue<Digest>() != digest)
      mismatch.ports.push_back(port);
  if (!mismatch.ports.empty())
    throw mismatch;
}

/// Does `work`, and drops the link if that leaves the two sides out of step.
template <typename Work> auto Session::onLink(Work work) {
  if (!link)
    throw Unavailable("the link is closed");
  if (isInherited())
    throw Refused("the link belongs to the process that opened it, and a forked child cannot use it");
  try {
    return work();
  } catch (const RunFailed &) {
    throw;
  } catch (...) {
    drop();
    throw;
  }
}

void Session::prepare() {
  onLink([&] {
    StageMeter meter(measured, "offline", *link);
    if (!std::exchange(isPrepared, true))
      role->prepare();
  });
}

vm::PortValues Session::run(const vm::PortValues &inputs, InputsId id) {
  vm::checkInputs(executable->program, static_cast<int32_t>(party), inputs);
  prepare();
  return onLink([&] {
    record.requireGoodStanding();
    isPrepared = false;
    role->useThreads(threads);
    Stats early;
    {
      StageMeter meter(early, "preprocess", *link);
      role->preprocess(inputs, id);
    }
    // A protocol that has this stage ends it with a message.
    if (early.bytes["preprocess"] > 0) {
      measured.seconds["preprocess"] += early.seconds["preprocess"];
      measured.bytes["preprocess"] += early.bytes["preprocess"];
    }
    StageMeter meter(measured, "online", *link);
    comparePublicInputs(inputs);
    struct AddStatsOnExit {
      Session &session;
      ~AddStatsOnExit() { session.role->addStats(session.measured); }
    } guard{*this};
    return role->run(inputs);
  });
}

void Session::conduct(const std::function<void(Role &, Stats &)> &work) {
  onLink([&] {
    role->useThreads(threads);
    work(*role, measured);
  });
}

bool Session::peerContinues() {
  return onLink([&] { return link->awaitMessage(); });
}

bool Session::finish() {
  return onLink([&] {
    link->end();
    bool peerIsDone = !link->awaitMessage();
    drop();
    return peerIsDone;
  });
}

void Session::close() noexcept {
  if (link && isInherited()) {
    // Their threads are in the parent, and may have held locks at the fork, so neither can be destroyed.
    link.release()->disown();
    std::ignore = role.release();
  }
  try {
    if (link)
      link->end();
  } catch (...) {
    // The goodbye is a courtesy: a peer that misses it reports a closed link.
  }
  drop();
}

void Session::drop() {
  role.reset();
  link.reset();
}

uint64_t Session::overhead(const vm::Program &program) {
  return 2 * (sizeof(Greeting) + sizeof(runMarker) + std::ranges::count_if(program.inputs, isPublic) * sizeof(Digest));
}

} // namespace quatrain
