// The files of the two folders. Each payload starts with 32 random bytes, the same in a set of keys and in their
// obfuscation. A residue is a signed number of three bytes, and matrices go row by row. `CHAIN` is `real` or `dummy`. A
// file gets its name once it is whole.
//
//   `keys/root`: `ggh15 keys`; A seed for the plaintexts' random blocks, and the sink's column for each factor
//   `keys/CHAIN-NODE.key`: `ggh15 node`; In doubles: `R`, a Cholesky factor, and `P`. Then for each factor: `A`, `P⁻¹`,
//     `T` and `T⁻¹`.
//   `keys/claimed`, `keys/spent`: `ggh15 mark`; A keyed digest of the function, while it is being obfuscated; nothing,
//     once it has been
//   `locked/begun`, `locked/finished`: `ggh15 mark`; Nothing
//   `locked/CHAIN-LAYER-SYMBOL.enc`: `encodings`; For each factor, the encodings of the symbols from that one on: one
//     of an inner layer, and else as many as fit 1,024 rows
//   `locked/program.qc`: `program`; The program as it was built, with no such start
#include "runtime/obfuscation/ggh15/obfuscator.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "model/watch.h"

#include <cstring>
#include <future>

namespace quatrain::ggh15 {
namespace {

using Readers = OutputFile::Readers;

constexpr FileKind rootKind{"ggh15 keys", 1}, nodeKind{"ggh15 node", 1}, markKind{"ggh15 mark", 1},
    pieceKind{"encodings", 1};
constexpr Chain chains[] = {Chain::Real, Chain::Dummy};
/// A file holds about so many rows, or one symbol's.
constexpr size_t pieceRows = 1024;

constexpr auto root = "root", claimed = "claimed", spent = "spent", begun = "begun", finished = "finished";

std::string nameOf(Chain chain) { return chain == Chain::Real ? "real" : "dummy"; }
std::string nodeName(Chain chain, size_t node) { return nameOf(chain) + "-" + std::to_string(node) + ".key"; }
std::string_view viewOf(const Bytes &bytes) { return {bytes.data(), bytes.size()}; }

/// Writes one file while the caller computes the next.
class Writer {
public:
  explicit Writer(const Folder &folder) : folder(folder) {}

