// Inputs from the JSON that the commands take. No message has a value.
#include "runtime/c/handles.h"
#include "runtime/c/json_text.h"
#include "runtime/core/json.h"

#include <algorithm>

using namespace quatrain;
using namespace quatrain::c;

namespace {

/// Case is ignored, and blanks, `_` and `-` are alike.
std::string loosely(std::string_view name) {
  std::string words;
  for (char letter : name) {
    bool isGap = letter == ' ' || letter == '_' || letter == '-';
    if (!isGap || !words.ends_with('_'))
      words += isGap ? '_' : static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  }
  return words;
}

/// Appends values to their ports, which start empty. Each `port` is that of a type's first leaf.
class Reader {
public:
  explicit Reader(quatrain_inputs &into) : ports(into.described->executable->program.inputs), values(into.values) {}

  void readCopy(const Json &given, const Slot &slot, size_t copy, const std::string &path) {
    for (size_t port = slot.portOf(copy); port < slot.portOf(copy + 1); ++port)
      values[port].emplace().reserve(ports[port].count * ports[port].type.words());
    read(given, slot.type, slot.portOf(copy), path);
  }

private:
  static void require(bool holds, const std::string &path, std::string_view otherwise) {
    if (!holds)
      throw Refused("`" + path + "`: " + std::string(otherwise));
  }

  void read(const Json &given, const Type &type, size_t port, const std::string &path) {
    switch (type.kind) {
    case Kind::Array:
    case Kind::List:
    case Kind::Text: return readElements(given, type, port, path);
    case Kind::Tuple:
    case Kind::Struct: return readParts(given, type, port, path);
    case Kind::Optional:
      add(port, given.kind == Json::Kind::Null ? 0 : 1, path);
      return given.kind == Json::Kind::Null ? addBlanks(type.parts[0], port + 1, 1)
                                            : read(given, type.parts[0], port + 1, path);
    default: return add(port, scalar(given, type, ports[port].type.bits, path), path);
    }
  }

  static mpz_class scalar(const Json &given, const Type &type, uint32_t bits, const std::string &path) {
    bool isString = given.kind == Json::Kind::String;
    if (type.kind == Kind::Bool) {
      require(given.kind == Json::Kind::Bool, path, "expected `true` or `false`");
      return given.text == "true" ? 1 : 0;
    }
    if (type.kind == Kind::Date) {
      std::optional<long> days = isString ? daysOf(given.text) : std::nullopt;
      require(days.has_value(), path, "expected a date such as \"2001-12-31\"");
      return *days;
    }
    if (type.kind == Kind::Enum) {
      auto found = std::ranges::find(type.names, given.text);
      if (found == type.names.end() && std::ranges::count(type.names, loosely(given.text), loosely) == 1)
        found = std::ranges::find(type.names, loosely(given.text), loosely);
      require(isString && found != type.names.end(), path, "expected one of its enum's names");
      return found - type.names.begin();
    }
    mpz_class perUnit;
    mpz_ui_pow_ui(perUnit.get_mpz_t(), type.kind == Kind::Decimal ? 10 : 2, type.leaves[0].scale);
    auto steps = isString || given.kind == Json::Kind::Number ? Steps::of(given.text, perUnit, bits) : std::nullopt;
    require(steps.has_value(), path, "expected a number");
    require(steps->isExact || type.kind == Kind::Fixed, path,
            type.kind == Kind::Decimal ? "the number has too many decimal places" : "expected an integer");
    return steps->count;
  }

  static std::optional<std::string> bytesOf(const Json &given, const Type &type, const std::string &path) {
    if (given.kind == Json::Kind::String && type.kind != Kind::Array)
      return given.text;
    if (given.keys.size() != 1 || given.items[0].kind != Json::Kind::String)
      return std::nullopt;
    if (given.keys[0] != "hex")
      return given.keys[0] == "text" ? std::optional(given.items[0].text) : std::nullopt;
    std::optional<std::string> bytes = bytesOfHex(given.items[0].text);
    require(bytes.has_value(), path, "\"hex\" must be pairs of hexadecimal digits");
    return bytes;
  }

