#include "runtime/proofs/groth16/tables.h"

#include "model/memory.h"
#include "runtime/core/container.h"
#include "runtime/crypto/math/buckets.h"

namespace quatrain::groth16 {
namespace {

constexpr FileKind tablesKind{"tables", 1};
constexpr uint64_t envelopeBytes = 96;
/// The shapes are padded, so that each point starts on a cache line where its size allows.
constexpr size_t shapesBytes = 64;
static_assert(sizeof(TableShapes) == 60);

unsigned scalarBits(const ProvingKey &key) { return mpz_sizeinbase(key.curve().scalarPrime.get_mpz_t(), 2); }

uint64_t payloadBytes(const ProvingKey &key, const TableShapes &shapes) {
  uint64_t bytes = shapesBytes;
  for (KeySection section : baseSections)
    bytes += key.points(section).size() * shapes[tableIndex(section)].copies;
  return bytes;
}

TableShapes chooseShapes(const ProvingKey &key, uint64_t budget) {
  uint64_t oneCopy = 0, overhead = envelopeBytes + shapesBytes;
  for (KeySection section : baseSections)
    oneCopy += key.points(section).size();
  // One copy is the key itself.
  if (uint64_t least = overhead + 2 * oneCopy; budget < least)
    throw Refused("the memory budget is too small: tables for this key need at least " + std::to_string(least) +
                  " bytes (" + std::to_string((least >> 20) + 1) + "M)");
  TableShapes shapes;
  for (KeySection section : baseSections)
    shapes[tableIndex(section)] =
        math::bestTableShape(pointCount(key.dimensions(), section), scalarBits(key), (budget - overhead) / oneCopy);
  // Tables that do not stay in memory are slower than none.
  requireMemory(payloadBytes(key, shapes));
  return shapes;
}

bool isUsable(math::TableShape shape, uint64_t count, unsigned bits) {
  return shape.windowBits >= 2 && shape.windowBits <= math::widestWindow && shape.windowsPerCopy <= bits &&
         shape.copies <= bits && shape.copies * count <= INT32_MAX &&
         shape.windowsPerCopy * shape.copies >= math::windowsFor(bits - 1, shape.windowBits);
}

} // namespace

Tables::Tables(const std::string &path, const ProvingKey &key)
    : file(std::make_shared<const InputFile>(path, tablesKind.name)), content(std::make_shared<Fingerprint>(path)) {
  Contents contents = unseal(tablesKind, file->bytes(), Checksum::Skip);
  keyIdentity = contents.program;
  checkBelongsTo(key);
  auto require = [](bool holds) {
    if (!holds)
      throw Refused("the tables file is damaged: its sizes do not agree with the key's");
  };
  require(contents.payload.size() >= shapesBytes);
  shapes = load<TableShapes>(contents.payload.data());
  for (KeySection section : baseSections)
    require(isUsable(shape(section), pointCount(key.dimensions(), section), scalarBits(key)));
  require(contents.payload.size() == payloadBytes(key, shapes) && size() == envelopeBytes + contents.payload.size());
  std::string_view rest = contents.payload.substr(shapesBytes);
  for (KeySection section : baseSections) {
    bodies[tableIndex(section)] = rest.substr(0, key.points(section).size() * shape(section).copies);
    rest.remove_prefix(points(section).size());
  }
  checksum();
}

Digest Tables::checksum() const {
  return content->get(tablesKind.name, [&] {
    unseal(tablesKind, file->bytes());
    return load<Digest>(&file->bytes()[size() - sizeof(Digest)]);
  });
}

void Tables::checkBelongsTo(const ProvingKey &key) const {
  if (keyIdentity != key.identity())
    throw Refused("the tables belong to another proving key");
}

TablesWriter::TablesWriter(const ProvingKey &key, const std::string &path, uint64_t budget)
    : shapes(chooseShapes(key, budget)), file(path, tablesKind.name, envelopeBytes + payloadBytes(key, shapes)) {
  write(envelopeHeader(tablesKind, key.identity(), payloadBytes(key, shapes)));
  write(bytesOf(shapes));
  write(std::string(shapesBytes - sizeof(shapes), '\0'));
}

void TablesWriter::write(std::string_view bytes) {
  checksum.update(bytes);
  file.write(bytes);
}

Digest TablesWriter::finish() {
  Digest digest = checksum.finish();
  file.write(bytesOf(digest));
  file.finish();
  return digest;
}

} // namespace quatrain::groth16
