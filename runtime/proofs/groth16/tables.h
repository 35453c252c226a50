// The file of multiples of a key's points that `preprocess` writes. docs/internals/groth16.md gives its layout.
#pragma once

#include "runtime/core/hasher.h"
#include "runtime/crypto/math/msm.h"
#include "runtime/proofs/groth16/proving_key.h"

namespace quatrain::groth16 {

/// One for each of `baseSections`.
using TableShapes = std::array<math::TableShape, baseSections.size()>;

constexpr size_t tableIndex(KeySection section) { return size_t(section) - size_t(baseSections[0]); }

/// Immutable.
class Tables {
public:
  /// Throws `Refused`.
  Tables(const std::string &path, const ProvingKey &key);

  /// Throws `Refused`.
  void checkBelongsTo(const ProvingKey &key) const;
  /// Covers the whole file. Throws `Refused` if that has changed since it was loaded.
  Digest checksum() const;

  uint64_t size() const { return file->bytes().size(); }
  math::TableShape shape(KeySection section) const { return shapes[tableIndex(section)]; }
  /// Aligned for points.
  std::string_view points(KeySection section) const { return bodies[tableIndex(section)]; }
  device::Residents &residents() const { return *onDevices; }

private:
  std::shared_ptr<const InputFile> file;
  std::shared_ptr<Fingerprint> content;
  Digest keyIdentity;
  TableShapes shapes;
  std::array<std::string_view, baseSections.size()> bodies;
  std::shared_ptr<device::Residents> onDevices = std::make_shared<device::Residents>();
};

class TablesWriter {
public:
  /// Chooses the fastest shapes whose file is within the budget. Throws `Refused` if none is of any use.
  TablesWriter(const ProvingKey &key, const std::string &path, uint64_t budget);

  math::TableShape shape(KeySection section) const { return shapes[tableIndex(section)]; }
  /// Takes each copy of each of `baseSections`, in order.
  void write(std::string_view bytes);
  /// Gives the checksum.
  Digest finish();

private:
  TableShapes shapes;
  OutputFile file;
  Hasher checksum;
};

} // namespace quatrain::groth16
