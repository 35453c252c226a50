"""The interface of the back ends whose client sends one query, and alone decrypts the answer."""

from __future__ import annotations

from collections.abc import Iterator

from quatrain.api.backends import Compiled, EntrySyntax, Guarantee, backends_of
from quatrain.api.protocols.family import TwoPartyProtocol
from quatrain.diagnostics import Diagnostic, Fix
from quatrain.errors import InputError
from quatrain.native import runtime
from quatrain.types import Field, leaves


class Encryption(TwoPartyProtocol):
    """Files can take the place of its link."""

    def refusals(self, entry: EntrySyntax) -> Iterator[Diagnostic]:
        yield from super().refusals(entry)
        for index, slot in enumerate((*entry.signature.parameters, *entry.signature.results)):
            if any(isinstance(leaf.scalar, Field) for leaf in leaves(slot.type)):
                message = f"`{self.name}` has no `field`, and `{slot.name}` holds one"
                yield Diagnostic("E0901", message, entry.type_span(index), fix=Fix("use an integer type, or `gazelle`"))

    def sole_recipient(self, program: Compiled) -> str:
        return client_and_server(program)[0]

    def guarantee_under(self, program: Compiled, failure: str, *assumptions: str) -> Guarantee:
        client, server = client_and_server(program)
        return Guarantee(
            privacy="The server learns nothing. The client learns only what follows from the outputs.",
            failure=failure,
            roles=(
                f"{client} is the client: it holds the key, and alone gets the outputs to all.",
                f"{server} is the server.",
            ),
            assumptions=("Both parties follow the protocol.", *assumptions),
            security_bits=128,
        )


def client_and_server(program: Compiled) -> tuple[str, str]:
    """The party that holds the key, and the other. Raises `InputError` for a program of another family."""
    if not isinstance(program.target, Encryption):
        takers = " or ".join(f"`{name}`" for name in backends_of(Encryption))
        raise InputError(f"the program is built for `{program.backend}`, and keys and ciphertexts need {takers}")
    client = runtime.client_of(program.built.native)
    return program.parties[client], program.parties[1 - client]
