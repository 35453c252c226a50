"""Quatrain: one language for secure computation.

>>> program = quatrain.compile_file("millionaires.quat", backend="yao")
>>> program.run({"a": 3, "b": 5})
{'result': False}
"""

from quatrain.api.checked import Checked, check_file, check_source, compile, compile_file
from quatrain.api.doctor import Report, doctor
from quatrain.api.explain import Explanation, explain, explain_code
from quatrain.api.keys import Certificates, psk
from quatrain.api.link import Link, Server
from quatrain.api.program import LineCost, Program, Rehearsal, load
from quatrain.api.project import Settings, new_project, settings_for
from quatrain.api.stats import Stats
from quatrain.api.testing import TestResult, TestRun, files_with_tests
from quatrain.api.version import VERSION
from quatrain.diagnostics import Diagnostic
from quatrain.errors import CompileError, Error, InputError, RunFailed, SurroundingsError, UsageError
from quatrain.render import render

__version__ = VERSION

__all__ = [
    "Certificates",
    "Checked",
    "CompileError",
    "Diagnostic",
    "Error",
    "Explanation",
    "InputError",
    "LineCost",
    "Link",
    "Program",
    "Rehearsal",
    "Report",
    "RunFailed",
    "Server",
    "Settings",
    "Stats",
    "SurroundingsError",
    "TestResult",
    "TestRun",
    "UsageError",
    "check_file",
    "check_source",
    "compile",
    "compile_file",
    "doctor",
    "explain",
    "explain_code",
    "files_with_tests",
    "load",
    "new_project",
    "psk",
    "render",
    "settings_for",
]
