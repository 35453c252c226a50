"""Packed homomorphic encryption, between a client and a server."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from quatrain.api.backends import Compiled, Guarantee
from quatrain.api.encryption.family import Encryption
from quatrain.api.protocols.family import TwoPartyProtocol, scanning_seconds
from quatrain.native import public_errors


class Scheduled(TwoPartyProtocol):
    """A back end whose program holds a schedule of homomorphic operations."""

    options = ("optimize", "method", "statistical_security")
    emit_kinds = ("schedule",)

    def emit(self, program: Compiled, kind: str) -> str:
        with public_errors():
            return program.built.native.describe()

    def reported_cost(self, program: Compiled, counts: dict[str, int]) -> dict[str, Any]:
        native = program.built.native
        sites = native.sites
        layers = [
            {
                "protocol": layer.protocol,
                "size": layer.size,
                "seconds": round(layer.seconds, 6),
                "bytes": layer.bytes,
                **({"file": sites[layer.site].file, "line": sites[layer.site].line} if layer.site < len(sites) else {}),
            }
            for layer in native.cost().layers
        ]
        return {**counts, "layers": layers}

    def predicted_seconds(self, counts: Mapping[str, Any]) -> float:
        return scanning_seconds(counts) + float(sum(layer["seconds"] for layer in counts["layers"]))

    @staticmethod
    def lattice_assumptions(program: Compiled) -> tuple[str, ...]:
        bits = program.interface.options["statistical_security"]
        return (
            "Ring learning with errors is hard, also for keys that encrypt functions of their own secret.",
            f"Each answer is masked, re-randomised and flooded, which hides how it was computed to within 2^-{bits}.",
            "A cheating client can extract the server's inputs. A cheating server can alter the results, and can "
            "recover the key if it sees what the client decrypts.",
        )


class Bfv(Scheduled, Encryption):
    name = "bfv"
    main_count = "rotations"

    def guarantee(self, program: Compiled) -> Guarantee:
        failure = "The client alone learns whether a run failed. One that did gives no output, and hides the cause."
        return self.guarantee_under(program, failure, *self.lattice_assumptions(program))
