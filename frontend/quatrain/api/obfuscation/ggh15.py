"""An obfuscated branching program, for research."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from quatrain.api.backends import Compiled, EntrySyntax, Guarantee
from quatrain.api.layered import Layered
from quatrain.api.obfuscation.family import Obfuscator
from quatrain.diagnostics import Diagnostic
from quatrain.syntax.source import Span
from quatrain.types import Bool

CAUTION = "`ggh15` has a published attack (Chen, Vaikuntanathan and Wee, ePrint 2018/360); use it for research only"


class Ggh15(Layered, Obfuscator):
    name = "ggh15"
    options = (*Layered.options, "security", "insecure")
    caution = CAUTION

    def refusals(self, entry: EntrySyntax) -> Iterator[Diagnostic]:
        signature = entry.signature
        results = signature.results
        if len(results) != 1 or not isinstance(results[0].type, Bool) or results[0].party is not None:
            span = (
                entry.type_span(len(signature.parameters) + len(results) - 1) if results else Span(entry.source, 0, 0)
            )
            yield Diagnostic("E0901", "`ggh15` takes an entry whose one result is a `bool` `to all`", span)

    def predicted_seconds(self, counts: Mapping[str, int]) -> float:
        return counts["predicted_seconds"]

    def guarantee(self, program: Compiled) -> Guarantee:
        return Guarantee(
            privacy=f"None that can be relied on: {CAUTION}. Anyone with the public folder can run it on any input.",
            failure="Every check is proved, so no run fails.",
            assumptions=(
                f"The sizes are those of the paper at λ = {program.interface.options['security']}, which the attack "
                "does not respect.",
                "No obfuscator hides what queries reveal: sixteen of them find a 16-bit threshold.",
                "The keys stay secret, and serve one obfuscation.",
            ),
        )
