#include "runtime/net/link/users.h"

#include <cstring>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <system_error>

namespace quatrain::link {
namespace {

[[noreturn]] void reportFailure(int code) {
  if (isShortage(code))
    throw Shortage(code);
  throw Unavailable("the system does not say which user is at the other end of a clear link (" +
                    std::generic_category().message(code) + "): give --psk or --cert");
}

union Address {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

void copyAddress(const Address &address, __be32 (&host)[4], __be16 &port) {
  if (address.any.sa_family == AF_INET) {
    host[0] = address.v4.sin_addr.s_addr;
    port = address.v4.sin_port;
  } else {
    std::memcpy(host, &address.v6.sin6_addr, sizeof(host));
    port = address.v6.sin6_port;
  }
}

/// The socket that gets what `connection` sends, or with `asNewcomer` what a new connection would. The kernel looks
/// it up as it does for a packet: mapped addresses count as IPv4, and failing all else it finds a listener.
std::optional<inet_diag_msg> findReceiver(const Socket &kernel, const Socket &connection, bool asNewcomer) {
  Address ours{}, theirs{};
  socklen_t ourSize = sizeof(Address), theirSize = sizeof(Address);
  if (getsockname(connection.nativeHandle(), &ours.any, &ourSize) != 0 ||
      getpeername(connection.nativeHandle(), &theirs.any, &theirSize) != 0)
    return std::nullopt;
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header.nlmsg_len = sizeof(request);
  request.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.header.nlmsg_flags = NLM_F_REQUEST;
  request.body.sdiag_family = ours.any.sa_family;
  request.body.sdiag_protocol = IPPROTO_TCP;
  request.body.idiag_states = ~0U;
  inet_diag_sockid &id = request.body.id;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  copyAddress(theirs, id.idiag_src, id.idiag_sport);
  copyAddress(ours, id.idiag_dst, id.idiag_dport);
  if (asNewcomer)
    id.idiag_dport = 0;

  struct {
    nlmsghdr header;
    union {
      inet_diag_msg found;
      nlmsgerr failure;
    };
  } reply{};
  // The kernel has answered by the time that `send` returns. The attributes after the message are cut off.
  if (send(kernel.nativeHandle(), &request, sizeof(request), 0) < 0 ||
      recv(kernel.nativeHandle(), &reply, sizeof(reply), 0) < 0)
    reportFailure(errno);
  if (reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY)
    return reply.found;
  if (reply.failure.error != -ENOENT)
    reportFailure(-reply.failure.error);
  return std::nullopt;
}

} // namespace

UserQuery::UserQuery() : kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)) {
  // Once it is connected to the kernel, no process can send it an answer.
  sockaddr_nl address{};
  address.nl_family = AF_NETLINK;
  if (!kernel.isOpen() || ::connect(kernel.nativeHandle(), reinterpret_cast<sockaddr *>(&address), sizeof(address)))
    reportFailure(errno);
}

PeerUser UserQuery::ofPeer(const Socket &connection) {
  // A socket that no process holds has no inode, and shows as root's. The kernel reads the user before the inode, so
  // the user counts only if an earlier answer had an inode too.
  for (bool wasHeld = false;; wasHeld = true) {
    std::optional<inet_diag_msg> peer = findReceiver(kernel, connection, false);
    if (!peer || peer->idiag_state == TCP_LISTEN)
      return PeerUser::Gone;
    if (peer->idiag_inode == 0)
      return peer->idiag_state == TCP_ESTABLISHED || peer->idiag_state == TCP_SYN_RECV ? PeerUser::Pending
                                                                                       : PeerUser::Gone;
    if (wasHeld)
      return peer->idiag_uid == geteuid() ? PeerUser::Same : PeerUser::Other;
  }
}

bool UserQuery::isListenerForeign(const Socket &connection) {
  std::optional<inet_diag_msg> listener = findReceiver(kernel, connection, true);
  return listener && listener->idiag_inode != 0 && listener->idiag_uid != geteuid();
}

} // namespace quatrain::link
