"""`[dependencies]`, `pub use` and `fetch`, on repositories in a temporary folder."""

import os
import re
import subprocess

import pytest
import quatrain
from quatrain.api import fetching
from quatrain.limits import DEFAULT_LIMITS
from quatrain.lsp.modules import Modules
from quatrain.lsp.renaming import require_renamable
from quatrain.packages import store

MAIN = "use geo::area; fn main(a: u4 from all) -> int to all { area::square(a) }"
AREA = "pub fn square(x: int) -> int { assert x > 0; x * x }"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.chdir(tmp_path)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def commit(folder, files):
    def git(*arguments):
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        return subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True, text=True)

    write(folder, files)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "A commit"]):
        git(*arguments)
    return git("rev-parse", "HEAD").stdout.strip()


def manifest(**dependencies):
    return "[dependencies]\n" + "".join(f"{name} = {{ {fields} }}\n" for name, fields in dependencies.items())


def project(folder, geo, main=MAIN):
    return write(folder, {"quatrain.toml": manifest(geo=geo), "src/main.quat": main}) / "src/main.quat"


def errors(path):
    return [each.message for each in quatrain.check_file(path).diagnostics]


def test_a_package_has_its_own_dependencies_and_passes_modules_on(tmp_path, command):
    write(tmp_path / "base", {"point.quat": "pub struct Point { x: u4 }"})
    write(
        tmp_path / "geo",
        {
            "quatrain.toml": manifest(base='path = "../base"'),
            "lib.quat": "pub use base::point; pub use inner::area as sizes; use inner::area;",
            "inner/area.quat": "use base::point; pub fn square(p: point::Point) -> int { p.x * p.x }",
        },
    )
    source = "use geo::lib::point; use geo::lib::sizes;\n"
    source += "fn main(a: u4 from all) -> int to all { sizes::square(point::Point(x: a)) }"
    main = project(tmp_path / "app", 'path = "../geo"', source)
    assert command("run", main, "--set", "a=7").json == {"result": "49"}
    used = Modules({}, DEFAULT_LIMITS).load(str(main)).uses
    assert [each.path for each in used.values()] == [f"{tmp_path}/base/point.quat", f"{tmp_path}/geo/inner/area.quat"]
    main.write_text("use geo::lib; const A = lib::sizes::square(lib::point::Point(x: 2)); const B = lib::area::square;")
    assert errors(main) == ["the module `lib` has no `area`"]
    main.write_text("use geo::lib::area;\nuse base::point;")
    private, foreign = errors(main)
    assert private == "there is no module `geo::lib::area`"
    assert foreign.startswith("cannot read")


def test_a_path_through_modules_that_are_passed_on_names_anything(tmp_path, command):
    shapes = "pub const N = 2; pub struct Point { x: u4 } pub struct Pair<T> { a: T, b: T } pub enum Side { l, r }"
    modules = {"shapes.quat": shapes, "lib.quat": "pub use shapes;", "top.quat": "pub use lib; use shapes;"}
    main = tmp_path / "main.quat"
    source = """use top;
        fn main(p: [top::lib::shapes::Point; top::lib::shapes::N] from all, s: top::lib::shapes::Side from all)
            -> uint<(top::lib::shapes::N * 2) + top::lib::shapes::N> to all {
            let pair: top::lib::shapes::Pair<u4> = top::lib::shapes::Pair(a: p[0].x, b: p[1].x);
            match s { top::lib::shapes::Side::l => pair.a, top::lib::shapes::Side::r => 4 * pair.b }
        }"""
    write(tmp_path, modules | {"main.quat": source})
    assert command("run", main, "--set", 'p=[{"x": 3}, {"x": 15}]', "--set", 's="r"').json == {"result": 60}
    for wrong, message in {
        "top::shapes::Point": "the module `top` has no module `shapes`",
        "top::lib::other::Point": "the module `lib` has no module `other`",
        "top::lib::shapes::Line": "the module `shapes` has no `Line`",
        "lib::shapes::Point": "no module `lib` is used here",
    }.items():
        main.write_text(f"use top; use shapes; type T = {wrong};")
        assert errors(main) == [message]


