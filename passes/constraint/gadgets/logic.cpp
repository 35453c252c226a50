#include "passes/constraint/gadgets/logic.h"

#include "passes/constraint/gadgets/gate_equation.h"

namespace quatrain::constraints {
namespace {

using Atoms = llvm::SmallVector<FieldExpr, 9>;

Atoms atomsOf(llvm::ArrayRef<Bit> bits) {
  Atoms atoms;
  for (const Bit &bit : bits)
    llvm::append_range(atoms, llvm::ArrayRef(bit.atoms).take_front(bit.arity()));
  llvm::sort(atoms);
  atoms.erase(llvm::unique(atoms), atoms.end());
  return atoms;
}

/// The value of a bit where `atoms[k]` is bit `k` of `point`, and any other atom is 0.
bool valueAt(const Bit &bit, const Atoms &atoms, unsigned point) {
  unsigned own = 0;
  for (auto [k, atom] : llvm::enumerate(atoms))
    if (const auto *found = llvm::find(bit.atoms, atom); found != bit.atoms.end())
      own |= (point >> k & 1) << (found - bit.atoms.begin());
  return bit.table >> own & 1;
}

template <typename Function> Bit tabulate(const Atoms &atoms, Function value) {
  Bit bit;
  llvm::copy(atoms, bit.atoms.begin());
  for (unsigned point = 0; point < 8; ++point)
    bit.table |= unsigned(value(point)) << point;
  return bit;
}

/// The points at which an atom is 1.
constexpr std::array<uint8_t, 3> whereSet = {0xaa, 0xcc, 0xf0};

Bit withoutIdleAtoms(const Bit &bit) {
  Atoms needed;
  for (size_t k = 0; k < bit.arity(); ++k)
    if ((bit.table ^ bit.table << (1 << k)) & whereSet[k])
      needed.push_back(bit.atoms[k]);
  if (needed.size() == bit.arity())
    return bit;
  return tabulate(needed, [&](unsigned point) { return valueAt(bit, needed, point); });
}

Bit normalized(const Bit &bit) { return bit.table & 1 ? ~bit : bit; }

} // namespace

Bit Logic::apply(uint8_t table, llvm::SmallVector<Bit, 3> operands) {
  Atoms atoms = atomsOf(operands);
  while (atoms.size() > 3) {
    // An operand that is already paid for goes first, and then the one that frees the most atoms.
    auto merit = [&](const Bit &bit) { return std::pair(materialized.contains(normalized(bit)), bit.arity()); };
    Bit &chosen = *llvm::max_element(operands, [&](const Bit &a, const Bit &b) { return merit(a) < merit(b); });
    chosen = asAtom(chosen);
    atoms = atomsOf(operands);
  }
  return withoutIdleAtoms(tabulate(atoms, [&](unsigned point) {
    unsigned row = 0;
    for (auto [k, operand] : llvm::enumerate(operands))
      row |= unsigned(valueAt(operand, atoms, point)) << k;
    return table >> row & 1;
  }));
}

Bit Logic::asAtom(const Bit &bit) {
  if (bit.arity() <= 1)
    return bit;
  return bit.table & 1 ? ~Bit::atom(exprOf(~bit)) : Bit::atom(exprOf(bit));
}

FieldExpr Logic::exprOf(const Bit &bit) {
  if (bit.table & 1)
    return exprs.add(FieldExprs::one, exprOf(~bit), -1);
  if (bit.arity() <= 1)
    return bit.atoms[0];
  auto [found, isNew] = materialized.try_emplace(bit);
  if (isNew) {
    found->second = materialize(bit);
    definitions.try_emplace(found->second, bit);
  }
  return found->second;
}

/// Where one value of an atom decides the function, the other leaves a function of two.
Bit Logic::inTwoSteps(const Bit &bit) {
  for (size_t k = 0;; ++k) {
    auto given = [&](bool value) {
      llvm::SmallVector<Bit, 3> operands = llvm::map_to_vector<3>(bit.atoms, Bit::atom);
      operands[k] = Bit::constant(value);
      return apply(bit.table, operands);
    };
    Bit ifSet = given(true), ifClear = given(false);
    if (ifSet.arity() == 0 || ifClear.arity() == 0)
      return apply(selectTable, {Bit::atom(bit.atoms.at(k)), asAtom(ifSet), asAtom(ifClear)});
  }
}

FieldExpr Logic::materialize(const Bit &bit) {
  auto [x, y, z] = bit.atoms;
  const auto &equation = gateEquation(bit.table);
  if (!equation)
    return exprOf(inTwoSteps(bit));
  Table &table = exprs.table;
  auto flat = llvm::map_to_vector<3>(bit.atoms, [&](FieldExpr atom) { return exprs.flatten(atom); });
  if (llvm::all_of(flat, [](Sum sum) { return sum.size() <= FieldExprs::shortLength; }))
    return exprs.variable(table.lookUp(memoryOf(bit), llvm::ArrayRef(flat).take_front(bit.arity())));
  // A long atom may get a variable of its own between one side of the equation and the next.
  FieldExpr output =
      exprs.variable(table.hint(StepKind::Lookup, {bit.table}, {exprs.combine({{x, 1}, {y, 2}, {z, 4}})}));
  auto side = [&](const Linear &l) {
    return exprs.combine({{FieldExprs::one, l[0]}, {x, l[1]}, {y, l[2]}, {z, l[3]}, {output, l[4]}});
  };
  Sum a = side(equation->a), b = side(equation->b), c = side(equation->c);
  table.assertZero(a, b, c);
  return output;
}

uint32_t Logic::memoryOf(const Bit &bit) {
  std::optional<uint32_t> &memory = truthTables[bit.table];
  if (!memory) {
    llvm::SmallVector<Sum, 8> cells;
    for (unsigned point = 0; point < 1U << bit.arity(); ++point)
      cells.push_back(bit.table >> point & 1 ? exprs.pool.single(0) : Sum());
    memory = exprs.table.addMemory(cells);
  }
  return *memory;
}

/// An atom that the condition forces is required by itself, which is linear, and so is each part of its definition.
void Logic::require(const Bit &bit) {
  for (llvm::SmallVector<Bit> pending = {bit}; !pending.empty();) {
    Bit next = pending.pop_back_val();
    uint8_t allowed = 0xff;
    for (size_t k = 0; k < next.arity(); ++k) {
      bool canBeSet = next.table & whereSet[k], canBeClear = next.table & ~whereSet[k];
      if (canBeSet && canBeClear)
        continue;
      allowed &= canBeSet ? whereSet[k] : ~whereSet[k];
      FieldExpr atom = next.atoms[k];
      exprs.requireZero(exprs.add(atom, FieldExprs::one, -int(canBeSet)));
      if (auto found = definitions.find(atom); found != definitions.end() && decided.insert(atom).second)
        pending.push_back(canBeSet ? found->second : ~found->second);
    }
    if (allowed != next.table)
      exprs.requireZero(exprOf(~next));
  }
}

std::vector<Bit> Logic::bitsFrom(uint32_t first, size_t count) {
  std::vector<Bit> bits;
  for (uint32_t variable = first; bits.size() < count; ++variable)
    bits.push_back(Bit::atom(exprs.variable(variable)));
  return bits;
}

std::vector<Bit> Logic::constrainBits(uint32_t first, size_t count) {
  llvm::SmallVector<Sum> each;
  for (uint32_t variable = first; each.size() < count; ++variable)
    each.push_back(exprs.pool.single(variable));
  if (count > 0)
    exprs.table.requireRange(each, 1);
  return bitsFrom(first, count);
}

/// From the top down: while every 1 of the bound is matched, the bits under its 0s must be 0.
void Logic::requireAtMost(llvm::ArrayRef<Bit> bits, const Integer &bound) {
  Bit isTight = Bit::constant(true);
  size_t lowestZero = mpz_scan0(bound.get_mpz_t(), 0);
  WeightedExprs forbidden;
  for (size_t position = bits.size(); position-- > lowestZero;) {
    if (mpz_tstbit(bound.get_mpz_t(), position)) {
      isTight = apply(andTable, {isTight, bits[position]});
      continue;
    }
    forbidden.emplace_back(exprOf(bits[position]), 1);
    bool runEnds = position == lowestZero || mpz_tstbit(bound.get_mpz_t(), position - 1);
    // A sum of fewer bits than the prime is 0 only if each is.
    if (runEnds || forbidden.size() == exprs.field.capacity) {
      Sum tight = exprs.flatten(exprOf(isTight));
      exprs.table.assertZero(tight, exprs.combine(std::exchange(forbidden, {})), {});
    }
  }
}

Bit Logic::isZero(FieldExpr expr) {
  Sum value = exprs.flatten(expr);
  if (auto constant = exprs.pool.constantOf(value))
    return Bit::constant(*constant == 0);
  uint32_t inverse = exprs.table.hint(StepKind::Inverse, {}, {value});
  uint32_t isNonZero = exprs.table.define(value, exprs.pool.single(inverse), {});
  exprs.table.assertZero(value, exprs.pool.pack({{0, 1}, {isNonZero, -1}}), {});
  return ~Bit::atom(exprs.variable(isNonZero));
}

} // namespace quatrain::constraints
