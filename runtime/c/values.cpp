#include "model/vm/integers.h"
#include "runtime/c/handles.h"
#include "runtime/core/secrets.h"

#include <algorithm>
#include <gmpxx.h>

using namespace quatrain;
using namespace quatrain::c;

namespace {

size_t indexOf(const std::vector<quatrain_port> &ports, const char *name) {
  std::string wanted = required(name, "name"), known;
  for (size_t index = 0; index < ports.size(); ++index) {
    if (ports[index].name == wanted)
      return index;
    known += (index ? ", " : "") + std::string(ports[index].name);
  }
  throw Refused("there is no `" + wanted + "` among: " + known);
}

void requireCount(const quatrain_port &port, const void *values, size_t count) {
  if (count != port.count)
    throw Refused("`" + std::string(port.name) + "` has " + std::to_string(port.count) + " values, not " +
                  std::to_string(count));
  if (count)
    required(values, "values");
}

void wipeWords(std::optional<vm::Words> &words) {
  if (words)
    wipe(words->data(), words->size() * sizeof(uint64_t));
}

void set(quatrain_inputs &inputs, const char *name, const void *values, size_t count,
         const std::function<mpz_class(size_t)> &element) {
  size_t index = indexOf(inputs.described->inputs, name);
  requireCount(inputs.described->inputs[index], values, count);
  const vm::Port &port = inputs.described->executable->program.inputs[index];
  if (!std::ranges::binary_search(inputs.described->settable, index))
    throw Refused("`" + std::string(name) + "` is drawn at random, and cannot be given");
  vm::Words words;
  words.reserve(count * port.type.words());
  for (size_t at = 0; at < count; ++at)
    if (!append(words, port, element(at)))
      throw Refused("element " + std::to_string(at) + " of `" + name + "` is outside its type");
  wipeWords(inputs.values[index]);
  inputs.values[index] = std::move(words);
  inputs.id = {};
}

mpz_class element(const quatrain_outputs &outputs, size_t index, size_t at) {
  const quatrain_port &port = outputs.described->outputs[index];
  if (!outputs.values[index])
    throw Refused("`" + std::string(port.name) + "` goes to another party");
  if (at >= port.count)
    throw Refused("`" + std::string(port.name) + "` has only " + std::to_string(port.count) + " values");
  return numberAt(*outputs.values[index], outputs.described->executable->program.outputs[index].type, at);
}

} // namespace

mpz_class quatrain::c::numberAt(const vm::Words &words, vm::IntType type, uint64_t at) {
  return vm::integerOf({type, &words.at(at * type.words())});
}

bool quatrain::c::append(vm::Words &words, const vm::Port &port, const mpz_class &number) {
  if (number < numberAt(port.least, port.type, 0) || number > numberAt(port.greatest, port.type, 0))
    return false;
  words.resize(words.size() + port.type.words());
  vm::setWords(std::span(words).last(port.type.words()), number);
  return true;
}

const quatrain_inputs &quatrain::c::madeFor(const Described &described, const quatrain_inputs *inputs) {
  if (required(inputs, "inputs")->described.get() != &described)
    throw Misuse("the inputs were made for another program's handle");
  return *inputs;
}

quatrain_bytes::~quatrain_bytes() { wipe(content.data(), content.size()); }

const void *quatrain_bytes_data(const quatrain_bytes *bytes) { return bytes ? bytes->content.data() : nullptr; }

size_t quatrain_bytes_size(const quatrain_bytes *bytes) { return bytes ? bytes->content.size() : 0; }

void quatrain_bytes_free(quatrain_bytes *bytes) { delete bytes; }

quatrain_inputs::~quatrain_inputs() { std::ranges::for_each(values, wipeWords); }

quatrain_status quatrain_inputs_new(const quatrain_program *program, quatrain_inputs **inputs) {
  return making(inputs, [&] {
    const auto &described = required(program, "program")->described;
    return new quatrain_inputs{described, vm::PortValues(described->inputs.size())};
  });
}

quatrain_status quatrain_inputs_set(quatrain_inputs *inputs, const char *name, const int64_t *values, size_t count) {
  return guarded(
      [&] { set(*required(inputs, "inputs"), name, values, count, [&](size_t at) { return mpz_class(values[at]); }); });
}

quatrain_status quatrain_inputs_set_text(quatrain_inputs *inputs, const char *name, const char *const *values,
                                         size_t count) {
  return guarded([&] {
    set(*required(inputs, "inputs"), name, values, count, [&](size_t at) {
      // GMP would skip spaces inside a number.
      std::string_view text = required(values[at], "an element of values");
      mpz_class value;
      if (text.find_first_not_of("-0123456789") != text.npos || value.set_str(values[at], 10) != 0)
        throw Refused("element " + std::to_string(at) + " of `" + name + "` is not a decimal integer");
      return value;
    });
  });
}

void quatrain_inputs_free(quatrain_inputs *inputs) { delete inputs; }

quatrain_status quatrain_outputs_get(const quatrain_outputs *outputs, const char *name, int64_t *values, size_t count) {
  return guarded([&] {
    size_t index = indexOf(required(outputs, "outputs")->described->outputs, name);
    requireCount(outputs->described->outputs[index], values, count);
    for (size_t at = 0; at < count; ++at) {
      mpz_class value = element(*outputs, index, at);
      if (!value.fits_slong_p())
        throw Refused("`" + std::string(name) + "` does not fit 64 bits; read it as text");
      values[at] = value.get_si();
    }
  });
}

quatrain_status quatrain_outputs_get_text(quatrain_outputs *outputs, const char *name, size_t index,
                                          const char **text) {
  return making(text, [&] {
    size_t port = indexOf(required(outputs, "outputs")->described->outputs, name);
    outputs->text = element(*outputs, port, index).get_str();
    return outputs->text.c_str();
  });
}

void quatrain_outputs_free(quatrain_outputs *outputs) { delete outputs; }
