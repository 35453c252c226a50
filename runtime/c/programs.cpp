#include "runtime/c/handles.h"
#include "runtime/core/files.h"
#include "runtime/device/device.h"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace quatrain::c {
namespace {

using nlohmann::json;

constexpr unsigned deepestType = 1024;

thread_local char lastError[1024];

quatrain_status fail(int status, const char *message) {
  std::snprintf(lastError, sizeof lastError, "%s", message);
  return static_cast<quatrain_status>(status);
}

using Leaves = std::vector<std::pair<std::string, uint32_t>>;

/// Adds the name and the fraction bits of each scalar in a type.
void addLeaves(const json &type, const std::string &name, unsigned depth, Leaves &leaves) {
  if (depth > deepestType)
    throw Refused("the program's types are nested too deeply");
  const json &kind = type.at("kind");
  if (kind == "array") {
    addLeaves(type.at("element"), name, depth + 1, leaves);
  } else if (kind == "tuple") {
    for (size_t part = 0; part < type.at("parts").size(); ++part)
      addLeaves(type.at("parts").at(part), name + "." + std::to_string(part), depth + 1, leaves);
  } else if (kind == "struct") {
    for (const json &field : type.at("fields"))
      addLeaves(field.at(1), name + "." + field.at(0).get<std::string>(), depth + 1, leaves);
  } else {
    leaves.emplace_back(name, type.value("fraction_bits", 0U));
  }
}

Leaves leavesOf(const json &slots) {
  Leaves leaves;
  for (const json &slot : slots)
    addLeaves(slot.at("type"), slot.at("name").get<std::string>(), 0, leaves);
  return leaves;
}

Leaves numbered(const std::string &prefix, size_t count) {
  Leaves leaves;
  for (size_t index = 0; index < count; ++index)
    leaves.emplace_back(prefix + std::to_string(index), 0);
  return leaves;
}

} // namespace

quatrain_status guarded(const std::function<void()> &work) noexcept {
  try {
    work();
    return QUATRAIN_OK;
  } catch (const Error &error) {
    return fail(error.status, error.what());
  } catch (const json::exception &error) {
    return fail(QUATRAIN_REFUSED, error.what());
  } catch (const std::exception &error) {
    return fail(QUATRAIN_UNAVAILABLE, error.what());
  } catch (...) {
    return fail(QUATRAIN_UNAVAILABLE, "an unknown exception was thrown");
  }
}

Described::Described(std::string_view file) : executable(std::make_shared<const Executable>(file)) {
  const vm::Program &program = executable->program;
  Leaves in = numbered("in", program.inputs.size()), out = numbered("out", program.outputs.size());
  if (!program.interface.empty()) {
    json interface = json::parse(program.interface);
    if (interface.at("format") != 1)
      throw Refused("the program was built by a later version of Quatrain");
    in = leavesOf(interface.at("parameters"));
    out = leavesOf(interface.at("results"));
    for (size_t index = 0; index < out.size(); ++index)
      out[index].second = interface.at("result_fraction_bits").at(index).get<uint32_t>();
  }
  auto describe = [&](const std::vector<vm::Port> &ports, const Leaves &leaves) {
    if (ports.size() != leaves.size())
      throw Refused("the program's description of its inputs and outputs does not match its code");
    std::vector<quatrain_port> described;
    for (const vm::Port &port : ports) {
      const auto &[name, fractionBits] = leaves[described.size()];
      const char *party = port.party == vm::everyone ? nullptr : program.parties.at(port.party).c_str();
      described.push_back({names.emplace_back(name).c_str(), party, port.count, fractionBits});
    }
    return described;
  };
  inputs = describe(program.inputs, in);
  outputs = describe(program.outputs, out);
}

} // namespace quatrain::c

using namespace quatrain;
using namespace quatrain::c;

const char *quatrain_last_error() { return lastError; }

quatrain_status quatrain_use_device(const char *name) {
  return guarded([&] { device::choose(device::choiceNamed(required(name, "name"))); });
}

int quatrain_has_used_gpu() { return device::hasUsedCard(); }

quatrain_status quatrain_program_load(const char *path, quatrain_program **program) {
  return making(program, [&] {
    return new quatrain_program{std::make_shared<Described>(InputFile(required(path, "path"), "program").bytes())};
  });
}

quatrain_status quatrain_program_from_bytes(const void *bytes, size_t size, quatrain_program **program) {
  return making(program, [&] { return new quatrain_program{std::make_shared<Described>(viewOf(bytes, size))}; });
}

void quatrain_program_free(quatrain_program *program) { delete program; }

const quatrain_port *quatrain_program_input(const quatrain_program *program, size_t index) {
  return program && index < program->described->inputs.size() ? &program->described->inputs[index] : nullptr;
}

const quatrain_port *quatrain_program_output(const quatrain_program *program, size_t index) {
  return program && index < program->described->outputs.size() ? &program->described->outputs[index] : nullptr;
}

quatrain_status quatrain_run(const quatrain_inputs *inputs, quatrain_outputs **outputs) {
  return making(outputs, [&] {
    requireInputs(*required(inputs, "inputs"), vm::everyone);
    const auto &executable = inputs->described->executable;
    return new quatrain_outputs{inputs->described, executable->protocol.runLocally(executable)->run(inputs->values)};
  });
}
