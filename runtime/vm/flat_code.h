// The form in which the VM runs an entry: one array of steps with jumps, over one arena of 64-bit words.
#pragma once

#include "model/vm/arithmetic.h"
#include "model/vm/program.h"
#include "runtime/vm/domain.h"
#include "runtime/vm/scan.h"

namespace quatrain::vm {

/// Below, `r`, `a`, `b` and `c` stand for the words that the fields of a `Step` locate.
enum class StepKind : uint8_t {
  // `r = wrap(a op b)` on single words. Those from `Shl` on read them as signed.
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Move,
  /// `c ? a : b`.
  Select,
  LessUnsigned,
  ShrUnsigned,
  Shl,
  Shr,
  Div,
  Mod,
  Less,
  Equal,
  Min,
  Max,
  /// Any arithmetic: `general[index]`.
  General,

  // The same in constant time, where a secret would steer the steps above.
  MaskedSelect,
  MaskedShrUnsigned,
  MaskedShl,
  MaskedShr,
  MaskedLessUnsigned,
  MaskedLess,
  MaskedEqual,
  MaskedMin,
  MaskedMax,
  /// `b` is public, and not negative.
  DivByPublic,
  ModByPublic,
  SecretGeneral,

  /// Copies `size` bytes from `a` to `r`.
  Copy,
  /// `r = b * limit + a`, where an `a` of `limit` or more counts as 0. It does so in the next four as well.
  Index,
  /// `r` is element `a` of buffer `index`.
  LoadWord,
  StoreWord,
  /// The same for elements of `size` bytes.
  Load,
  Store,
  /// `scans[a]`, over buffer `index`.
  Scan,
  /// Buffer `index` becomes the buffer whose number is in the field `a`.
  Bind,
  /// Sets the `size` bytes of buffer `index` to 0, since it takes over the place of others.
  Reset,

  /// Goes to step `index`, as the next four may.
  Jump,
  JumpIfZero,
  /// Keeps the count `a` and the trip number in the two words at `c`. Jumps if there is no first trip or `b` is 0, and
  /// else sets the counter `r`.
  EnterLoop,
  /// Sets the counter and jumps, if there is another trip and `b` is not 0.
  RepeatLoop,
  /// Keeps the next step's number in `r`. No function is active twice, so each has one such word.
  Call,
  /// Goes to the step whose number is `a`.
  Return,
  Halt,

  /// Port `index`, and `transfers[a]`.
  Input,
  Output,
  /// Fails at site `index` if `a` is 0.
  Check,
  /// Feeds `size` bits of `a`.
  Feed,
  /// `values[a]` takes the bits of party `index`.
  Receive,
  /// Kernel `index`, with `b` operands and then `c` results from `values[a]` on.
  Apply,
  /// The same over `size` buffers from `transfers[r]` on, of which `b` are operands.
  ApplyToLanes,
  Verdict,
  Release,
  TakeShare,
  /// Its registers are as for `Apply`, and its buffers as for `ApplyToLanes`.
  Primitive,
};

struct Step {
  StepKind kind;
  uint32_t r = 0, a = 0, b = 0, c = 0, index = 0;
  /// The type of an arithmetic result or a counter.
  TopWord top = {};
  uint64_t limit = 0, size = 0;
};

/// A register, by its first word in the arena.
struct Place {
  uint32_t at;
  IntType type;
  Storage storage;
};

struct GeneralStep {
  Opcode opcode;
  Place result;
  Place operands[3];
  bool isLastSecret = false;
};

struct Transfer {
  uint32_t buffer;
  IntType type;
  Storage storage;
  uint64_t elementBytes, length;
};

struct Initializer {
  uint64_t at;
  const Words *words;
};

/// It points into the program that it was made from. Registers come first in the arena, and then buffers.
struct FlatCode {
  std::vector<Step> steps;
  uint32_t start = 0;
  std::vector<GeneralStep> general;
  std::vector<Scan> scans;
  std::vector<Place> values;
  std::vector<Transfer> transfers;
  /// The first word of each buffer. That of a parameter means nothing until a `Bind`.
  std::vector<uint64_t> buffers;
  std::vector<Initializer> initializers;
  uint64_t arenaWords = 0;
};

/// For each function of a verified program, whether `entry` can reach it.
std::vector<bool> reachableFunctions(const Program &program, uint32_t entry);

/// Flattens what `entry` can reach in a verified program. If it is
/// a party's local function, the steps that touch that party's secrets are those of constant time.
FlatCode flatten(const Program &program, uint32_t entry, CellSizes cellSizes);

} // namespace quatrain::vm
