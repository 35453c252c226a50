"""A branching program that a server runs over a client's encrypted bits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from quatrain.api.backends import Compiled, EntrySyntax, Guarantee
from quatrain.api.encryption.family import Encryption
from quatrain.api.layered import Layered
from quatrain.api.options import OPTIONS
from quatrain.diagnostics import Diagnostic, Fix
from quatrain.native import runtime
from quatrain.types import Number, leaves

_MOST_RESULT_BITS = 16


class Cmux(Layered, Encryption):
    name = "cmux"
    options = (*Layered.options, "statistical_security")

    def refusals(self, entry: EntrySyntax) -> Iterator[Diagnostic]:
        yield from super().refusals(entry)
        signature, bits = entry.signature, 0
        for index, slot in enumerate(signature.results, len(signature.parameters)):
            for leaf in leaves(slot.type):
                span = leaf.scalar.hi - leaf.scalar.lo if isinstance(leaf.scalar, Number) else 1
                bits += leaf.count * span.bit_length()
            if bits > _MOST_RESULT_BITS:
                message = f"`cmux` gives at most {_MOST_RESULT_BITS} bits of results, and `{slot.name}` makes {bits}"
                yield Diagnostic("E0901", message, entry.type_span(index), fix=Fix("use a narrower type, or `bfv`"))
                return

    def predicted_seconds(self, counts: Mapping[str, int]) -> float:
        prices = runtime.Prices()
        walk = counts["most_products"] * prices.external_product + counts.get("selections", 0) * prices.selection
        return walk + counts["bytes"] * (prices.query_byte + prices.byte)

    def guarantee(self, program: Compiled) -> Guarantee:
        bits = program.interface.options.get("statistical_security", OPTIONS["statistical_security"].default)
        return self.guarantee_under(
            program,
            "Every check is proved, so no run fails.",
            "Ring learning with errors is hard, also for ciphertexts that encrypt multiples of their own secret.",
            "Where the server has secret inputs, each answer is sanitized, which hides how it was computed to "
            f"within 2^-{bits}, and the server's work follows from the program alone.",
            "A cheating client can extract the server's inputs. A cheating server can alter the results, and can "
            "recover the key if it sees what the client decrypts.",
        )
