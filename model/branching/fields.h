// The fields of a layered program. In a payload they follow the number `secondLayout`.
#pragma once

#include "model/branching/layered_program.h"
#include "model/fields.h"

#include <span>

namespace quatrain::branching {

/// A payload of the first layout starts with the fed party's number, which is less.
constexpr char secondLayout = 3;

/// Of the rule at `index`. Each operand is stored as the number of rules between the two.
void listFields(auto &io, fields::Is<Rule> auto &rule, uint32_t index = 0) {
  io("op", rule.op, fields::upTo(Op::Select));
  io("operands", std::span(rule.operands, operandCount(rule.op)), [index](auto &io, auto operands) {
    for (auto &operand : operands) {
      uint32_t between = index - 1 - operand;
      io.require(index > 0, "its first rule has an operand");
      io.number(between, index - 1);
      io.set(operand, index - 1 - between);
    }
  });
  io("x", rule.x);
  io("y", rule.y);
}

void listFields(auto &io, fields::Is<Remembered> auto &value) {
  io("rule", value.rule);
  io("least", value.least);
  io("stride", value.stride);
  io("count", value.count);
}

void listFields(auto &io, fields::Is<Step> auto &step) {
  io("first_rule", step.firstRule);
  io("end_rule", step.endRule);
  io("state", step.state);
}

void listFields(auto &io, fields::Is<Result> auto &result) {
  io("rule", result.rule);
  io("bits", result.bits, fields::upTo(mostResultBits));
}

/// Those that the first layout has too.
void listHead(auto &io, fields::Is<LayeredProgram> auto &layered) {
  io("fed_party", layered.fedParty, fields::from(vm::everyone, fields::upTo(2)));
  io("constants", layered.constants);
  io("tables", layered.tables);
  io("rules", layered.rules, [](auto &io, auto &rules) {
    uint32_t index = 0;
    io.list(rules, [&](auto &, auto &rule) { listFields(io, rule, index++); });
  });
  io("steps", layered.steps);
}

void listTail(auto &io, fields::Is<LayeredProgram> auto &layered) {
  io("results", layered.results);
  io("symbol_bits", layered.symbolBits, fields::each(fields::upTo(mostSymbolBits)));
  io("width", layered.width, fields::upTo(widest));
  io("security", layered.security, fields::upTo(256));
  io("modulus", layered.modulus);
}

void listFields(auto &io, fields::Is<LayeredProgram> auto &layered) {
  listHead(io, layered);
  listTail(io, layered);
}

} // namespace quatrain::branching