def test_fetch_takes_the_pinned_commit_and_what_that_needs(tmp_path, command):
    base = commit(tmp_path / "base", {"two.quat": "pub const TWO = 2;"})
    area = "use base::two; pub fn square(x: int) -> int { x ** two::TWO }"
    needs = manifest(base=f'git = "{tmp_path}/base", rev = "{base}"')
    pinned = commit(tmp_path / "geo", {"area.quat": area, "quatrain.toml": needs})
    commit(tmp_path / "geo", {"area.quat": "pub fn square(x: int) -> int { 0 }"})
    main = project(tmp_path / "app", f'git = "../geo", rev = "{pinned}"')
    refused = command("run", main, "--set", "a=3")
    assert (refused.status, store().exists()) == (1, False)
    assert "quatrain fetch" in refused.err
    assert command("fetch", "app/src").err == f"fetched geo at {pinned}\nfetched base at {base}\n"
    assert command("run", main, "--set", "a=3").json == {"result": "9"}
    (tmp_path / "geo").rename(tmp_path / "gone")
    assert quatrain.fetch("app") == []
    module = Modules({}, DEFAULT_LIMITS).load(str(main)).uses["area"]
    with pytest.raises(quatrain.InputError, match="fetched package"):
        require_renamable(module.symbols[module.items["square"]])


def test_where_a_package_lies_changes_no_byte(tmp_path):
    rev = commit(tmp_path / "geo", {"area.quat": AREA})
    mains = [project(tmp_path / "a", f'git = "../geo", rev = "{rev}"'), project(tmp_path / "b", 'path = "../geo"')]
    quatrain.fetch("a")
    assert len({quatrain.compile_file(main, "yao").to_bytes() for main in mains}) == 1


def test_only_plain_files_arrive_and_no_filter_runs(tmp_path, monkeypatch):
    (tmp_path / "geo").mkdir()
    (tmp_path / "geo/link.quat").symlink_to(tmp_path / "app/quatrain.toml")
    rev = commit(tmp_path / "geo", {"area.quat": AREA, ".gitattributes": "* filter=mark", "empty": ""})
    write(tmp_path, {"config": f'[filter "mark"]\nsmudge = touch {tmp_path}/ran\n'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    project(tmp_path / "app", f'git = "../geo", rev = "{rev}"')
    (geo,) = quatrain.fetch("app")
    files = {each.name: each.read_text() for each in geo.folder.iterdir()}
    assert files == {"area.quat": AREA, ".gitattributes": "* filter=mark", "empty": ""}
    assert not (tmp_path / "ran").exists()


def test_a_fetched_package_reaches_nothing_outside_itself(tmp_path, monkeypatch):
    rev = commit(tmp_path / "geo", {"area.quat": "use up::x;", "quatrain.toml": manifest(up=f'path = "{tmp_path}"')})
    main = project(tmp_path / "app", f'git = "../geo", rev = "{rev}"')
    with pytest.raises(quatrain.InputError, match="leaves the fetched package"):
        quatrain.fetch("app")
    assert "leaves the fetched package" in "".join(errors(main))

    base = commit(tmp_path / "base", {"two.quat": ""})
    rev = commit(tmp_path / "geo", {"quatrain.toml": manifest(base=f'git = "{tmp_path}/base", rev = "{base}"')})
    project(tmp_path / "app", f'git = "../geo", rev = "{rev}"')
    monkeypatch.setattr(fetching, "_REMOTE", re.compile(r"\.\./geo"))
    with pytest.raises(quatrain.SurroundingsError, match="transport 'file' not allowed"):
        quatrain.fetch("app")


@pytest.mark.parametrize(
    ("geo", "status", "message"),
    [
        ('git = "../geo", rev = "main"', 1, "whole hash"),
        ('git = "../geo"', 1, "must be `{ path"),
        ("path = 3", 1, "must be `{ path"),
        ('path = "../none"', 1, "has no folder"),
        (f'git = "../geo", rev = "{"1" * 40}"', 1, "has no commit"),
        (f'git = "../none", rev = "{"1" * 40}"', 4, "cannot fetch `geo`"),
        (f'git = "ext::true", rev = "{"1" * 40}"', 4, "not allowed"),
    ],
)
def test_a_wrong_dependency_is_refused_and_leaves_nothing(tmp_path, command, geo, status, message):
    commit(tmp_path / "geo", {"area.quat": AREA})
    main = project(tmp_path / "app", geo)
    outcome = command("fetch", "app")
    assert (outcome.status, list(store().glob("*"))) == (status, [])
    assert message in outcome.err
    assert command("check", main).status == 1
