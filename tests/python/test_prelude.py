"""The generator that embeds a back end's headers."""

import subprocess

import pytest

from scripts.tables.prelude import Flattener

HEADERS = {
    "top.h": '#if WIDE\n#include "wide.h"\n#else\n#include "common.h"\n#endif\n'
    '#include "common.h"\n#include "wide.h"\n',
    "wide.h": '#pragma once\n#include "common.h"\nwide\n',
    "common.h": "#pragma once\ncommon\n",
    "foreign.h": "#include <gelf.h>\n",
}


def flatten(folder, header):
    for name, text in HEADERS.items():
        (folder / name).write_text(text)
    flattener = Flattener([folder])
    flattener.include(header, "the test")
    return "\n".join(flattener.lines)


@pytest.mark.parametrize("wide", [0, 1])
def test_each_header_comes_once_whichever_branch_is_taken(tmp_path, wide):
    command = ["cc", "-E", "-P", f"-DWIDE={wide}", "-xc", "-"]
    output = subprocess.run(command, input=flatten(tmp_path, "top.h"), capture_output=True, text=True, check=True)
    assert output.stdout.split() == ["common", "wide"]


def test_headers_that_users_may_lack_are_refused(tmp_path):
    with pytest.raises(SystemExit, match="foreign.h: error: .* gelf.h"):
        flatten(tmp_path, "foreign.h")
