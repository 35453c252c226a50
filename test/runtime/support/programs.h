// Programs written by hand, so that the runtime is tested without the compiler.
#pragma once

#include "runtime/session/protocol.h"

#include <random>

namespace quatrain::test {

using vm::Instruction;
using vm::IntType;
using vm::Opcode;
using vm::Storage;
using vm::Words;

constexpr IntType u1{1, false}, u8{8, false}, i8{8, true}, u32{32, false}, u64{64, false}, i64{64, true};

uint32_t addRegister(vm::Function &function, IntType type, Storage storage = Storage::Clear);
uint32_t addConstant(vm::Function &function, int64_t value);
uint32_t addBuffer(vm::Function &function, IntType type, std::vector<uint64_t> dims, Storage storage = Storage::Clear);
uint32_t addTable(vm::Function &function, IntType type, std::vector<uint64_t> dims, Words contents);
Instruction loop(uint32_t counter, std::vector<uint32_t> operands, std::vector<Instruction> body);
Instruction branch(uint32_t condition, std::vector<Instruction> body, std::vector<Instruction> otherwise = {});

/// A port that takes every value of its type.
vm::Port inputPort(int32_t party, IntType type, uint64_t count);

/// A `plain` program of these functions, of which the last is the main one.
vm::Program plainProgram(std::vector<vm::Function> functions, std::vector<vm::Port> outputs = {});

/// Appends a gate with a slot of its own, in a run of its own.
uint32_t addGate(vm::Kernel &kernel, vm::GateKind kind, uint32_t left, uint32_t right);

/// Adds two numbers of `bits` wires, modulo 2^bits, with `bits - 1` AND gates.
vm::Kernel adderKernel(uint32_t bits);

/// Gates of every kind, with AND runs of many lengths, over `wires` wired and then `known` known inputs.
vm::Kernel randomKernel(std::mt19937_64 &random, uint32_t wires, uint32_t known, uint32_t runs, uint32_t outputs);

/// A kernel's meaning, on plain bits.
std::vector<bool> evaluateInTheClear(const vm::Kernel &kernel, const std::vector<bool> &inputs);

/// Under `yao`, from `count` 32-bit numbers of each party (ports 0 and 1) and one public (port 2): their total to all,
/// the sums of the pairs to party 0, and the running totals to party 1. It fails if the total is odd.
vm::Program sumsProgram(uint64_t count);

/// Inputs for `sumsProgram`, with which it fails or not.
vm::PortValues sumsInputs(uint64_t count, uint64_t seed, bool fails = false);
vm::PortValues sumsOutputs(const vm::PortValues &inputs);

/// Leaves out the values that `party` does not see.
vm::PortValues seenBy(int32_t party, const std::vector<vm::Port> &ports, vm::PortValues values);

/// Goes through the file, and so through the verifier.
std::shared_ptr<const Executable> build(const vm::Program &program);
vm::PortValues runOnce(const vm::Program &program, const vm::PortValues &inputs = {});

} // namespace quatrain::test
