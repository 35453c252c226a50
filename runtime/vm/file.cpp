#include "runtime/vm/file.h"

#include "model/encoding.h"
#include "runtime/core/container.h"
#include "runtime/vm/verifier.h"

namespace quatrain::vm {
namespace {

/// Version 2 adds an `Apply` to buffers, and primitives with their kinds of storage. A program with none of these is
/// written as version 1, which earlier runtimes read.
constexpr FileKind programFile{"program", 2};

/// Writes two sections side by side: `code`, which the hash covers, and `notes`, which only describe it.
class Writer {
public:
  explicit Writer(const Program &program) {
    code.text(program.backend);
    code.text(program.compilerVersion);
    code.text(program.interface);
    code.list(program.parties, [&](const std::string &name) { code.text(name); });
    writeAll(program.inputs);
    writeAll(program.outputs);
    writeAll(program.functions);
    writeAll(program.kernels);
    code.number(program.main);
    numbers(program.locals);
    code.number(program.estimatedGates);
    code.text(program.payload);
    notes.list(program.sites, [&](const Site &site) { write(site); });
    notes.list(program.payloadCosts, [&](uint64_t cost) { notes.number(cost); });
  }

  Encoder code, notes;
  uint32_t version = 1;

private:
  template <typename T> void writeAll(const std::vector<T> &items) {
    code.list(items, [&](const T &item) { write(item); });
  }
  template <typename T> void numbers(const std::vector<T> &values) {
    code.list(values, [&](T value) { code.number(value); });
  }
  void words(const Words &values) {
    code.list(values, [&](uint64_t word) { code.signedNumber(static_cast<int64_t>(word)); });
  }
  void write(IntType type) { code.number(uint64_t{type.bits} << 1 | type.isSigned); }
  void write(Storage storage) {
    code.number(static_cast<uint8_t>(storage));
    if (storage > Storage::Wired)
      version = 2;
  }

  void write(const Port &port) {
    code.number(static_cast<uint32_t>(port.party) + 1);
    write(port.type);
    code.number(port.count);
    words(port.least);
    words(port.greatest);
  }
  void write(const Register &reg) {
    write(reg.type);
    write(reg.storage);
    words(reg.constant);
  }
  void write(const Buffer &buffer) {
    write(buffer.type);
    write(buffer.storage);
    numbers(buffer.dims);
    code.number(buffer.isParameter);
    words(buffer.contents);
  }
  void write(const Instruction &instruction) {
    code.number(static_cast<uint8_t>(instruction.opcode));
    numbers(instruction.results);
    numbers(instruction.operands);
    if (isArithmetic(instruction.opcode))
      return;
    numbers(instruction.buffers);
    if (instruction.opcode == Opcode::Primitive ||
        (instruction.opcode == Opcode::Apply && !instruction.buffers.empty()))
      version = 2;
    (instruction.opcode == Opcode::Check ? notes : code).number(instruction.index);
    if (instruction.opcode == Opcode::Apply)
      notes.list(instruction.costs, [&](SiteCost cost) {
        notes.number(cost.site);
        notes.number(cost.andGates);
      });
    if (instruction.opcode == Opcode::Loop || instruction.opcode == Opcode::If)
      writeAll(instruction.body);
    if (instruction.opcode == Opcode::If)
      writeAll(instruction.otherwise);
  }
  void write(const Function &function) {
    writeAll(function.registers);
    writeAll(function.buffers);
    numbers(function.parameters);
    numbers(function.results);
    writeAll(function.body);
  }
  void write(Gate gate) {
    code.number(gate.left);
    code.number(gate.right);
    code.number(gate.out);
  }
  void write(GateRun run) {
    code.number(static_cast<uint8_t>(run.kind));
    code.number(run.count);
  }
  void write(const Kernel &kernel) {
    code.number(kernel.slotCount);
    code.number(kernel.inputCount);
    writeAll(kernel.gates);
    writeAll(kernel.runs);
    numbers(kernel.outputs);
  }
  void write(const Site &site) {
    notes.text(site.file);
    notes.number(site.line);
    notes.number(site.column);
    notes.text(site.message);
  }
};

/// The inverse of `Writer`. It relies on the elements of a braced list being evaluated in order.
class Reader {
public:
  Reader(std::string_view codeBytes, std::string_view noteBytes) : code(codeBytes), notes(noteBytes) {}

