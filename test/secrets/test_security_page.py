"""docs/reference/security.md and `explain` make the same claims for each back end."""

import re
from pathlib import Path

import pytest
import quatrain
from owners import with_owners_for
from quatrain.api.backends import BACKENDS
from quatrain.curves import PRIMES

PAGE = (Path(__file__).parents[2] / "docs/reference/security.md").read_text()
SOURCE = (Path(__file__).parents[1] / "formats/files/lock.quat").read_text()
ASSUMPTIONS = ("aes-128", "diffie-hellman", "random oracle", "learning with errors", "generic group")
UNPROTECTED = {"interp": "hide nothing", "plain": "hide nothing", "ggh15": "published attack"}


def section_of(backend):
    (found,) = (part for part in PAGE.split("\n## ") if f"`{backend}`" in part.splitlines()[0])
    return found.lower()


def row_of(backend, title):
    return re.search(rf"^\| {title} \| (.*) \|$", section_of(backend), re.MULTILINE)[1]


def explained(backend, **settings):
    return quatrain.explain(quatrain.compile(with_owners_for(backend, SOURCE), backend, **settings))


@pytest.mark.parametrize("backend", [name for name in BACKENDS if name not in UNPROTECTED])
def test_the_bits_the_assumptions_and_the_warnings_agree(backend):
    explanation = explained(backend)
    text, (_, _, undefended) = str(explanation).lower(), section_of(backend).partition("does not defend against")
    is_least, bits = re.search(r"(at least )?(\d+) bits", row_of(backend, "security")).groups()
    assert explanation.guarantee.security_bits - int(bits) in (range(3) if is_least else [0])
    assert [each for each in ASSUMPTIONS if each in row_of(backend, "assumes")] == [
        each for each in ASSUMPTIONS if each in text
    ]
    assert ("semi-honest" in row_of(backend, "protects against")) == ("follow the protocol" in text)
    assert undefended and ("**timing" in undefended) == ("timing is not hidden" in text)
    assert "no outside audit" in text and "no outside audit" in PAGE


@pytest.mark.parametrize("curve", PRIMES)
def test_each_curve_has_its_bits(curve):
    bits = explained("groth16", curve=curve).guarantee.security_bits
    assert re.search(rf"about {bits} (bits )?on {curve}", row_of("groth16", "security"))


@pytest.mark.parametrize("backend", UNPROTECTED)
def test_what_protects_nothing_claims_nothing(backend):
    guarantee = explained(backend).guarantee
    assert guarantee.security_bits is None and guarantee.privacy.startswith("None")
    assert UNPROTECTED[backend] in section_of(backend)
