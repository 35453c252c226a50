// A snarkjs `.zkey`, whose sizes have been checked. admission.h decides whether it is safe to prove with.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/device/proof_kernels.h"
#include "runtime/device/residents.h"
#include "runtime/proofs/groth16/curve.h"
#include "runtime/proofs/groth16/fingerprint.h"
#include "runtime/proofs/groth16/record.h"
#include "runtime/proofs/groth16/sections.h"

namespace quatrain::groth16 {

/// `Basis` is ours. snarkjs reads past it, and drops it from a key that it contributes to.
enum class KeySection : uint32_t {
  Protocol = 1,
  Header,
  Ic,
  Coefficients,
  A,
  B1,
  B2,
  Private,
  H,
  Contributions,
  Basis = 100
};

/// The sections whose points a proof sums.
constexpr std::array baseSections{KeySection::A, KeySection::B1, KeySection::B2, KeySection::Private, KeySection::H};

constexpr uint32_t groth16ProtocolId = 1;
constexpr size_t circuitHashBytes = 64;

using device::CoefficientPlace;

uint64_t pointCount(Dimensions dimensions, KeySection section);
uint64_t pointBytes(const Curve &curve, KeySection section);

/// What a key of ours carries beyond snarkjs's sections.
struct KeyBasis {
  /// The circuit that its maker says it is for.
  Digest circuit;
  /// tau and tau^(n - 1) in G2, and the domain's Lagrange basis at tau in G1.
  std::string_view powers, lagrange;
};

/// Immutable.
class ProvingKey {
public:
  /// Throws `Refused`.
  explicit ProvingKey(std::shared_ptr<const InputFile> bytes);
  static ProvingKey fromPath(const std::string &path);

  const Curve &curve() const { return *chosenCurve; }
  Dimensions dimensions() const { return sizes; }
  uint32_t contributions() const { return contributionCount; }
  /// Tells keys apart without reading all of one: each set-up and contribution changes the parts that it covers.
  Digest identity() const;
  /// Covers all that a proof reads. Throws `Refused` if the file has changed since the first call.
  Digest fingerprint(unsigned threads) const;
  Record &record() const { return *passed; }
  const std::optional<KeyBasis> &basis() const { return carried; }

  /// Alpha, beta in G1 and in G2, gamma, and delta in G1 and in G2.
  std::string_view headerPoints() const { return fixedPoints; }
  /// Whole entries.
  std::string_view coefficients() const { return sections.body(uint32_t(KeySection::Coefficients)).substr(4); }
  std::string_view points(KeySection section) const { return sections.body(uint32_t(section)); }
  void release(std::string_view part) const { file->release(part); }
  /// A part of the file, for a device to read.
  device::Mapped mapped(std::string_view part) const {
    return {part, [file = file](std::string_view read) { file->release(read); }};
  }
  device::Residents &residents() const { return *onDevices; }

private:
  std::shared_ptr<const InputFile> file;
  Sections sections;
  const Curve *chosenCurve;
  Dimensions sizes;
  std::string_view fixedPoints;
  uint32_t contributionCount;
  std::optional<KeyBasis> carried;
  std::shared_ptr<Fingerprint> content = std::make_shared<Fingerprint>();
  std::shared_ptr<Record> passed = std::make_shared<Record>();
  std::shared_ptr<device::Residents> onDevices = std::make_shared<device::Residents>();
};

} // namespace quatrain::groth16
