#include "runtime/net/cluster/transport.h"

#include <mpi.h>
#include <mutex>

namespace quatrain::cluster {
namespace {

/// No call blocks, so threads take turns under one lock, and MPI itself need not be safe for threads.
class Mpi final : public Transport {
public:
  Mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &ownRank);
    MPI_Comm_size(MPI_COMM_WORLD, &rankCount);
  }
  ~Mpi() override { MPI_Finalize(); }

  void send(uint32_t to, uint32_t channel, const void *bytes, int count, const Wait &wait) override {
    complete(MPI_Isend, bytes, count, to, channel, wait);
  }
  void receive(uint32_t from, uint32_t channel, void *bytes, int count, const Wait &wait) override {
    complete(MPI_Irecv, bytes, count, from, channel, wait);
  }
  uint32_t rank() const override { return ownRank; }
  uint32_t size() const override { return rankCount; }

private:
  void complete(auto start, auto *bytes, int count, uint32_t peer, uint32_t channel, const Wait &wait) {
    MPI_Request request = MPI_REQUEST_NULL;
    std::unique_lock lock(mutex);
    start(bytes, count, MPI_BYTE, static_cast<int>(peer), static_cast<int>(channel), MPI_COMM_WORLD, &request);
    for (int isDone = 0; MPI_Test(&request, &isDone, MPI_STATUS_IGNORE), !isDone; lock.lock()) {
      lock.unlock();
      wait();
    }
  }

  int ownRank = 0, rankCount = 1;
  std::mutex mutex;
};

} // namespace
} // namespace quatrain::cluster

quatrain::cluster::Transport *quatrainStartMpi() { return new quatrain::cluster::Mpi; }
