"""Garbled circuits with malicious security, by cut-and-choose."""

from __future__ import annotations

from collections.abc import Mapping

from quatrain.api.backends import Compiled, Guarantee, Ranks
from quatrain.api.protocols.family import TwoPartyProtocol
from quatrain.native import public_errors, runtime


class Kss(TwoPartyProtocol):
    name = "kss"
    emit_kinds = ("bristol",)
    options = ("statistical_security", "priority")
    ranks = Ranks.EVERY

    def predicted_seconds(self, counts: Mapping[str, int]) -> float:
        prices = runtime.Prices()
        one_copy = counts["and_gates"] * prices.kss_and + counts["xor_gates"] * prices.kss_xor
        return prices.kss_setup + max(counts["copies"] * one_copy, counts["bytes"] * prices.byte)

    def guarantee(self, program: Compiled) -> Guarantee:
        generator, evaluator = program.parties
        with public_errors():
            counts = program.built.native.cost().counts
        copies, bits = counts["copies"], program.interface.options.get("statistical_security")
        return Guarantee(
            privacy="Of the other's inputs, each party learns only what follows from its own outputs, even if it "
            "cheats. An honest party gets the right outputs for some legal input of the other, or none.",
            failure="Both parties learn whether a run failed. One that did gives no output, and hides the cause.",
            roles=(
                f"{generator} garbles {copies} copies.",
                f"{evaluator} checks most of them, and evaluates the rest.",
            ),
            assumptions=(
                f"Each way to cheat succeeds with a chance of about 2^-{bits}. A server stops at the first cheat "
                "that it catches, so that is the chance over all its runs.",
                f"A cheat may choose its own inputs, and may stop at any time: {evaluator} can learn its outputs, "
                f"and keep those of {generator} back.",
                "AES-128 acts as an ideal cipher, and SHA-256 as a random oracle.",
                "For oblivious transfer, elliptic-curve Diffie-Hellman is hard.",
            ),
            security_bits=120,
        )
