#include "frontend/native/runtime/ginger.h"
#include "runtime/net/link/lobby.h"
#include "runtime/net/mesh/membership.h"
#include "runtime/session/session.h"

namespace quatrain::python {
namespace {

using namespace nb::literals;
using link::Identity;
using link::Membership;
using link::Roster;
using link::Security;

constexpr double defaultTimeout = 60;

struct ConnectionHandle {
  explicit ConnectionHandle(Connection made) : peer(made.socket.peerAddress()), connection(std::move(made)) {}

  Connection take() {
    if (failure)
      std::rethrow_exception(failure);
    if (!connection)
      throw Unavailable("the connection is closed, or belongs to a session");
    return *std::exchange(connection, std::nullopt);
  }

  std::string peer;
  std::optional<Connection> connection;
  /// Of a handshake that a lobby has tried.
  std::exception_ptr failure;
};

struct ListenerHandle {
  ListenerHandle(const std::string &address, const Security &security)
      : security(security), record(recordOf(security, link::Side::Listening, address)),
        listener(withoutGil([&] { return link::Listener(address, security.reach()); })) {}

  ConnectionHandle accept(double timeout) {
    link::Socket socket = withoutGil([&] { return listener.accept(Seconds(timeout)); });
    return ConnectionHandle({std::move(socket), security, link::Side::Listening, record});
  }

  Security security;
  PeerRecord record;
  link::Listener listener;
};

struct LobbyHandle {
  LobbyHandle(ListenerHandle &owner, double timeout)
      : owner(owner), lobby(std::make_unique<link::Lobby>(owner.listener, owner.security, Seconds(timeout))) {}

  ConnectionHandle next() {
    Exclusive exclusive(isBusy);
    link::Lobby::Arrival arrival = withoutGil([&] { return lobby->next(); });
    ConnectionHandle handle({{}, owner.security, link::Side::Listening, owner.record, std::move(arrival.stream)});
    handle.peer = std::move(arrival.peer);
    handle.failure = arrival.failure;
    return handle;
  }

  ListenerHandle &owner;
  std::unique_ptr<link::Lobby> lobby;
  bool isBusy = false;
};

struct SessionHandle {
  SessionHandle(const ProgramHandle &program, uint32_t party, ConnectionHandle &handle, double timeout)
      : session(withoutGil([&, connection = handle.take()]() mutable {
          return Session(program.executable, party, std::move(connection), Seconds(timeout));
        })) {}

  SessionHandle(const ProgramHandle &program, const Membership &us, const std::string &listenAt, double timeout)
      : session(withoutGil([&] {
          return Session(program.executable, us.gather(Seconds(timeout), listenAt), recordOf(us.security()));
        })) {}

  SessionHandle(const ProgramHandle &program, const Membership &us, ConnectionHandle &handle, double timeout)
      : session(withoutGil([&, connection = handle.take()]() mutable {
          if (!connection.secured)
            connection.secured = us.security().secure(std::move(connection.socket), connection.side, Seconds(timeout));
          return Session(program.executable, us.admit(std::move(connection.secured), Seconds(timeout)),
                         connection.record);
        })) {}

  template <typename Work> auto use(Work work, nb::handle progress = nb::none()) {
    // A thread that was inside at the time of a fork is not in the child.
    isBusy = isBusy && !session.isInherited();
    Exclusive exclusive(isBusy);
    return withoutGil(work, progress);
  }
  PortBytes run(const PortBytes &inputs, nb::handle progress, std::optional<InputsId> id) {
    vm::PortValues values = toValues(inputs);
    return toBytes(use([&] { return session.run(values, id.value_or(InputsId())); }, progress));
  }
  nb::tuple runBatch(const std::optional<BatchBytes> &inputs, nb::handle progress) {
    auto batch = inputs ? std::optional(toBatch(*inputs)) : std::nullopt;
    return toTuple(use([&] { return ginger::playBatch(session, std::move(batch)); }, progress));
  }

