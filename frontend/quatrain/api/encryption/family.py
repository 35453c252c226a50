"""The interface of the back ends whose client sends one query, and alone decrypts the answer."""

from __future__ import annotations

from quatrain.api.backends import Compiled, Guarantee, backends_of
from quatrain.api.protocols.family import TwoPartyProtocol
from quatrain.errors import InputError
from quatrain.native import runtime


class Encryption(TwoPartyProtocol):
    """Files can take the place of its link."""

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