  Program program() {
    Program result{text(code),
                   text(code),
                   text(code),
                   code.list([&] { return text(code); }),
                   code.list([&] { return port(); }),
                   code.list([&] { return port(); }),
                   code.list([&] { return function(); }),
                   code.list([&] { return kernel(); }),
                   code.number32(),
                   indices(),
                   code.number(),
                   text(code),
                   notes.list([&] { return Site{text(notes), notes.number32(), notes.number32(), text(notes)}; }),
                   notes.list([&] { return notes.number(); })};
    if (!result.payloadCosts.empty() && result.payloadCosts.size() != result.sites.size())
      refuseMalformed("its costs do not match its sites");
    code.expectEnd();
    notes.expectEnd();
    return result;
  }

private:
  static std::string text(Decoder &section) { return std::string(section.text()); }
  template <typename Enum> Enum upTo(Enum last) { return static_cast<Enum>(code.number(static_cast<uint8_t>(last))); }
  std::vector<uint32_t> indices() {
    return code.list([&] { return code.number32(); });
  }
  Words words() {
    return code.list([&] { return static_cast<uint64_t>(code.signedNumber()); });
  }
  IntType type() {
    uint32_t packed = code.number32();
    return {packed >> 1, (packed & 1) != 0};
  }
  Port port() { return {static_cast<int32_t>(code.number32() - 1), type(), code.number(), words(), words()}; }
  Buffer buffer() {
    return {type(), upTo(Storage::Field), code.list([&] { return code.number(); }), code.number(1) != 0, words()};
  }

  std::vector<Instruction> block(unsigned depth) {
    if (depth > maxNesting)
      refuseMalformed("its blocks nest too deeply");
    std::vector<Instruction> instructions;
    for (uint32_t count = code.number32(); count > 0; --count) {
      Instruction &instruction = instructions.emplace_back();
      readFields(instruction);
      if (instruction.opcode == Opcode::Loop || instruction.opcode == Opcode::If)
        instruction.body = block(depth + 1);
      if (instruction.opcode == Opcode::If)
        instruction.otherwise = block(depth + 1);
    }
    return instructions;
  }
  void readFields(Instruction &instruction) {
    instruction.opcode = upTo(Opcode::Primitive);
    instruction.results = indices();
    instruction.operands = indices();
    if (isArithmetic(instruction.opcode))
      return;
    instruction.buffers = indices();
    instruction.index = (instruction.opcode == Opcode::Check ? notes : code).number32();
    if (instruction.opcode == Opcode::Apply)
      instruction.costs = notes.list([&] { return SiteCost{notes.number32(), notes.number32()}; });
  }
  Function function() {
    return {code.list([&] { return Register{type(), upTo(Storage::Field), words()}; }),
            code.list([&] { return buffer(); }), indices(), indices(), block(0)};
  }
  Kernel kernel() {
    return {code.number32(), code.number32(),
            code.list([&] { return Gate{code.number32(), code.number32(), code.number32()}; }),
            code.list([&] { return GateRun{upTo(GateKind::And), code.number32()}; }), indices()};
  }

  Decoder code, notes;
};

} // namespace

std::string serialize(const Program &program) {
  Writer sections(program);
  Encoder payload;
  payload.text(sections.code.bytes);
  payload.text(sections.notes.bytes);
  return seal({programFile.name, sections.version}, sha256({sections.code.bytes}), payload.bytes);
}

Digest hashUnderVersion(Program program, std::string_view compilerVersion) {
  program.compilerVersion = compilerVersion;
  return sha256({Writer(program).code.bytes});
}

Program load(std::string_view bytes) { return loadWithHash(bytes).program; }

HashedProgram loadWithHash(std::string_view bytes) {
  Contents contents = unseal(programFile, bytes);
  Decoder payload(contents.payload);
  std::string_view code = payload.text(), notes = payload.text();
  payload.expectEnd();
  if (sha256({code}) != contents.program)
    refuseMalformed("its program hash is wrong");
  Program program = Reader(code, notes).program();
  verify(program);
  return {std::move(program), contents.program};
}

} // namespace quatrain::vm
