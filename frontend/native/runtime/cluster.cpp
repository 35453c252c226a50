#include "runtime/net/cluster/cluster.h"

#include "frontend/native/runtime/bindings.h"

namespace quatrain::python {

void bindCluster(nb::module_ &module) {
  static const cluster::Cluster ranks(cluster::commandChannel);
  module.def(
      "cluster_join",
      [](const nb::bytes &secret) {
        std::string_view bytes(secret.c_str(), secret.size());
        withoutGil([&] { cluster::join(bytes); });
      },
      nb::arg("secret"));
  module.def("cluster_leave", [] { withoutGil(cluster::leave); });
  module.def("cluster_place", [] { return nb::make_tuple(ranks.rank(), ranks.size()); });
  module.def(
      "cluster_broadcast",
      [](const nb::bytes &data) {
        std::string_view bytes(data.c_str(), data.size());
        std::string message = withoutGil([&] { return ranks.broadcast(bytes); });
        return nb::bytes(message.data(), message.size());
      },
      nb::arg("data"));
  module.def(
      "cluster_all_gather",
      [](const nb::bytes &data) {
        std::string_view bytes(data.c_str(), data.size());
        nb::list parts;
        for (const std::string &part : withoutGil([&] { return ranks.allGather(bytes); }))
          parts.append(nb::bytes(part.data(), part.size()));
        return parts;
      },
      nb::arg("data"));
}

} // namespace quatrain::python
