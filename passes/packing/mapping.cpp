#include "passes/packing/mapping.h"

#include "model/watch.h"

#include <cmath>
#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <set>

namespace quatrain::he {
namespace {

struct Diagonal {
  /// `target` counts each side of each ciphertext.
  uint32_t target, source, offset;
};
using Diagonals = std::vector<Diagonal>;

std::vector<uint32_t> membersOf(const llvm::BitVector &set) { return {set.set_bits_begin(), set.set_bits_end()}; }

class Search {
public:
  Search(const Rows &rows, const Sources &sources, const Goal &goal, const Purpose &purpose, double bound)
      : rows(rows), sources(sources), slots(sources.slots), goal(goal), purpose(purpose), bound(bound),
        time(goal.prices.ring(2.0 * slots.columns)), limbs(nominalLimbs(2 * slots.columns)) {}

  void consider(std::optional<Placement> placement) {
    Watch::checkpoint();
    if (!placement)
      return;
    Mapping mapping{std::move(*placement)};
    uint32_t free = freeBits(mapping.placement);
    if (scoreOf(mapping, 0, 0) >= bound)
      return;
    std::optional<Diagonals> diagonals = diagonalsOf(mapping, free);
    if (!diagonals)
      return;
    for (uint32_t fold : foldsOf(*diagonals, free)) {
      mapping.fold = fold;
      mapping.replicas = purpose.kind == Purpose::Kind::Broadcast ? fold : 0;
      if (!isHopeless(mapping, double(diagonals->size()) / std::exp2(std::popcount(fold)), 0))
        considerSplits(mapping, folded(*diagonals, fold));
    }
  }

  std::optional<Mapping> best;

private:
  /// With b baby steps and g giant ones, a pair of ciphertexts has at most (b + 1)(g + 1) diagonals.
  bool isHopeless(const Mapping &mapping, double diagonals, double foldBits) const {
    double pairs = double(sources.replicas.size()) * mapping.placement.ciphertexts * rows.sides;
    double fewest = std::max(0.0, 2 * std::sqrt(diagonals / std::max(pairs, 1.0)) - 2);
    return scoreOf(mapping, diagonals, foldBits, {fewest, 0, 0, 0}) >= bound;
  }

  /// Gives up once there are too many. Also sets the shift, so that the offsets start at 0.
  std::optional<Diagonals> diagonalsOf(Mapping &mapping, uint32_t free) {
    std::map<std::pair<uint32_t, uint32_t>, llvm::BitVector> offsets;
    llvm::DenseSet<std::pair<std::pair<uint32_t, uint32_t>, uint32_t>> seen;
    for (size_t row = 0; row < rows.size(); ++row)
      for (uint32_t side = 0; side < rows.sides; ++side) {
        if (std::has_single_bit(row)) {
          double count = 0;
          for (const auto &[ends, set] : offsets)
            count += set.count();
          if (isHopeless(mapping, count / std::exp2(std::popcount(free)), 0))
            return std::nullopt;
        }
        Spot target = mapping.placement.spots[row];
        const LinearForm &form = *rows[row][side];
        if (form.shared && !seen.insert({footprints.keyOf(*form.shared, target.slot), target.ciphertext}).second)
          continue;
        llvm::BitVector *set = nullptr;
        uint32_t current = UINT32_MAX;
        for (const Term &term : form.unshifted()) {
          Spot source = sources.spots[term.atom];
          if (std::exchange(current, source.ciphertext) != source.ciphertext)
            set =
                &offsets.try_emplace({target.ciphertext * rows.sides + side, current}, 2 * slots.columns).first->second;
          set->set(sources.offsetTo(source, target.slot));
        }
      }
    Diagonals diagonals;
    llvm::BitVector columns(slots.columns);
    for (const auto &[ends, set] : offsets)
      for (uint32_t offset : set.set_bits()) {
        diagonals.push_back({ends.first, ends.second, offset});
        columns.set(offset % slots.columns);
      }
    mapping.shift = diagonals.empty() || purpose.avoidsMasks ? 0 : startOf(membersOf(columns), slots.columns);
    for (Diagonal &diagonal : diagonals)
      diagonal.offset = slots.subtract(diagonal.offset, mapping.shift);
    return diagonals;
  }

  /// Without the bits of the fold, and each once. The diagonals between two ciphertexts stay together.
  Diagonals folded(const Diagonals &diagonals, uint32_t fold) const {
    Diagonals kept;
    std::vector<std::pair<uint32_t, uint32_t>> lastEnds(2 * slots.columns, {UINT32_MAX, 0});
    for (auto [target, source, offset] : diagonals)
      if (std::exchange(lastEnds[offset & ~fold], {target, source}) != std::pair(target, source))
        kept.push_back({target, source, offset & ~fold});
    return kept;
  }