  void write(std::string name, FileKind kind, Bytes bytes) {
    finish();
    pending = std::async(std::launch::async, [this, name = std::move(name), kind, bytes = std::move(bytes)]() mutable {
      folder.write(name, kind, viewOf(Bytes(std::move(bytes))));
    });
  }
  void finish() {
    if (pending.valid())
      pending.get();
  }

private:
  const Folder &folder;
  std::future<void> pending;
};

/// Maps and checks a file on another thread.
std::future<Folder::Loaded> readAhead(const Folder &folder, std::string name, FileKind kind, uint64_t size) {
  return std::async(std::launch::async,
                    [&folder, name = std::move(name), kind, size] { return folder.read(name, kind, size); });
}

/// Tells one function from another, to whoever knows the seed.
Digest fingerprintOf(const branching::Diagram &diagram, const Digest &seed) {
  auto bytes = [](const auto &items) {
    return std::string_view(reinterpret_cast<const char *>(items.data()), items.size() * sizeof(items[0]));
  };
  Digest digest = sha256({bytesOf(seed), "fingerprint", bytes(diagram.results)});
  for (const auto &moves : diagram.moves)
    digest = sha256({bytesOf(digest), bytes(moves)});
  return digest;
}

} // namespace

Parameters parametersOf(const branching::LayeredProgram &layered) {
  std::optional<Parameters> parameters = Parameters::choose(layered.symbolBits.size(), layered.width, layered.security);
  if (!parameters || layered.security == 0 || layered.fedParty != vm::everyone)
    refuseMalformed("the obfuscator has no parameters for its layers");
  return *parameters;
}

Obfuscator::Piece Obfuscator::pieceOf(Chain chain, size_t layer, uint32_t symbol) const {
  bool isInner = layer > 0 && layer + 1 < parameters.length;
  uint32_t most = isInner ? 1 : std::max<size_t>(pieceRows / parameters.encodingRows(layer), 1),
           first = symbol / most * most;
  return {nameOf(chain) + "-" + std::to_string(layer) + "-" + std::to_string(first) + ".enc", first,
          std::min(most, (1U << layered.symbolBits[layer]) - first)};
}

std::vector<Obfuscator::Piece> Obfuscator::missingPieces(const Folder &locked, Chain chain, size_t layer) const {
  std::vector<Piece> missing;
  for (uint32_t symbol = 0; symbol < 1U << layered.symbolBits[layer];) {
    Piece piece = pieceOf(chain, layer, symbol);
    symbol += piece.count;
    if (!locked.has(piece.name))
      missing.push_back(std::move(piece));
  }
  return missing;
}

std::vector<std::string> Obfuscator::nodeNames() const {
  std::vector<std::string> names;
  for (Chain chain : chains)
    for (size_t node = 1; node < parameters.length; ++node)
      names.push_back(nodeName(chain, node));
  return names;
}

uint64_t Obfuscator::rootBytes() const { return sizeof(Digest) + residueBytes * parameters.factors * parameters.rows; }

void Obfuscator::initialize(const Path &path, bool force) const {
  requireMemory(parameters.initializeMemory(workers.count));
  Folder keys(path, program, Readers::Owner);
  keys.create();
  auto lock = keys.lock();
  if (!keys.has(root) && !keys.has(spent) && !keys.isFresh())
    throw Refused(path.string() + " holds other files, and keys need a folder of their own");
  if (force) {
    for (Chain chain : chains)
      for (size_t node = 1; node < mostLength; ++node)
        keys.remove(nodeName(chain, node));
    for (const char *name : {claimed, root, spent})
      keys.remove(name);
  }
  std::vector<std::string> missing = nodeNames();
  std::erase_if(missing, [&](const std::string &name) { return keys.has(name); });
  if (missing.empty() || keys.has(claimed) || keys.has(spent))
    throw Refused(path.string() + " already holds keys; `--force` overwrites them");
  keys.requireRoom(missing.size() * parameters.nodeBytes());

  if (keys.has(root)) {
    keys.adopt(root, rootKind, rootBytes());
  } else {
    keys.identity = randomValue<Digest>();
    Bytes bytes(rootBytes());
    fillRandom(std::as_writable_bytes(std::span(bytes).first(sizeof(Digest))));
    Residues sink = drawSink(parameters);
    for (size_t factor = 0; factor < sink.size(); ++factor)
      pack(&bytes[sizeof(Digest) + residueBytes * factor * parameters.rows], sink[factor]);
    keys.write(root, rootKind, viewOf(bytes));
  }
  Writer writer(keys);
  for (size_t done = 0, total = nodeNames().size(); done < missing.size(); ++done) {
    Watch::report(wholeStage * (total - missing.size() + done) / total);
    writer.write(missing[done], nodeKind, generateNode(parameters, workers));
  }
  writer.finish();
}

// Keys are bound to one function and one public folder before any encoding exists.
void Obfuscator::claim(const Folder &keys, const Folder &locked, const Digest &purpose) const {
  if (keys.has(claimed)) {
    if (!locked.has(begun) || keys.read(claimed, markKind, sizeof(Digest)).bytes != bytesOf(purpose))
      throw Refused("the keys in " + keys.path.string() +
                    " have begun another obfuscation, and serve no second one; "
                    "finish that with its own inputs and folder, or make new keys");
  } else if (!locked.has(begun)) {
    if (!locked.isFresh())
      throw Refused(locked.path.string() + " holds other files, and an obfuscation needs a folder of its own");
    locked.write(begun, markKind, "");
  }
  locked.read(begun, markKind, 0);
  keys.write(claimed, markKind, bytesOf(purpose));
}

void Obfuscator::encodeChains(const Folder &keys, const Folder &locked, const Plaintexts &plaintexts,
                              const Residues &sink) const {
  const auto total = double(parameters.publicBytes(layered.symbolBits));
  double done = 0;
  Writer writer(locked);
  for (Chain chain : chains) {
    auto ahead = readAhead(keys, nodeName(chain, 1), nodeKind, parameters.nodeBytes());
    Folder::Loaded fromFile, toFile;
    for (size_t layer = 0; layer < parameters.length; ++layer) {
      fromFile = std::exchange(toFile, ahead.valid() ? ahead.get() : Folder::Loaded());
      if (layer + 2 < parameters.length)
        ahead = readAhead(keys, nodeName(chain, layer + 2), nodeKind, parameters.nodeBytes());
      Node from(parameters, fromFile.bytes), to(parameters, toFile.bytes);
      Edge edge(parameters, fromFile.file ? &from : nullptr, toFile.file ? &to : nullptr, sink, workers);
      const auto each = double(parameters.encodingBytes(layer));
      for (const Piece &piece : missingPieces(locked, chain, layer)) {
        auto report = [&](double share) {
          Watch::report(uint64_t(wholeStage * (done + each * (piece.first + share * piece.count)) / total));
        };
        writer.write(piece.name, pieceKind,
                     edge.encode(plaintexts.stacked(chain, layer, piece.first, piece.count), report));
      }
      done += each * (1 << layered.symbolBits[layer]);
    }
  }
  writer.finish();
}

void Obfuscator::obfuscate(const Path &keyPath, const branching::Diagram &diagram, const Path &path,
                           std::string_view programFile) const {
  requireMemory(parameters.obfuscateMemory());
  Folder keys(keyPath, program, Readers::Owner), locked(path, program, Readers::Anyone);
  auto lock = keys.lock();
  auto forget = [&] {
    for (const std::string &name : nodeNames())
      keys.remove(name);
    keys.remove(root);
    keys.remove(claimed);
  };
  if (keys.has(spent)) {
    forget();
    throw Refused("the keys in " + keyPath.string() +
                  " have served an obfuscation, and serve no second one; make new keys");
  }
  Folder::Loaded secrets = keys.adopt(root, rootKind, rootBytes());
  for (const std::string &name : nodeNames())
    if (!keys.has(name))
      throw Refused("the keys in " + keyPath.string() + " are not finished; `initialize` goes on with them");
  Secret<Digest> seed;
  std::memcpy(seed.value.data(), secrets.bytes.data(), sizeof(Digest));
  Residues sink(parameters.factors, Matrix(parameters.rows, 1));
  for (size_t factor = 0; factor < sink.size(); ++factor)
    unpack(sink[factor], &secrets.bytes[sizeof(Digest) + residueBytes * factor * parameters.rows]);

  locked.identity = keys.identity;
  locked.create();
  uint64_t missing = 0;
  for (Chain chain : chains)
    for (size_t layer = 0; layer < parameters.length; ++layer)
      for (const Piece &piece : missingPieces(locked, chain, layer))
        missing += piece.count * parameters.encodingBytes(layer);
  locked.requireRoom(missing);
  claim(keys, locked, fingerprintOf(diagram, seed.value));
  encodeChains(keys, locked, Plaintexts(parameters, layered, diagram, seed.value), sink);

  locked.writeParts("program.qc", "program", {programFile});
  locked.write(finished, markKind, "");
  keys.write(spent, markKind, "");
  forget();
}

bool Obfuscator::evaluate(const Path &path, std::span<const uint8_t> bits) const {
  Folder locked(path, program, Readers::Anyone);
  if (locked.has(begun) && !locked.has(finished))
    throw Refused("the obfuscation in " + path.string() + " is not finished; `obfuscate` goes on with it");
  locked.adopt(finished, markKind, 0);

  struct Visit {
    Chain chain;
    size_t layer;
    uint32_t symbol;
  };
  std::vector<Visit> visits;
  for (size_t layer = parameters.length, step = bits.size(); layer-- > 0;) {
    uint32_t symbol = 0;
    for (uint32_t bit = 0; bit < layered.symbolBits[layer]; ++bit)
      symbol = symbol << 1 | bits[--step];
    for (Chain chain : chains)
      visits.push_back({chain, layer, symbol});
  }
  auto fetch = [&](const Visit &visit) {
    Piece piece = pieceOf(visit.chain, visit.layer, visit.symbol);
    return readAhead(locked, piece.name, pieceKind, piece.count * parameters.encodingBytes(visit.layer));
  };
  Residues products[2];
  auto ahead = fetch(visits[0]);
  for (size_t index = 0; index < visits.size(); ++index) {
    auto [chain, layer, symbol] = visits[index];
    Folder::Loaded file = ahead.get();
    if (index + 1 < visits.size())
      ahead = fetch(visits[index + 1]);
    Piece piece = pieceOf(chain, layer, symbol);
    std::vector<const char *> encoding(parameters.factors);
    for (size_t factor = 0; factor < encoding.size(); ++factor)
      encoding[factor] = &file.bytes[(factor * piece.count + symbol - piece.first) *
                                     (parameters.encodingBytes(layer) / encoding.size())];
    stepBack(parameters, layer, encoding, products[size_t(chain)], workers);
    Watch::report(wholeStage * index / visits.size());
  }
  return isZero(products[0], products[1]);
}

} // namespace quatrain::ggh15
