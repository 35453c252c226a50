#include "runtime/mpc/kss/copy.h"

#include "runtime/core/taint.h"
#include "runtime/crypto/garbling/engine.h"
#include "runtime/crypto/prg.h"

#include <algorithm>
#include <cstring>

namespace quatrain::kss {
namespace {

/// Stores two digests, swapped if `isSwapped`, in constant time.
void storePair(Block *pair, const Digest &first, const Digest &second, uint8_t isSwapped) {
  for (size_t half = 0; half < Layout::digestBlocks; ++half) {
    Block a = loadBlock(&first[half * sizeof(Block)]), b = loadBlock(&second[half * sizeof(Block)]);
    pair[half] = pick(isSwapped, b, a);
    pair[Layout::digestBlocks + half] = pick(isSwapped, a, b);
  }
}

} // namespace

Bits randomBits(size_t count) {
  Bits bits(count);
  fillRandom(std::as_writable_bytes(std::span(bits)));
  for (uint8_t &bit : bits)
    bit &= 1;
  return bits;
}

Blocks packed(const Bits &bits) {
  Blocks blocks((bits.size() + 127) / 128);
  for (size_t index = 0; index < bits.size(); ++index)
    blocks[index / 128][index / 64 % 2] |= uint64_t{bits[index]} << index % 64;
  return blocks;
}

uint8_t isOneOfPair(const Digest &digest, const Block *pair, uint8_t which) {
  Block chosen[Layout::digestBlocks];
  for (size_t half = 0; half < Layout::digestBlocks; ++half)
    chosen[half] = pick(which, pair[Layout::digestBlocks + half], pair[half]);
  return areSame(chosen, &digest, sizeof(digest));
}

InputEncoding::InputEncoding(const Layout &layout, const Block &seed)
    : fedBits(layout.fedBits[evaluatorParty]), maskBits(layout.maskBits), rows(encodedBlockBits) {
  std::vector<Block> entries(encodedBlockBits * maskBits / 128);
  Prg(seed).xorInto(entries);
  for (size_t entry = 0; entry < encodedBlockBits * maskBits; ++entry)
    if (bitAt(entries, entry))
      rows[entry / maskBits].push_back(entry % maskBits);
}

InputHash::InputHash(const Layout &layout, const Block &coin) : columns(layout.generatorWires()) {
  Prg(coin).xorInto(columns);
}

Block InputHash::ofColors(std::span<const Block> labels) const {
  Block hash{};
  for (size_t wire = 0; wire < columns.size(); ++wire)
    hash ^= columns[wire] & spread(colorOf(labels[wire]));
  return hash;
}

Copy::Copy(const Layout &layout, const Block &runId, uint32_t number) : number(number), layout(layout) {
  salt = hasher.start(Purpose::Copy, runId, number).finishKey();
}

Copy::Labels Copy::labelsFrom(const Block &seed) const {
  Labels labels{{}, Blocks(layout.generatorWires()), Blocks(layout.evaluatorWires())};
  // With a counter of its own, one guess at a seed cannot be tried against many copies.
  Prg stream(seed, salt);
  stream.xorInto({&labels.offset.value, 1});
  labels.offset.value |= Block{1, 0};
  markSecret(std::as_bytes(std::span(&labels.offset.value, 1)));
  stream.xorInto(labels.generator);
  stream.xorInto(labels.evaluator);
  return labels;
}

void Copy::encryptOpening(Blocks &opening, const Block &key) const { Prg(key, salt).xorInto(opening); }

Blocks Copy::offerPads(Blocks keys) const {
  // The gates' keys differ from the salt only in its low word.
  garbling::KeyStream stream{salt ^ Block{0, 1}};
  static const garbling::Engine &engine = garbling::chosenEngine();
  engine.hashPairs(stream, keys.data(), keys.size() / 2);
  return keys;
}

Blocks Copy::header(const Labels &labels, const InputHash &hash) {
  Blocks header(layout.headerBlocks());
  for (size_t wire = 0; wire < labels.generator.size(); ++wire) {
    const Block &label = labels.generator[wire];
    storePair(&header[wire * Layout::commitmentPairBlocks], hasher.of(Purpose::InputLabel, salt, wire, label),
              hasher.of(Purpose::InputLabel, salt, wire, label ^ labels.offset.value), colorOf(label));
  }
  header.back() = hash.ofColors(labels.generator);
  return header;
}

uint8_t Copy::opensHeader(std::span<const Block> active, const Blocks &header) {
  uint8_t opens = 1;
  for (size_t wire = 0; wire < layout.generatorWires(); ++wire)
    opens &= isOneOfPair(hasher.of(Purpose::InputLabel, salt, wire, active[wire]),
                         &header[wire * Layout::commitmentPairBlocks], colorOf(active[wire]));
  return opens;
}

Block Copy::outputKey(size_t claimed, const Block &label) {
  return hasher.start(Purpose::OutputKey, salt, claimed).add(label).finishKey();
}

Blocks Copy::trailer(std::span<const Block> outputs, const Block &offset) {
  Blocks trailer(layout.claimedBits.size() * Layout::commitmentPairBlocks);
  for (size_t claimed = 0; claimed < layout.claimedBits.size(); ++claimed) {
    const Block &label = outputs[layout.claimedBits[claimed]];
    storePair(&trailer[claimed * Layout::commitmentPairBlocks], commitToKey(claimed, outputKey(claimed, label)),
              commitToKey(claimed, outputKey(claimed, label ^ offset)), 0);
  }
  Bits colors(outputs.size());
  std::ranges::transform(outputs, colors.begin(), colorOf);
  std::ranges::copy(packed(colors), std::back_inserter(trailer));
  return trailer;
}

} // namespace quatrain::kss