  uint32_t freeBits(const Placement &placement) const {
    llvm::BitVector columns(slots.columns);
    uint32_t used = 0;
    for (Spot spot : placement.spots) {
      columns.set(spot.slot % slots.columns);
      used |= (spot.slot ^ placement.spots[0].slot) & slots.columns;
    }
    uint32_t start = startOf(membersOf(columns), slots.columns);
    for (uint32_t column : columns.set_bits())
      used |= (column - start) % slots.columns;
    return ~used & (2 * slots.columns - 1);
  }

  std::vector<uint32_t> foldsOf(const Diagonals &diagonals, uint32_t free) const {
    if (purpose.kind == Purpose::Kind::Broadcast)
      return {free & -std::bit_ceil((~free & (slots.columns - 1)) + 1)};
    uint32_t all = 0;
    for (const Diagonal &diagonal : diagonals)
      all |= diagonal.offset & free;
    if (goal.method != Method::Auto)
      return {goal.method == Method::Diagonal ? 0 : all};
    std::vector<uint32_t> folds{all};
    for (uint32_t high = all; high != 0;) {
      high &= high - 1;
      folds.push_back(high);
      if (high != 0)
        folds.push_back(all & ~high);
    }
    return folds;
  }

  std::vector<Split> splitsOf(const Diagonals &diagonals) const {
    if (goal.method != Method::Auto)
      return {goal.method == Method::OutputRotation ? Split{sources.plane, true, false} : Split{slots.columns}};
    llvm::BitVector set(slots.columns);
    for (const Diagonal &diagonal : diagonals)
      set.set(diagonal.offset % slots.columns);
    std::vector<uint32_t> columns = membersOf(set);
    std::set<uint32_t> strides;
    for (uint32_t stride = 1; stride <= slots.columns; stride *= 2)
      strides.insert(stride);
    // The second axis of a stencil starts where the spacing first changes, and baby steps pay most near a square root.
    constexpr size_t mostAxes = 4;
    for (size_t index = 2, axes = 0; index < columns.size() && axes < mostAxes; ++index)
      if (columns[index] - columns[index - 1] != columns[1] - columns[0])
        axes += strides.insert(columns[index]).second;
    for (double times : {1.0, 2.0})
      if (auto index = size_t(std::ceil(times * std::sqrt(columns.size()))); index < columns.size())
        strides.insert(columns[index]);
    std::vector<Split> splits;
    for (uint32_t stride : llvm::reverse(strides))
      for (bool isRemainderBaby : {true, false})
        for (bool isRowBaby : {true, false})
          splits.push_back({stride, isRemainderBaby, isRowBaby});
    return splits;
  }

  /// Baby steps, the ciphertexts that they start from, giant steps, and the keys that both kinds need.
  struct Rotations {
    double babies = 0, sources = 0, giants = 0, keys = 0;
  };

  Rotations count(const Diagonals &diagonals, Split split) {
    Rotations rotations;
    const uint32_t degree = 2 * slots.columns;
    babies.reset();
    babies.resize(sources.replicas.size() * degree);
    ++splitsCounted;
    llvm::BitVector keys(degree), rotated(sources.replicas.size());
    for (auto [target, source, offset] : diagonals) {
      uint32_t baby = split.baby(offset, slots.columns), giant = slots.subtract(offset, baby);
      uint64_t use = splitsCounted << 32 | target;
      rotations.giants += giant != 0 && std::exchange(lastUses[giant], use) != use;
      if (baby != 0 && !babies.test(source * degree + baby)) {
        ++rotations.babies;
        babies.set(source * degree + baby);
        keys.set(baby);
        rotated.set(source);
      }
    }
    rotations.sources = rotated.count();
    rotations.keys = keys.count() + (rotations.giants > 0);
    return rotations;
  }

  /// A layer's score under the goal: seconds on one core for one query, or rotations. It adds up, at `nominalLimbs`,
  /// the prices that `countsOf` in model/he/costs.cpp gives the steps of Gazelle's hybrid product:
  /// - a giant step or a fold is a whole key switch: decomposition, key product and division;
  /// - baby steps are hoisted, so each source is decomposed once and each step is one key product. They are divided
  ///   one by one, or else each diagonal takes one more row in the extended modulus, whichever costs less;
  /// - a diagonal is one term for each limb, and a resulting ciphertext is sent or costs `secondsEach`;
  /// - encoding the diagonals and making the keys count for `Prices::onceShare`.
  double scoreOf(const Mapping &mapping, double diagonals, double foldBits, Rotations rotations = {0, 0, 0, 0}) const {
    double ciphertexts = mapping.placement.ciphertexts,
           chained = rotations.giants + foldBits * ciphertexts * rows.sides;
    double whole = time.decomposition(limbs) + time.keyProduct(limbs) + time.division(limbs + 1);
    double divisions = std::min(rotations.babies * time.division(limbs + 1), time.terms(diagonals));
    bool isSent = purpose.kind >= Purpose::Kind::Answers;
    double seconds =
        chained * whole + rotations.sources * time.decomposition(limbs) + rotations.babies * time.keyProduct(limbs) +
        divisions + time.terms(diagonals * limbs) + ciphertexts * (isSent ? time.answer(limbs) : purpose.secondsEach) +
        Prices::onceShare * (diagonals * time.encoding(limbs) + (rotations.keys + foldBits) * time.key(limbs));
    return goal.score(rotations.babies + chained, isSent ? ciphertexts : 0, seconds);
  }

