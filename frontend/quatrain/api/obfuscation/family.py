"""The interface of the back ends that hide inputs in a program for anyone to run."""

from __future__ import annotations

from quatrain.api.backends import NativeBackend


class Obfuscator(NativeBackend):
    """Each new set of hidden inputs needs new keys and encodings: seconds at the least, and many hours at 64 bits. So
    `test --backend all` leaves these out."""

    why_no_link = "needs no link: `obfuscate` writes a folder, and `evaluate` runs it"
