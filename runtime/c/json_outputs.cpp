// Outputs as the line of JSON that the commands print.
#include "runtime/c/handles.h"
#include "runtime/c/json_text.h"

using namespace quatrain;
using namespace quatrain::c;

namespace {

/// Values that take no port cost a program nothing, so only this bounds their text.
constexpr uint64_t mostEmptyValues = 1 << 20;
constexpr long farthestDay = 1 << 20;

class Writer {
public:
  explicit Writer(const quatrain_outputs &outputs) : outputs(outputs), described(*outputs.described) {}

  std::string results() {
    text = "{";
    for (const Slot &slot : described.interface.results) {
      std::vector<size_t> seen;
      for (size_t copy = 0; copy < slot.copies; ++copy)
        if (slot.type.leaves.empty() || outputs.values[slot.portOf(copy)])
          seen.push_back(slot.portOf(copy));
      if (seen.empty())
        continue;
      text += (text.size() > 1 ? ", " : "") + jsonOfText(slot.name) + ": ";
      if (slot.isEach && outputs.party == vm::everyone)
        listed(seen.size(), "[]", [&](size_t member) { write(slot.type, seen[member], 0); });
      else
        write(slot.type, seen[0], 0);
    }
    return text + "}";
  }

private:
  static void require(bool holds) {
    if (!holds)
      throw Refused("an output is outside the type that the program's description gives it");
  }

  template <typename Each> void listed(uint64_t count, std::string_view brackets, Each each) {
    text += brackets[0];
    for (uint64_t at = 0; at < count; ++at) {
      text += at ? ", " : "";
      each(at);
    }
    text += brackets[1];
  }

  mpz_class number(size_t port, uint64_t at) const {
    require(outputs.values[port].has_value());
    return numberAt(*outputs.values[port], described.executable->program.outputs[port].type, at);
  }

  uint64_t upTo(uint64_t greatest, size_t port, uint64_t at) const {
    mpz_class value = number(port, at);
    require(value >= 0 && value <= greatest);
    return value.get_ui();
  }

  /// The value at `at` among all those of its type in these ports, of which `port` is the first.
  void write(const Type &type, size_t port, uint64_t at) {
    switch (type.kind) {
    case Kind::Array: return writeElements(type, type.length, port, at);
    case Kind::List:
    case Kind::Text: return writeElements(type, upTo(type.length, port, at), port + 1, at);
    case Kind::Tuple:
    case Kind::Struct:
      return listed(type.parts.size(), type.kind == Kind::Struct ? "{}" : "[]", [&](size_t part) {
        text += type.kind == Kind::Struct ? jsonOfText(type.names[part]) + ": " : "";
        write(type.parts[part], port, at);
        port += type.parts[part].leaves.size();
      });
    case Kind::Optional:
      if (upTo(1, port, at))
        return write(type.parts[0], port + 1, at);
      text += "null";
      return;
    default: text += scalar(type, port, at);
    }
  }

  void writeElements(const Type &type, uint64_t count, size_t port, uint64_t at) {
    const Type &element = type.parts[0];
    if (std::ranges::none_of(element.leaves, &Leaf::count))
      require(count <= mostEmptyValues && (emptyValues += count) <= mostEmptyValues);
    if (type.kind != Kind::Text)
      return listed(count, "[]", [&](uint64_t index) { write(element, port, at * type.length + index); });
    std::string bytes;
    for (uint64_t index = 0; index < count; ++index)
      bytes.push_back(static_cast<char>(upTo(UINT8_MAX, port, at * type.length + index)));
    text += jsonOfText(bytes);
  }

  std::string scalar(const Type &type, size_t port, uint64_t at) const {
    mpz_class value = number(port, at);
    if (type.kind == Kind::Bool)
      return value == 0 ? "false" : "true";
    if (type.kind == Kind::Enum) {
      require(value >= 0 && value < type.names.size());
      return jsonOfText(type.names[value.get_ui()]);
    }
    if (type.kind == Kind::Date) {
      require(abs(value) < farthestDay);
      return jsonOfText(dateText(value.get_si()));
    }
    uint32_t scale = described.interface.resultScales[port];
    mpz_class fives = 1;
    if (type.kind != Kind::Decimal)
      mpz_ui_pow_ui(fives.get_mpz_t(), 5, scale);
    std::string digits = decimalText(value * fives, scale, type.kind == Kind::Decimal && !type.isOpen);
    return type.fitsDouble ? digits : '"' + digits + '"';
  }

  const quatrain_outputs &outputs;
  const Described &described;
  std::string text;
  uint64_t emptyValues = 0;
};

} // namespace

quatrain_status quatrain_outputs_json(quatrain_outputs *outputs, const char **json) {
  return making(json, [&] {
    outputs->text = Writer(*required(outputs, "outputs")).results();
    return outputs->text.c_str();
  });
}