  Session session;
  bool isBusy = false;
};

void bindSecurity(nb::module_ &module) {
  nb::class_<Security>(module, "Security")
      .def_static(
          "none",
          [](bool insecure) { return Security::none(insecure ? link::Reach::Anywhere : link::Reach::Loopback); },
          "insecure"_a = false)
      .def_static(
          "psk",
          [](const nb::bytes &key) { return Security::sharedKey(std::as_bytes(std::span(key.c_str(), key.size()))); },
          "key"_a)
      .def_static("certificates", &Security::certificates, "cert"_a, "key"_a, "ca"_a, "peer_name"_a);
}

void bindRosters(nb::module_ &module) {
  nb::class_<Identity>(module, "Identity")
      .def_static("generate", &Identity::generate)
      .def_static(
          "load", [](const nb::str &path) { return Identity::load(toPath(path)); }, "path"_a)
      .def(
          "save", [](const Identity &self, const nb::str &path) { self.save(toPath(path)); }, "path"_a)
      .def_prop_ro("public_key", [](const Identity &self) { return link::publicKeyText(self.publicKey()); });
  nb::class_<Roster>(module, "Roster")
      .def_static("parse", [](const std::string &text) { return Roster::parse(text); }, "text"_a);
  nb::class_<Membership>(module, "Membership")
      .def(nb::init<Roster, Identity, std::vector<std::string>, uint32_t>(), "roster"_a, "identity"_a, "names"_a,
           "own"_a)
      .def_prop_ro(
          "security", [](const Membership &self) { return self.security(); }, nb::rv_policy::move)
      .def_prop_ro("address", [](const Membership &self) { return self.addressOf(self.self()); });
}

void bindSockets(nb::module_ &module) {
  nb::class_<ConnectionHandle>(module, "Connection")
      .def_ro("peer", &ConnectionHandle::peer)
      .def("close", [](ConnectionHandle &self) { self.connection.reset(); });
  nb::class_<ListenerHandle>(module, "Listener")
      .def(nb::init<const std::string &, const Security &>(), "address"_a, "security"_a)
      .def_prop_ro("address", [](const ListenerHandle &self) { return self.listener.address(); })
      .def_prop_ro("port", [](const ListenerHandle &self) { return self.listener.port(); })
      .def("accept", &ListenerHandle::accept, "timeout"_a)
      .def_prop_ro("has_barred_its_peers", [](const ListenerHandle &self) { return self.record.isBarred(); })
      .def("close", [](ListenerHandle &self) { self.listener.close(); });
  nb::class_<LobbyHandle>(module, "Lobby")
      .def(nb::init<ListenerHandle &, double>(), "listener"_a, "timeout"_a, nb::keep_alive<1, 2>())
      .def("next", &LobbyHandle::next);
  module.def(
      "connect",
      [](const std::string &address, const Security &security, double timeout) {
        link::Socket socket = withoutGil([&] { return link::connect(address, security.reach(), Seconds(timeout)); });
        constexpr link::Side side = link::Side::Connecting;
        return ConnectionHandle({std::move(socket), security, side, recordOf(security, side, address)});
      },
      "address"_a, "security"_a, "timeout"_a = defaultTimeout);
}

} // namespace

void bindLinks(nb::module_ &module) {
  bindSecurity(module);
  bindRosters(module);
  bindSockets(module);
  nb::class_<InputsId>(module, "InputsId").def(nb::init<>());
  using Self = SessionHandle &;
  nb::class_<SessionHandle>(module, "Session")
      .def(nb::init<const ProgramHandle &, uint32_t, ConnectionHandle &, double>(), "program"_a, "party"_a,
           "connection"_a, "timeout"_a = defaultTimeout)
      .def(nb::init<const ProgramHandle &, const Membership &, const std::string &, double>(), "program"_a,
           "membership"_a, "listen_at"_a, "timeout"_a)
      .def(nb::init<const ProgramHandle &, const Membership &, ConnectionHandle &, double>(), "program"_a,
           "membership"_a, "connection"_a, "timeout"_a)
      .def("run", &SessionHandle::run, "inputs"_a, "progress"_a = nb::none(), "id"_a = nb::none())
#ifndef QUATRAIN_DEMO
      .def("run_batch", &SessionHandle::runBatch, "inputs"_a.none(), "progress"_a = nb::none())
#endif
      .def("prepare", [](Self self) { self.use([&] { self.session.prepare(); }); })
      .def("peer_continues", [](Self self) { return self.use([&] { return self.session.peerContinues(); }); })
      .def(
          "use_threads", [](Self self, unsigned count) { self.session.useThreads(count); }, "count"_a)
      .def("finish", [](Self self) { return self.use([&] { return self.session.finish(); }); })
      .def("close", [](Self self) { self.use([&] { self.session.close(); }); })
      .def_prop_ro("stats", [](Self self) {
        Exclusive exclusive(self.isBusy);
        return self.session.stats();
      });
}

} // namespace quatrain::python
