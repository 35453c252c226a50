"""Options that several commands share."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from quatrain import cluster
from quatrain.api.backends import BACKENDS, backend_named
from quatrain.api.devices import DEVICES, use_device
from quatrain.api.stats import Stats
from quatrain.api.version import VERSION
from quatrain.cli.console import Console
from quatrain.errors import UsageError
from quatrain.files import write_file
from quatrain.inputs import dump_json
from quatrain.overwrites import guarding

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]

# Whether a file can be read is found out by reading it: that is a refusal, and click would call it wrong usage.
PATH = click.Path(path_type=Path, readable=False, allow_dash=True)
OUTPUT = click.Path(path_type=Path, readable=False, allow_dash=True)
"""A path that is written. A command that has one takes `--force`, and its other paths count as read."""


class _NamedOutput(click.ParamType):  # type: ignore[type-arg]
    """`NAME=FILE`, whose file is written as an `OUTPUT` is."""

    name = "NAME=FILE"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, Path]:
        ((name, file),) = assignments((value,), "--output").items()
        return name, Path(file)


NAMED_OUTPUT = _NamedOutput()


def together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), function)


def gathered(name: str, into: Any, *options: Decorator) -> Decorator:
    """Adds `options`, and passes their values as one argument, `name`: a dataclass with a field for each.

    It is None if it has a `path` and none is given.
    """

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def call(*arguments: Any, **values: Any) -> Any:
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(into) if field.name in values}
            return command(*arguments, **values, **{name: into(**fields) if fields.get("path", True) else None})

        return together(*options)(call)

    return decorate


def _takes_one_value(option: click.Parameter) -> bool:
    return isinstance(option, click.Option) and not (option.multiple or option.is_flag)


def _repeated(option: click.Parameter, context: click.Context) -> click.UsageError:
    return click.UsageError(f"Option '{max(option.opts, key=len)}' is given twice, and takes one value.", context)


class Strict(click.Command):
    """Refuses a second value for an option that takes one. Click would keep the last and say nothing."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = [] if ctx.resilient_parsing else self.make_parser(ctx).parse_args(list(args))[2]
        for option, count in Counter(given).items():
            if count > 1 and _takes_one_value(option):
                raise _repeated(option, ctx)
        return super().parse_args(ctx, args)


class _Command(Strict):
    """Holds every command that writes to the rule of `quatrain.overwrites`."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._writes = any(each.type in (OUTPUT, NAMED_OUTPUT) for each in self.params)
        self._has_own_force = any(each.name == "force" for each in self.params)
        if self._writes and not self._has_own_force:
            self.params.append(click.Option(["--force"], is_flag=True, help="Let an output replace a key or a source."))

    def invoke(self, ctx: click.Context) -> Any:
        if not self._writes:
            return super().invoke(ctx)
        force = ctx.params["force"] if self._has_own_force else ctx.params.pop("force")
        named = [path for each in self.params if each.type is NAMED_OUTPUT for _, path in ctx.params[each.name or ""]]
        outputs = [*self._paths(ctx, OUTPUT), *named] if cluster.launched().is_leader else []
        with guarding(self._paths(ctx, PATH), outputs, force):
            return super().invoke(ctx)

    def _paths(self, context: click.Context, kind: click.Path) -> list[Path]:
        values = (context.params.get(each.name or "") for each in self.params if each.type is kind)
        paths = (path for value in values for path in (value if isinstance(value, tuple) else [value]))
        return [path for path in paths if path and str(path) != "-"]


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value and option.name:
        if _takes_one_value(option) and context.meta.get(option.name):
            raise _repeated(option, context)
        context.meta[option.name] = True
        setattr(context.ensure_object(Console), option.name, value)


def _global(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, expose_value=False, callback=_remember, **settings)


global_options = together(
    _global("--quiet", "-q", is_flag=True, help="Print only results and errors."),
    _global("--verbose", "-v", is_flag=True, help="Also print each step and its time."),
    _global("--threads", type=click.IntRange(min=1), metavar="N", help="The most threads for work that can be split."),
    _global("--device", type=click.Choice(DEVICES), help="Where the heavy work runs."),
    click.version_option(VERSION, prog_name="quatrain", message="%(prog)s %(version)s"),
)


def command(name: str | None = None, every_rank: bool = False) -> Callable[[Callable[..., int | None]], click.Command]:
    """A command that takes the global options, gets the `Console` first, and may return an exit status.

    Under `mpirun` rank 0 runs it alone, or with `every_rank` they all do, as one cluster.
    """

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @functools.wraps(function)
        def on_ranks(*arguments: Any, **values: Any) -> int | None:
            if not every_rank:
                return function(*arguments, **values) if cluster.launched().is_leader else None
            with cluster.joined():
                return function(*arguments, **values)

        return global_options(click.command(name, _Command)(click.pass_obj(on_ranks)))  # type: ignore[return-value]

    return decorate


class BackendName(click.types.StringParamType):
    name = "backend"

    def __init__(self, *others: str) -> None:
        self.others = others

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return value if value in self.others else backend_named(value).name

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return click.Choice([*BACKENDS, *self.others]).shell_complete(ctx, param, incomplete)


def assignments(texts: tuple[str, ...], option: str) -> dict[str, str]:
    """`NAME=VALUE` options by name. No message repeats a value, which may be a secret."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or not name.strip().isidentifier():
            raise UsageError(f"`{option}` takes NAME=VALUE")
        if name.strip() in found:
            raise UsageError(f"`{option}` gives `{name.strip()}` twice")
        found[name.strip()] = value
    return found


def byte_count(text: str, option: str) -> int:
    """K, M, G and T are powers of 1,024."""
    size = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([KMGT])I?)?B?", text.upper())
    if not size:
        raise UsageError(f"`{option}` takes a size such as 500M or 2G")
    return min(int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " ")), 1 << 62)


stats_option = click.option("--stats", "stats_file", type=OUTPUT, help="Write each stage's time and traffic here.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def report_stats(console: Console, stats: Stats, path: Path | None) -> None:
    for stage, seconds in stats.seconds.items():
        traffic = f", {stats.bytes[stage]:,} bytes" if stats.bytes.get(stage) else ""
        console.detail(f"{stage}: {seconds:.3f} s{traffic}")
    if path:
        write_output(console, path, dump_json(stats.to_json()))


def write_output(console: Console, path: Path | None, text: str) -> None:
    """To a file, or to standard output if there is none or it is `-`."""
    if path is None or str(path) == "-":
        console.result(text.removesuffix("\n"))
    elif console.is_leader:
        write_file(path, (text.removesuffix("\n") + "\n").encode())


def require_device(console: Console) -> None:
    use_device(console.device)


def file_option(name: str, help_text: str, required: bool = True, kind: click.Path = PATH) -> Decorator:
    return click.option(f"--{name}", f"{name.replace('-', '_')}_file", type=kind, required=required, help=help_text)


output_option = functools.partial(file_option, kind=OUTPUT)
