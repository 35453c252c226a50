// An obfuscated branching program. The construction has a published attack, and is here for research.
#pragma once

#include "runtime/session/protocol.h"

#include <filesystem>

namespace quatrain::ggh15 {

const Protocol &protocol();

/// A program's stages, on the values of its ports. Each throws `Refused` for a program of another back end.
void initialize(const Executable &executable, const std::filesystem::path &keys, bool force, unsigned threads);
/// Takes the hidden inputs alone.
void obfuscate(const Executable &executable, const std::filesystem::path &keys, const vm::PortValues &inputs,
               const std::filesystem::path &locked, unsigned threads);
/// Takes the inputs from all alone.
vm::PortValues evaluate(const Executable &executable, const std::filesystem::path &locked, const vm::PortValues &inputs,
                        unsigned threads);

/// The bytes of disk and of memory that each stage needs, by its name.
std::map<std::string, std::vector<uint64_t>> needs(const Executable &executable, unsigned threads);

} // namespace quatrain::ggh15
