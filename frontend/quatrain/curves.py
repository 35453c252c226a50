"""The curves that proofs can use. Each gives `field` its prime."""

from __future__ import annotations

from quatrain.errors import UsageError
from quatrain.types import BN254_PRIME

DEFAULT_CURVE = "bn254"
PRIMES = {
    "bn254": BN254_PRIME,
    "bls12-381": 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001,
    "mnt4-753": int(
        "1c4c62d92c41110229022eee2cdadb7f997505b8fafed5eb7e8f96c97d87307fdb925e8a0ed8d99d124d9a15af79db26"
        "c5c28c859a99b3eebca9429212636b9dff97634993aa4d6c381bc3f0057974ea099170fa13a4fd90776e240000001",
        16,
    ),
}


def prime_of(curve: str) -> int:
    if curve not in PRIMES:
        raise UsageError(f"there is no curve `{curve}`; the curves are {', '.join(PRIMES)}")
    return PRIMES[curve]
