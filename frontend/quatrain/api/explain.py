"""Who learns what from a program, and the pages of the diagnostics."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from quatrain.api import releases
from quatrain.api.backends import Guarantee
from quatrain.api.program import Program
from quatrain.errors import InputError
from quatrain.recursion import deep
from quatrain.signatures import input_shares, output_shares
from quatrain.types import Release, Slot

CODE = re.compile(r"[EW][0-9]{4}", re.IGNORECASE)
_UNAUDITED = "Quatrain has had no outside audit."
PAGES = Path(__file__).parent.parent / "codes"


def explain_code(code: str) -> str:
    """The page of a diagnostic's code, such as `E0002`, in Markdown."""
    page = PAGES / f"{code.upper()}.md"
    if not CODE.fullmatch(code) or not page.is_file():
        raise InputError(f"there is no diagnostic with the code `{code}`")
    return page.read_text(encoding="utf-8")


@dataclass(frozen=True, slots=True)
class PartyView:
    name: str
    gives: tuple[str, ...]
    learns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Explanation:
    """`str` gives it as text. Inputs and outputs are written `name: type`."""

    entry: str
    backend: str
    parties: tuple[PartyView, ...]
    public_inputs: tuple[str, ...]
    public_outputs: tuple[str, ...]
    defines: dict[str, str]
    can_fail: bool
    guarantee: Guarantee
    random_inputs: tuple[str, ...] = ()
    computed_inputs: tuple[str, ...] = ()
    releases: tuple[Release, ...] = ()
    """Its calls of `std::dp`."""

    def to_json(self) -> dict[str, object]:
        fields = asdict(self)
        guarantee = fields.pop("guarantee")
        del fields["releases"]
        return {**fields, **guarantee, **(releases.to_json(self.releases) if self.releases else {})}

    def __str__(self) -> str:
        guarantee = self.guarantee
        views = [
            line
            for party in self.parties
            for line in (
                f"{party.name} gives {', '.join(party.gives) or 'nothing'}",
                f"{party.name} learns {', '.join(party.learns) or 'no output'}",
            )
        ]
        public = [
            "the program and all its constants, included files too",
            *(f"-D {name}={text if len(text) <= 60 else text[:60] + '…'}" for name, text in self.defines.items()),
            *(f"the input {slot}" for slot in self.public_inputs),
            *(f"the output {slot}" for slot in self.public_outputs),
        ]
        sections = {
            "Privacy": [guarantee.privacy],
            "Parties": [
                *views,
                *(f"all draw {slot} together, afresh in each run" for slot in self.random_inputs),
                *(
                    f"the owner of {name} may give any value in place of its expression"
                    for name in self.computed_inputs
                ),
                *guarantee.roles,
            ],
            "Known to all": public,
            "Differential privacy": releases.lines(self.releases),
            "Failure": [guarantee.failure if self.can_fail else "No run fails, so there is no failure bit to learn."],
            "Assumptions": list(guarantee.assumptions),
            "Security": [f"{guarantee.security_bits} bits", _UNAUDITED] if guarantee.security_bits else [],
        }
        paragraphs = ("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)
        return "\n\n".join([f"`{self.entry}` on {self.backend}", *paragraphs])


def explain(program: Program) -> Explanation:
    """Who learns what, under which assumptions, and at how many bits of security."""
    signature, recipient = program.signature, program.target.sole_recipient(program)

    inputs, outputs = [slot for slot in input_shares(signature) if not slot.is_random], output_shares(signature)

    def of(slots: Iterable[Slot], *parties: str | None) -> tuple[str, ...]:
        with deep():
            return tuple(f"{slot.name}: {slot.type}" for slot in slots if slot.party in parties)

    def learns(party: str) -> tuple[str, ...]:
        return of(outputs, party, None) if recipient in (party, None) else ()

    return Explanation(
        signature.entry,
        program.backend,
        tuple(PartyView(p, of(inputs, p), learns(p)) for p in program.parties),
        of(inputs, None),
        () if recipient else of(outputs, None),
        dict(program.interface.defines),
        program.interface.can_fail,
        program.target.guarantee(program),
        tuple(f"{slot.name}: {slot.type}" for slot in signature.parameters if slot.is_random),
        tuple(slot.name for slot in signature.parameters if slot.is_computed),
        program.interface.releases,
    )
