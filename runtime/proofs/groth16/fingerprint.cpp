#include "runtime/proofs/groth16/fingerprint.h"

#include "runtime/core/parallel.h"
#include "runtime/proofs/groth16/sections.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace quatrain::groth16 {

Digest hashInPieces(const InputFile &file, std::span<const std::string_view> parts, unsigned threads) {
  constexpr size_t pieceBytes = 1 << 21;
  std::vector<uint64_t> lengths{parts.size()};
  std::vector<std::string_view> pieces;
  for (std::string_view part : parts) {
    lengths.push_back(part.size());
    for (size_t done = 0; done < part.size(); done += pieceBytes)
      pieces.push_back(part.substr(done, pieceBytes));
  }
  std::vector<Digest> digests(pieces.size());
  parallelOn(threads)(pieces.size(), [&](size_t index) {
    digests[index] = sha256({pieces[index]});
    file.release(pieces[index]);
  });
  return sha256({bytesOfAll(lengths), bytesOfAll(digests)});
}

Fingerprint::Fingerprint(const std::string &path) : file(open(path.c_str(), O_PATH | O_CLOEXEC)), stamp(stampNow()) {
  if (file.number < 0)
    throw Unavailable("cannot keep a key's file open");
}

Fingerprint::Stamp Fingerprint::stampNow() const {
  struct stat status{};
  if (file.number >= 0)
    fstat(file.number, &status);
  return {status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

Digest Fingerprint::get(std::string_view kind, const std::function<Digest()> &compute) {
  std::lock_guard lock(mutex);
  Stamp now = stampNow();
  if (now.size != stamp.size || (digest && now != stamp && compute() != *digest))
    throw Refused("the " + std::string(kind) + " file has changed since it was loaded: load it again");
  if (!digest)
    digest = compute();
  stamp = now;
  return *digest;
}

} // namespace quatrain::groth16
