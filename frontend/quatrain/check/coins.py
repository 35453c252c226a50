"""The rules for `dp::Coins` in an entry, and the list of what it releases. A test may do with coins as it likes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from quatrain import types
from quatrain.check import sensitivity
from quatrain.check.modules import Module
from quatrain.check.program import Entry, Program
from quatrain.check.ranges.ledger import holds_coins, is_coins, is_release, releases_of
from quatrain.diagnostics import Diagnostic, Fix
from quatrain.syntax import tree as syntax
from quatrain.typed import tree, walk
from quatrain.typed.exact import split

_FROM_RANDOM = Fix("give the entry a parameter `coins: dp::Coins from random`")


def check_coins(program: Program, main: Module) -> None:
    """For a valid program. Adds its diagnostics, and gives each entry its releases."""
    found: list[Diagnostic] = []
    for name, entry in program.entries.items():
        # The entry that works out a computed input has no item, and no coins.
        item, reached = main.items.get(name), _reached(entry.function)
        errors = list(_misuses(reached))
        if not isinstance(item, syntax.Function) or (errors := [*_of_signature(item, entry), *errors]):
            found += errors
        elif isinstance(releases := releases_of(entry.function, reached, program.limits, program.prime), Diagnostic):
            found.append(releases)
        elif releases:
            entry.releases = _listed(main, item, entry, releases)
    program.diagnostics += {each.span: each for each in reversed(found)}.values()


def _reached(entry: tree.Function) -> list[tree.Function]:
    functions, seen = [entry], {entry}
    for function in functions:
        for node in walk.descendants(function.body):
            if isinstance(node, tree.Call) and node.function.library != "dp" and node.function not in seen:
                seen.add(node.function)
                functions.append(node.function)
    return functions


def _of_signature(item: syntax.Function, entry: Entry) -> Iterator[Diagnostic]:
    for written, slot in zip(item.parameters, entry.signature.parameters, strict=True):
        if holds_coins(slot.type) and not slot.is_random:
            message = "`dp::Coins` come only `from random`, since whoever knows them can take the noise away"
            yield Diagnostic("E0502", message, written.span)
    if holds_coins(entry.function.result):
        span = item.results[0].span.through(item.results[-1].span)
        yield Diagnostic("E0502", "`dp::Coins` cannot be a result, since they would show the noise", span)


def _misuses(functions: list[tree.Function]) -> Iterator[Diagnostic]:
    for node in [node for function in functions for node in walk.descendants(function.body)]:
        match node:
            case tree.Call() if node.function.library == "dp" and not is_release(node):
                yield Diagnostic("E0502", "only a test may call `dp::coins`", node.span, fix=_FROM_RANDOM)
            case tree.Record() if is_coins(node.shape):
                yield Diagnostic("E0502", "`dp::Coins` cannot be made", node.span, fix=_FROM_RANDOM)
            case tree.Constant() if holds_coins(node.shape):
                message = "`dp::Coins` cannot be a constant, nor stand in a place that may be empty"
                yield Diagnostic("E0502", message, node.span, fix=_FROM_RANDOM)
            case tree.Part() if is_coins(node.base.shape):
                yield Diagnostic("E0502", "`dp::Coins` cannot be looked into or compared", node.span)
            case tree.Apply(operation="==" | "!=") if holds_coins(node.operands[0].shape):
                yield Diagnostic("E0502", "`dp::Coins` cannot be compared", node.span)


def _epsilon(function: tree.Function) -> Fraction:
    for node in walk.descendants(function.body):
        match node:
            case tree.Let(pattern=tree.Variable(name="epsilon"), value=tree.Constant(value=value)):
                return Fraction(*split(value))
    raise AssertionError(function.name)


def _listed(main: Module, item: syntax.Function, entry: Entry, calls: Counter[tree.Call]) -> tuple[types.Release, ...]:
    private = {slot.name: slot.type for slot in entry.signature.parameters if slot.party and not slot.is_random}
    bounds = sensitivity.bounds_of(main, item, private)
    return tuple(
        [
            types.Release(
                call.function.name,
                _epsilon(call.function),
                times,
                tuple(sorted(bounds.get(call.span, dict.fromkeys(private)).items())),
            )
            for call, times in calls.items()
        ]
    )
