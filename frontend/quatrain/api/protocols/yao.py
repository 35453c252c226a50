"""Garbled circuits with semi-honest security."""

from __future__ import annotations

from collections.abc import Mapping

from quatrain.api.backends import Compiled, Guarantee
from quatrain.api.protocols.family import TwoPartyProtocol, scanning_seconds
from quatrain.native import runtime


class Yao(TwoPartyProtocol):
    name = "yao"
    emit_kinds = ("bristol",)

    def predicted_seconds(self, counts: Mapping[str, int]) -> float:
        prices = runtime.Prices()
        garbling = counts["and_gates"] * prices.yao_and + counts["xor_gates"] * prices.yao_xor
        # Garbling and sending overlap.
        return prices.yao_setup + scanning_seconds(counts) + max(garbling, counts["bytes"] * prices.byte)

    def guarantee(self, program: Compiled) -> Guarantee:
        garbler, evaluator = program.parties
        return Guarantee(
            privacy="Of the other's inputs, each party learns only what follows from its own outputs.",
            failure="Both parties learn whether a run failed. One that did gives no output, and hides the cause.",
            roles=(f"{garbler} garbles.", f"{evaluator} evaluates."),
            assumptions=(
                "Both parties follow the protocol. A cheat can change the outputs and learn the other's inputs.",
                "AES-128 acts as an ideal cipher, in the hash that garbles each gate.",
                "For oblivious transfer, elliptic-curve Diffie-Hellman is hard and SHA-256 is a random oracle.",
            ),
            security_bits=120,
        )
