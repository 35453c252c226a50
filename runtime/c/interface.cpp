#include "runtime/c/interface.h"

#include "model/error.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

namespace quatrain::c {
namespace {

using nlohmann::json;

constexpr unsigned latestFormat = 2, deepestType = 1024, doubleBits = 53;
constexpr uint32_t greatestScale = 1 << 24;

void require(bool holds) {
  if (!holds)
    throw Refused("the program's description of its inputs and outputs does not match its code");
}

mpz_class bound(const json &hexadecimal) {
  mpz_class value;
  require(value.set_str(hexadecimal.get<std::string>(), 0) == 0);
  return value;
}

uint32_t scaleOf(const json &count) {
  require(count.get<uint64_t>() <= greatestScale);
  return count.get<uint32_t>();
}

Type scalarOf(const json &given) {
  const auto kind = given.at("kind").get<std::string>();
  Type type{.leaves = {Leaf{}}};
  Leaf &leaf = type.leaves[0];
  if (kind == "integer" || kind == "fixed") {
    type.kind = kind == "fixed" ? Kind::Fixed : Kind::Integer;
    leaf.scale = scaleOf(given.at("fraction_bits"));
    mpz_class least = bound(given.at("least")), greatest = bound(given.at("greatest"));
    mpz_class limit = mpz_class(1) << (doubleBits - (least < 0));
    type.fitsDouble = least >= -limit && greatest < limit;
    type.isByte = kind == "integer" && least == 0 && greatest == UINT8_MAX;
  } else if (kind == "decimal" || kind == "any_decimal") {
    type.kind = Kind::Decimal;
    leaf.isDecimal = true;
    leaf.scale = scaleOf(given.value("places", json(0)));
  } else if (kind == "enum") {
    type.kind = Kind::Enum;
    type.names = given.at("variants").get<std::vector<std::string>>();
  } else if (kind == "bool" || kind == "date") {
    type.kind = kind == "bool" ? Kind::Bool : Kind::Date;
  } else {
    require(kind == "any_integer" || kind == "any_fixed" || kind == "field" || kind == "modular");
  }
  type.isOpen = kind.starts_with("any_");
  return type;
}

void addPart(Type &whole, Type part, const std::string &suffix, uint64_t times = 1) {
  for (Leaf leaf : part.leaves) {
    leaf.suffix = suffix + leaf.suffix;
    require(!__builtin_mul_overflow(leaf.count, times, &leaf.count));
    whole.leaves.push_back(std::move(leaf));
  }
  whole.parts.push_back(std::move(part));
}

Type typeOf(const json &given, unsigned depth) {
  if (depth > deepestType)
    throw Refused("the program's types are nested too deeply");
  auto inner = [&](const json &part) { return typeOf(part, depth + 1); };
  const json &kind = given.at("kind");
  Type type;
  if (kind == "array") {
    type = {.kind = Kind::Array, .length = given.at("length").get<uint64_t>()};
    addPart(type, inner(given.at("element")), "", type.length);
  } else if (kind == "list" || kind == "text") {
    type = {.kind = kind == "text" ? Kind::Text : Kind::List,
            .length = given.at("capacity").get<uint64_t>(),
            .leaves = {Leaf{"#length"}}};
    Type byte{.fitsDouble = true, .isByte = true, .leaves = {Leaf{}}};
    addPart(type, kind == "text" ? byte : inner(given.at("element")), "[]", type.length);
  } else if (kind == "optional") {
    type = {.kind = Kind::Optional, .leaves = {Leaf{"#present"}}};
    addPart(type, inner(given.at("value")), "");
  } else if (kind == "tuple") {
    type.kind = Kind::Tuple;
    for (const json &part : given.at("parts"))
      addPart(type, inner(part), "." + std::to_string(type.parts.size()));
  } else if (kind == "struct") {
    type.kind = Kind::Struct;
    for (const json &field : given.at("fields"))
      addPart(type, inner(field.at(1)), "." + type.names.emplace_back(field.at(0).get<std::string>()));
  } else {
    type = scalarOf(given);
  }
  return type;
}

std::string fromBase64(const std::string &text) {
  std::string bytes(text.size(), '\0');
  require(!text.empty() && text.size() <= INT_MAX);
  int size = EVP_DecodeBlock(reinterpret_cast<unsigned char *>(bytes.data()),
                             reinterpret_cast<const unsigned char *>(text.data()), static_cast<int>(text.size()));
  size -= text.ends_with("=") + text.ends_with("==");
  require(size > 0);
  bytes.resize(size);
  return bytes;
}

Slot slotOf(const json &given, const json &interface, const vm::Program &program) {
  Slot slot{given.at("name").get<std::string>(), typeOf(given.at("type"), 0)};
  slot.isEach = given.value("each", false);
  slot.isRandom = given.value("random", false);
  if (const json &party = given.at("party"); slot.isRandom) {
    slot.copies = interface.at("contributors").size();
  } else if (!party.is_null()) {
    auto isMember = [family = party.get<std::string>() + "."](const auto &name) { return name.starts_with(family); };
    size_t members = std::ranges::count_if(program.parties, isMember);
    slot.isOfFamily = members > 0;
    slot.copies = std::max<size_t>(members, 1);
  }
  if (slot.isEach) {
    require(slot.type.kind == Kind::Array && slot.type.length == slot.copies);
    slot.type = Type(slot.type.parts[0]);
  }
  if (given.value("computed", false))
    slot.computation = fromBase64(interface.at("computed").at(slot.name).get<std::string>());
  return slot;
}

std::vector<Slot> slotsOf(const json &interface, const char *key, const std::vector<vm::Port> &ports,
                          const vm::Program &program) {
  std::vector<Slot> slots;
  size_t next = 0;
  for (const json &given : interface.at(key)) {
    Slot &slot = slots.emplace_back(slotOf(given, interface, program));
    slot.firstPort = next;
    for (size_t copy = 0; copy < slot.copies; ++copy)
      for (const Leaf &leaf : slot.type.leaves)
        require(next < ports.size() && ports[next++].count == leaf.count);
  }
  require(next == ports.size());
  return slots;
}

std::vector<Slot> numbered(const std::string &prefix, const std::vector<vm::Port> &ports) {
  std::vector<Slot> slots;
  for (const vm::Port &port : ports) {
    Type type{.kind = Kind::Array, .length = port.count};
    addPart(type, {.isOpen = true, .leaves = {Leaf{}}}, "", port.count);
    slots.push_back({prefix + std::to_string(slots.size()), std::move(type), slots.size()});
  }
  return slots;
}

} // namespace

Interface::Interface(const vm::Program &program) : resultScales(program.outputs.size()) {
  if (program.interface.empty()) {
    parameters = numbered("in", program.inputs);
    results = numbered("out", program.outputs);
    return;
  }
  json interface = json::parse(program.interface);
  if (interface.at("format").get<uint64_t>() > latestFormat)
    throw Refused("the program was built by a later version of Quatrain");
  parameters = slotsOf(interface, "parameters", program.inputs, program);
  results = slotsOf(interface, "results", program.outputs, program);
  for (size_t port = 0; port < resultScales.size(); ++port)
    resultScales[port] = scaleOf(interface.at("result_fraction_bits").at(port));
}

bool isQuestion(std::string_view interface) {
  json given = json::parse(interface, nullptr, /*allow_exceptions=*/false);
  return given.is_object() && given["entry"].is_string() &&
         given["entry"].get<std::string>().find('?') != std::string::npos;
}

} // namespace quatrain::c