  void considerSplits(Mapping &mapping, const Diagonals &diagonals) {
    double foldBits = purpose.kind == Purpose::Kind::Shares ? 0 : std::popcount(mapping.fold);
    if (isHopeless(mapping, double(diagonals.size()), foldBits))
      return;
    for (Split split : splitsOf(diagonals))
      if (double score = scoreOf(mapping, double(diagonals.size()), foldBits, count(diagonals, split)); score < bound) {
        mapping.split = split;
        bound = mapping.score = score;
        best = mapping;
      }
  }

  const Rows &rows;
  const Sources &sources;
  const Slots slots;
  const Goal &goal;
  const Purpose &purpose;
  double bound;
  const Prices::Ring time;
  const double limbs;
  Footprints footprints{sources};
  llvm::BitVector babies;
  /// For each giant step, the split and the target that last took it. Clearing it would cost more than counting does.
  std::vector<uint64_t> lastUses = std::vector<uint64_t>(2 * slots.columns);
  uint64_t splitsCounted = 0;
};

} // namespace

Goal::Goal(std::string_view optimize, std::string_view name)
    : countsRotations(optimize == "rotations"), method(llvm::StringSwitch<Method>(name)
                                                           .Case("naive", Method::Naive)
                                                           .Case("diagonal", Method::Diagonal)
                                                           .Case("hybrid", Method::Hybrid)
                                                           .Case("input-rotation", Method::InputRotation)
                                                           .Case("output-rotation", Method::OutputRotation)
                                                           .Default(Method::Auto)) {}

double nominalLimbs(uint32_t degree) { return std::max(2.0, secureModulusBits(degree) / 70.0); }

std::vector<Channels> channelsToTry(std::span<const uint32_t> inputs, std::span<const size_t> arrays,
                                    std::span<const size_t> hints, std::span<const LinearForm *const> forms,
                                    const Scalars &scalars, Method method) {
  const size_t total[] = {inputs.size()};
  if (method == Method::Naive || method == Method::Diagonal || method == Method::Hybrid)
    return {channelsBySize(total, 1)};
  std::vector<Channels> all{channelsByWeight(inputs, forms, scalars)};
  auto add = [&](Channels channels) {
    if (method == Method::Auto && !llvm::is_contained(all, channels))
      all.push_back(std::move(channels));
  };
  add(channelsBySize(total, SIZE_MAX));
  add(channelsBySize(arrays, SIZE_MAX));
  for (size_t size : hints)
    add(channelsBySize(arrays, size));
  add(channelsBySize(total, 1));
  return all;
}

double scoreOfInputs(const Sources &sources, const Goal &goal) {
  uint32_t degree = 2 * sources.slots.columns;
  auto count = double(sources.replicas.size());
  return goal.score(0, count, count * goal.prices.ring(degree).query(nominalLimbs(degree)));
}

std::optional<Mapping> chooseMapping(const Rows &rows, const Sources &sources, const Scalars &scalars, const Goal &goal,
                                     const Purpose &purpose, double bound) {
  constexpr uint32_t mostAlike = 64;
  Search search(rows, sources, goal, purpose, bound);
  bool sums = std::ranges::any_of(rows.forms, [](const LinearForm *form) { return form->size() > 1; });
  std::optional<Placement> forced;
  if (goal.method == Method::Naive && sums)
    forced = placeAlone(rows);
  else if (purpose.avoidsMasks)
    forced = placeAlike(rows, sources, scalars, mostAlike + rows.size() / sources.slots.columns);
  if (forced) {
    search.consider(std::move(forced));
    return search.best;
  }
  bool isDense = sums && (goal.method == Method::Diagonal || goal.method == Method::Hybrid);
  std::set<uint32_t> tried;
  for (uint32_t plane : {sources.plane, sources.slots.columns, 1U})
    if ((goal.method == Method::Auto || !sums || plane == (isDense ? 1 : sources.plane) ||
         (plane == 1 && !search.best)) &&
        tried.insert(plane).second) {
      std::vector<Anchor> anchors = anchorsOf(rows, sources, plane);
      std::optional<Placement> together = placeByStencil(rows, sources, anchors, plane, false);
      bool mayDiffer = together && together->stencils > 1;
      search.consider(std::move(together));
      if (mayDiffer)
        search.consider(placeByStencil(rows, sources, anchors, plane, true));
    }
  return search.best;
}

} // namespace quatrain::he
