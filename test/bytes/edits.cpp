// Inputs that are a scene's number, and then a list of edits.
#include "model/encoding.h"
#include "test/bytes/fuzz.h"

#include <cstring>

namespace quatrain::fuzz {
namespace {

enum class Change : uint8_t { Write, Add, Flip, Fill, Copy, Insert, Erase, Cut, Replace, Append, count };

struct Edit {
  uint8_t change, width;
  uint16_t piece;
  uint32_t offset;
  uint64_t value;
};
static_assert(sizeof(Edit) == 16);

constexpr size_t mostEdits = 16;

void apply(Edit edit, const Pieces &original, Pieces &pieces) {
  std::string &piece = pieces[edit.piece % pieces.size()];
  size_t at = edit.offset % std::max<size_t>(piece.size(), 1), left = piece.size() - at;
  std::string_view bytes = bytesOf(edit.value).substr(0, 1 + edit.width % 8);
  auto write = [&](std::string_view source) { source.copy(piece.data() + at, left); };
  uint64_t number = 0;
  piece.copy(reinterpret_cast<char *>(&number), bytes.size(), at);
  switch (Change(edit.change % uint8_t(Change::count))) {
  case Change::Write: return write(bytes);
  case Change::Add: return write(bytesOf(number + edit.value).substr(0, bytes.size()));
  case Change::Flip: return write(std::string(1, char(number ^ 1 << edit.width % 8)));
  case Change::Fill: return write(std::string(size_t{1} << edit.width % 12, edit.value & 1 ? '\xff' : '\0'));
  // Moves whole points, which stay on their curve.
  case Change::Copy: return write(piece.substr(edit.value % (piece.size() + 1), size_t{1} << edit.width % 9));
  case Change::Insert: piece.insert(at, bytes); break;
  case Change::Erase: piece.erase(at, 1 + edit.width); break;
  case Change::Cut: piece.resize(at); break;
  case Change::Replace: piece = original[edit.value % original.size()]; break;
  default: piece += original[edit.value % original.size()];
  }
}

Edit drawEdit(const Pieces &pieces, Mutator &mutator) {
  size_t piece = mutator.below(pieces.size()), size = pieces[piece].size();
  // Counts and kinds lie near the ends, and at a multiple of their width.
  size_t offset = mutator.below(mutator.below(2) ? size : std::min<size_t>(size, 32));
  offset = (mutator.below(4) ? offset : size - 1 - offset) & -(size_t{1} << mutator.below(7));
  // Half of all edits keep the length, without which most readers stop at once.
  auto change = Change(mutator.below(uint8_t(mutator.below(2) ? Change::Insert : Change::count)));
  uint64_t value = change == Change::Copy      ? mutator.below(size) & -32
                   : change >= Change::Replace ? mutator.below(pieces.size())
                                               : mutator.numberFor(mutator.below(2) ? 0 : mutator.below(128));
  return {uint8_t(change), uint8_t(mutator.below(24)), uint16_t(piece), uint32_t(offset), value};
}

} // namespace

std::string joined(const Pieces &pieces) {
  std::string whole;
  for (const std::string &piece : pieces)
    whole += piece;
  return whole;
}

Target editing(std::vector<Scene> given) {
  auto scenes = std::make_shared<const std::vector<Scene>>(std::move(given));
  auto sceneOf = [scenes](std::string_view input) -> const Scene & {
    return (*scenes)[input.empty() ? 0 : uint8_t(input[0]) % scenes->size()];
  };
  Target target;
  for (size_t scene = 0; scene < scenes->size(); ++scene)
    target.samples.emplace_back(1, char(scene));
  target.mutate = [sceneOf](std::string &input, Mutator &mutator) {
    size_t edits = input.size() / sizeof(Edit), at = 1 + mutator.below(edits) * sizeof(Edit);
    input.resize(1 + edits * sizeof(Edit));
    if (edits > 0 && mutator.isGuided && mutator.below(3) == 0) {
      std::string edit = input.substr(at, sizeof(Edit));
      mutator.changeBytes(edit);
      edit.copy(&input[at], sizeof(Edit));
      return;
    }
    if (edits >= mostEdits || (edits > 0 && mutator.below(2)))
      input.erase(at, sizeof(Edit));
    input += bytesOf(drawEdit(sceneOf(input).pieces, mutator));
  };
  target.read = [sceneOf](std::string_view input) {
    const Scene &scene = sceneOf(input);
    Pieces pieces = scene.pieces;
    for (size_t at = 1; at + sizeof(Edit) <= input.size(); at += sizeof(Edit)) {
      Edit edit;
      std::memcpy(&edit, &input[at], sizeof(edit));
      apply(edit, scene.pieces, pieces);
    }
    scene.read(pieces);
  };
  return target;
}

} // namespace quatrain::fuzz