  void readElements(const Json &given, const Type &type, size_t port, const std::string &path) {
    const Type &element = type.parts[0];
    std::optional<std::string> bytes = element.isByte ? bytesOf(given, type, path) : std::nullopt;
    require(!given.find("file"), path, "only the command and Python read files");
    require(bytes || given.kind == Json::Kind::List, path,
            type.kind == Kind::Text ? "expected text" : "expected a list");
    size_t count = bytes ? bytes->size() : given.items.size();
    if (type.kind == Kind::Array) {
      require(count == type.length, path, "expected " + std::to_string(type.length) + " elements");
    } else {
      require(count <= type.length, path, "it is longer than its capacity of " + std::to_string(type.length));
      add(port++, count, path);
    }
    for (size_t at = 0; at < count; ++at)
      bytes ? add(port, static_cast<unsigned char>((*bytes)[at]), path)
            : read(given.items[at], element, port, path + "[" + std::to_string(at) + "]");
    addBlanks(element, port, type.length - count);
  }

  void readParts(const Json &given, const Type &type, size_t port, const std::string &path) {
    bool isStruct = type.kind == Kind::Struct;
    require(given.kind == (isStruct ? Json::Kind::Object : Json::Kind::List), path,
            isStruct ? "expected an object" : "expected a list");
    for (const std::string &name : type.names)
      require(given.find(name), path, "the field `" + name + "` is missing");
    require(given.items.size() == type.parts.size(), path,
            "expected " + std::to_string(type.parts.size()) + (isStruct ? " fields" : " elements"));
    for (size_t at = 0; at < type.parts.size(); ++at) {
      std::string name = isStruct ? type.names[at] : std::to_string(at);
      read(isStruct ? *given.find(name) : given.items[at], type.parts[at], port, path + "." + name);
      port += type.parts[at].leaves.size();
    }
  }

  void add(size_t port, const mpz_class &number, const std::string &path) {
    require(append(*values[port], ports[port], number), path, "the value is outside its type");
  }

  /// The numbers nearest to 0, for the hidden places.
  void addBlanks(const Type &type, size_t first, uint64_t times) {
    for (size_t at = 0; times && at < type.leaves.size(); ++at) {
      const vm::Port &port = ports[first + at];
      vm::Words blank, &words = *values[first + at];
      append(
          blank, port,
          std::max(numberAt(port.least, port.type, 0), std::min<mpz_class>(0, numberAt(port.greatest, port.type, 0))));
      for (uint64_t count = times * type.leaves[at].count; count > 0; --count)
        words.insert(words.end(), blank.begin(), blank.end());
    }
  }

  const std::vector<vm::Port> &ports;
  vm::PortValues &values;
};

void readSlot(Reader &reader, const Json &given, const Slot &slot, const vm::Program &program, int32_t party) {
  if (slot.isRandom)
    throw Refused("`" + slot.name + "` is drawn at random, and cannot be given");
  bool isWhole = slot.isEach && party == vm::everyone, isRead = slot.type.leaves.empty();
  if (isWhole && (given.kind != Json::Kind::List || given.items.size() != slot.copies))
    throw Refused("`" + slot.name + "`: expected a list of " + std::to_string(slot.copies) + " elements");
  for (size_t copy = 0; copy < slot.copies && !slot.type.leaves.empty(); ++copy) {
    if (!vm::isVisible(program.inputs[slot.portOf(copy)], party))
      continue;
    isRead = true;
    reader.readCopy(isWhole ? given.items[copy] : given, slot, copy,
                    isWhole ? slot.name + "[" + std::to_string(copy) + "]" : slot.name);
  }
  if (!isRead)
    throw Refused("`" + slot.name + "` belongs to another party");
}

} // namespace

quatrain_status quatrain_inputs_set_json(quatrain_inputs *inputs, const char *party, const char *json) {
  return guarded([&] {
    const Described &described = *required(inputs, "inputs")->described;
    const vm::Program &program = described.executable->program;
    int32_t own = party ? partyNamed(program, party) : vm::everyone;
    Json given = Json::parse(required(json, "json"));
    if (given.kind != Json::Kind::Object)
      throw Refused("expected an object keyed by parameter name");
    quatrain_inputs fresh{inputs->described, vm::PortValues(program.inputs.size())};
    Reader reader(fresh);
    for (size_t at = 0; at < given.keys.size(); ++at) {
      auto slot = std::ranges::find(described.interface.parameters, given.keys[at], &Slot::name);
      if (slot == described.interface.parameters.end())
        throw Refused("the program has no parameter " + jsonOfText(given.keys[at].substr(0, 60)));
      readSlot(reader, given.items[at], *slot, program, own);
    }
    for (size_t port = 0; port < fresh.values.size(); ++port)
      if (fresh.values[port])
        std::swap(fresh.values[port], inputs->values[port]);
    inputs->id = {};
  });
}
