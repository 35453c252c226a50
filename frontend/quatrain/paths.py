"""How a caller names a file."""

import os
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
File: TypeAlias = PathLike | bytes
"""A file's path, or its content."""
