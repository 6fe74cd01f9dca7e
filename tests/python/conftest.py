import subprocess

import pytest

FUNCTIONS = """
void copy(char *to, const char *from, int size) { while (size--) *to++ = *from++; }
void keep(void) {}
void store(unsigned long long *to, unsigned long long value) { *to = value; }
void store32(unsigned *to, unsigned value) { *to = value; }
void spin(void) { for (;;) __asm volatile(""); }
"""


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("HEXWAVE_CACHE_DIR", raising=False)
        yield


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    """A Hexagon object without DWARF, whose functions take any arguments."""
    source = tmp_path_factory.mktemp("code") / "functions.c"
    source.write_text(FUNCTIONS)
    subprocess.run(["clang-22", "--target=hexagon", "-O1", "-c", source, "-o", source.with_suffix(".o")], check=True)
    return source.with_suffix(".o")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
