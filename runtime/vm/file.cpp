#include "runtime/vm/file.h"

#include "model/vm/fields.h"
#include "runtime/core/container.h"
#include "runtime/vm/blocks.h"
#include "runtime/vm/verifier.h"

#include <algorithm>

namespace quatrain::vm {
namespace {

/// Version 2 adds an `Apply` to buffers, and primitives with their kinds of storage. A program with none of these is
/// written as version 1, which earlier runtimes read.
constexpr FileKind programFile{"program", 2};

uint32_t versionOf(const Program &program) {
  bool isSecond = false;
  auto isOfPrimitives = [](const auto &declared) { return declared.storage > Storage::Wired; };
  for (const Function &function : program.functions) {
    isSecond |= std::ranges::any_of(function.registers, isOfPrimitives) ||
                std::ranges::any_of(function.buffers, isOfPrimitives);
    forEachInstruction(function.body, [&](const Instruction &each) {
      isSecond |= each.opcode == Opcode::Primitive || (each.opcode == Opcode::Apply && !each.buffers.empty());
    });
  }
  return isSecond ? 2 : 1;
}

/// The hash covers `code`. The `notes` only describe it.
struct Sections {
  explicit Sections(const Program &program) {
    fields::Writer ofNotes{notes}, ofCode{code, &ofNotes};
    listFields(ofCode, program);
  }
  Encoder code, notes;
};

Program read(Decoder code, Decoder notes) {
  Program program;
  fields::Reader ofNotes{notes}, ofCode{code, &ofNotes};
  listFields(ofCode, program);
  if (!program.payloadCosts.empty() && program.payloadCosts.size() != program.sites.size())
    refuseMalformed("its costs do not match its sites");
  code.expectEnd();
  notes.expectEnd();
  return program;
}

} // namespace

std::string serialize(const Program &program) {
  Sections sections(program);
  Encoder payload;
  payload.text(sections.code.bytes);
  payload.text(sections.notes.bytes);
  return seal({programFile.name, versionOf(program)}, sha256({sections.code.bytes}), payload.bytes);
}

Digest hashUnderVersion(Program program, std::string_view compilerVersion) {
  program.compilerVersion = compilerVersion;
  return sha256({Sections(program).code.bytes});
}

Program load(std::string_view bytes) { return loadWithHash(bytes).program; }

HashedProgram loadWithHash(std::string_view bytes) {
  Contents contents = unseal(programFile, bytes);
  Decoder payload(contents.payload);
  std::string_view code = payload.text(), notes = payload.text();
  payload.expectEnd();
  if (sha256({code}) != contents.program)
    refuseMalformed("its program hash is wrong");
  Program program = read(Decoder(code), Decoder(notes));
  verify(program);
  return {std::move(program), contents.program};
}

} // namespace quatrain::vm
