import pytest
from quatrain.syntax.cache import cached


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "quatrain"


def test_an_entry_is_reused_until_its_key_changes(folder):
    assert cached("entry", "key", lambda: b"first") == b"first"
    assert cached("entry", "key", lambda: b"second") == b"first"
    assert cached("entry", "other", lambda: b"third") == b"third"


def test_a_damaged_entry_is_made_again(folder):
    cached("entry", "key", lambda: b"first")
    (folder / "entry").write_bytes((folder / "entry").read_bytes()[:-1])
    assert cached("entry", "key", lambda: b"second") == b"second"


def test_a_folder_that_others_can_write_is_not_read(folder):
    cached("entry", "key", lambda: b"first")
    folder.chmod(0o777)
    assert cached("entry", "key", lambda: b"second") == b"second"


def test_no_folder_is_no_error(folder):
    folder.write_text("a file in the way")
    assert cached("entry", "key", lambda: b"first") == b"first"
