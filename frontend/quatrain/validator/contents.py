"""What a `.qc` holds. The runtime's headers, named below, give each record's meaning."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from quatrain.api.built import Built
from quatrain.native import public_errors, runtime


def _copied(copy: Callable[..., Any], built: Built) -> Any:
    with public_errors():
        return copy(built.native, sys.modules[__name__])


bytecode_of: Callable[[Built], Bytecode] = partial(_copied, runtime.copy_bytecode)
system_of: Callable[[Built], System] = partial(_copied, runtime.copy_system)
open_system_of: Callable[[Built], System] = partial(_copied, runtime.copy_open_system)
outsourced_of: Callable[[Built], Outsourced] = partial(_copied, runtime.copy_outsourced)
mixed_of: Callable[[Built], Mixed] = partial(_copied, runtime.copy_mixed)
layered_of: Callable[[Built], LayeredProgram] = partial(_copied, runtime.copy_layered)


# model/vm/program.h

Opcode = IntEnum(
    "Opcode",
    "ADD SUB MUL DIV MOD SHL SHR AND OR XOR LESS EQUAL MIN MAX SELECT POPCOUNT INVERT MOVE LOAD STORE LOOP IF CALL "
    "INPUT OUTPUT CHECK FEED RECEIVE APPLY VERDICT RELEASE TAKE_SHARE PRIMITIVE",
    start=0,
)


class IntType(NamedTuple):
    bits: int
    signed: bool


class Port(NamedTuple):
    party: int
    type: IntType
    size: int
    least: list[int]
    """One number, or none."""


class Register(NamedTuple):
    type: IntType
    constant: list[int]
    """One number, or none."""


class Buffer(NamedTuple):
    type: IntType
    is_wired: bool
    dimensions: list[int]
    is_parameter: bool
    contents: list[int]


class Instruction(NamedTuple):
    opcode: int
    results: list[int]
    operands: list[int]
    buffers: list[int]
    argument: int
    body: list[Instruction]
    otherwise: list[Instruction]


class Function(NamedTuple):
    registers: list[Register]
    buffers: list[Buffer]
    parameters: list[int]
    results: list[int]
    body: list[Instruction]


class Kernel(NamedTuple):
    slots: int
    gates: list[tuple[bool, int, int, int]]
    """Whether it is an XOR and not an AND, and the slots of its operands and its result."""
    outputs: list[int]


class Bytecode(NamedTuple):
    inputs: list[Port]
    outputs: list[Port]
    functions: list[Function]
    kernels: list[Kernel]
    main: int
    locals: list[int]


# model/constraints/system.h and model/payloads/ginger.h

HintKind = IntEnum("HintKind", "INPUT PRODUCT CONVOLVE INVERSE BITS LOOKUP DIVIDE INPUT_LIMB", start=0)
Combination: TypeAlias = list[tuple[int, int]]
"""Wires or variables, with their coefficients."""


class Hint(NamedTuple):
    kind: int
    numbers: list[int]
    operands: list[Combination]


class System(NamedTuple):
    prime: int
    public_outputs: int
    public_inputs: int
    rows: list[list[Combination]]
    recipe: list[Hint]
    variables: list[int]
    has_limbs: list[bool]
    blocks: list[tuple[list[int], list[int]]]


# model/he/recipe.h and schedule.h, model/payloads/bfv.h and model/payloads/gazelle.h

RecipeKind = IntEnum(
    "RecipeKind", "CLIENT_HELD SERVER_HELD GIVEN CONSTANT ADD SCALE MULTIPLY CLIENT_PART INTERPOLATE", start=0
)
StepKind = IntEnum("StepKind", "INPUT COMBINE MULTIPLY SWITCH_KEY EXTEND DIVIDE", start=0)


class RecipeStep(NamedTuple):
    kind: int
    a: int
    b: int
    size: int


class Run(NamedTuple):
    slot: int
    size: int
    offset: int
    step: int


class Packing(NamedTuple):
    pattern: int
    base: int


class Operand(NamedTuple):
    step: int
    packing: int | None
    scalar: int | None


class Step(NamedTuple):
    kind: int
    operands: list[Operand]
    argument: int | None


class Answer(NamedTuple):
    step: int
    results: Packing


class Layer(NamedTuple):
    stage: int
    inputs: list[Packing]
    steps: list[Step]
    answers: list[Answer]


class Schedule(NamedTuple):
    degree: int
    moduli: list[int]
    recipe: list[RecipeStep]
    constants: list[list[int]]
    tables: list[list[int]]
    patterns: list[list[Run]]
    packings: list[Packing]
    layers: list[Layer]


class Outsourced(NamedTuple):
    client: int
    schedule: Schedule
    first_result: int
    has_verdict: bool
    ranges: list[tuple[int, int]]


class Round(NamedTuple):
    stage: int
    taken: list[tuple[int, int]]
    """Each value, with its bits."""


class Homomorphic(NamedTuple):
    schedule: Schedule
    holders: Bytecode
    released: list[int]
    rounds: list[Round]


class Mixed(NamedTuple):
    client: int
    homomorphic: Homomorphic | None


# model/branching/rules.h and layered_program.h

RuleOp = IntEnum(
    "RuleOp",
    "CONSTANT HIDDEN BIT LOOKUP POPCOUNT ADD MUL DIV MOD SHL SHR AND OR XOR MIN MAX LESS EQUAL ADD_MOD SELECT",
    start=0,
)


class Rule(NamedTuple):
    op: int
    operands: list[int]
    x: int
    y: int


class Remembered(NamedTuple):
    rule: int
    least: int
    stride: int
    size: int


class Cut(NamedTuple):
    first_rule: int
    end_rule: int
    state: list[Remembered]


class LayeredProgram(NamedTuple):
    constants: list[int]
    tables: list[list[int]]
    rules: list[Rule]
    cuts: list[Cut]
    results: list[tuple[int, int]]
    """Each is a rule, and how many of its bits the outputs take."""
