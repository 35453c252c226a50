"""Spreads a program's items over modules, and those over packages that depend on each other."""

import graphlib
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from generator import MODULES
from quatrain.limits import DEFAULT_LIMITS
from quatrain.packages import MANIFEST, store
from quatrain.syntax import tree
from quatrain.syntax.parser import parse
from quatrain.syntax.source import Source

# A name that is neither a field nor part of a path.
_NAME = re.compile(r"(?<!::)(?<![^.]\.)\b[A-Za-z_]\w*")
_MOST_MODULES = 4


@dataclass(eq=False)
class _Package:
    root: Path
    subfolder: tuple[str, ...]
    """Where its modules are."""
    is_fetched: bool
    dependencies: dict = field(default_factory=dict)
    """What it calls each. All count from the same name, so one name stands for different packages."""
    modules: list[str] = field(default_factory=list)

    @property
    def folder(self):
        return self.root.joinpath(*self.subfolder)

    def manifest(self):
        def source(package):
            if package.is_fetched:
                return f'git = "{package.root.name}.git", rev = "{package.root.name}"'
            return f'path = "../{package.root.name}"'

        return "[dependencies]\n" + "".join(f"{name} = {{ {source(p)} }}\n" for p, name in self.dependencies.items())


def spread(text, folder, dice, defines=()):
    """Writes the packages in `folder`, and the fetched ones in the store. Gives the main file.

    That keeps the parties, the entries, the constants in `defines`, and whatever names one of those.
    """
    items = parse(Source("<source>", text), DEFAULT_LIMITS).items
    spelled = {item: text[item.span.start : item.span.end] for item in items}
    uses = {(item.alias or item.path[-1]).text: item for item in items if isinstance(item, tree.Use)}
    named = {item.name.text: item for item in items if isinstance(getattr(item, "name", None), tree.Identifier)}
    needs = {name: sorted(set(_NAME.findall(spelled[item])) & named.keys() - {name}) for name, item in named.items()}

    # Modules are numbered so that each uses only earlier ones, and the main file comes last.
    last, module_of = dice.randint(1, _MOST_MODULES), {}
    for name in graphlib.TopologicalSorter(needs).static_order():
        stays = name in defines or any(each.owner for each in getattr(named[name], "parameters", ())) or name == "main"
        module_of[name] = max([last if stays else dice.randrange(last), *map(module_of.get, needs[name])])
    packages = _packages(last + 1, folder, dice)

    for index, package in enumerate(packages):
        own = [item for name, item in named.items() if module_of[name] == index]
        others = [item for item in items if index == last and item not in (*named.values(), *uses.values())]
        body = "\n".join([*("pub " * (index < last) + spelled[item] for item in own), *map(spelled.get, others)])
        words = set(_NAME.findall(body))
        lines, prefixes = [spelled[use] for name, use in uses.items() if name in words], {}
        for used in sorted({module_of[name] for name in words & named.keys()} - {index}):
            line, prefix = dice.choice(_uses(package, packages[used], used))
            lines.append(line)
            prefixes |= {name: prefix for name in named if module_of[name] == used}
        body = _NAME.sub(lambda found, prefixes=prefixes: prefixes.get(found[0], "") + found[0], body)
        package.modules.append(f"m{index}")
        shutil.copytree(MODULES, package.folder, dirs_exist_ok=True)
        (package.folder / f"m{index}.quat").write_text("\n".join([*lines, body, ""]))
    for package in packages:
        (package.root / MANIFEST).write_text(package.manifest())
        (package.folder / "lib.quat").write_text("".join(f"pub use {name};\n" for name in package.modules))
    return packages[last].folder / f"m{last}.quat"


def _packages(count, folder, dice):
    """That of each module. The fetched ones come first, since such a package can name no folder outside itself."""
    packages, fetched = [], dice.randrange(count)
    for index in range(count):
        is_fetched = index < fetched
        if packages and packages[-1].is_fetched == is_fetched and index < count - 1 and dice.random() < 0.4:
            packages.append(packages[-1])
            continue
        root = store() / dice.randbytes(20).hex() if is_fetched else folder / f"package{index}"
        packages.append(_Package(root, dice.choice([(), ("src",)]), is_fetched))
    return packages


def _uses(user, package, module):
    """Each `use` that reaches the module, directly or by a `pub use`, with what then goes before its items' names."""
    if package is user:
        return [(f"use m{module};", f"m{module}::")]
    name = user.dependencies.setdefault(package, f"dependency{len(user.dependencies)}")
    path = "::".join([name, *package.subfolder])
    return [
        (f"use {path}::m{module};", f"m{module}::"),
        (f"use {path}::lib::m{module} as other{module};", f"other{module}::"),
        (f"use {path}::lib as lib{module};", f"lib{module}::m{module}::"),
    ]
