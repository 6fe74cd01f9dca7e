"""One source, built with the bundled headers and with AMD's own, must give the same types, values and text."""

from pathlib import Path

import hexwave
import numpy as np
import pytest
from rocm import build

SOURCE = Path(__file__).with_name("headers.hip")
RESULT = np.dtype([("line", "u4"), ("type", "u4"), ("bits", "u8")])
BLOCK, GRID, ITEMS, MAX_RESULTS = (16, 4), (1, 1, 3), 192, 512


@pytest.fixture(scope="module", params=["gfx942", "gfx1100", "gfx1250"])
def builds(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    build(folder, SOURCE, "real", "--genco", f"--offload-arch={request.param}")
    return hexwave.load(SOURCE, target=request.param), hexwave.load(folder / "real")


def run(module, capsys, limit=40):
    random = np.random.default_rng(0)
    edges = np.float32([0, -0.0, 0.5, -2.5, 1e-40, -1e-40, 2**25, -100, np.inf, -np.inf, np.nan, 3e38])
    reals = (random.standard_normal((ITEMS, 2)) * 10).astype(np.float32)
    reals[: edges.size**2] = [(x, y) for x in edges for y in edges]
    integers = np.int32([random.integers(-(2**31), 2**31, ITEMS), random.integers(-40, limit, ITEMS)]).T.copy()
    results = np.zeros((ITEMS, MAX_RESULTS), RESULT)
    module.run("everything", results.view(np.uint8), reals, integers, np.zeros(ITEMS), grid=GRID, block=BLOCK)
    return results, capsys.readouterr()


def test_results_agree(builds, capsys):
    (ours, our_text), (real, real_text) = (run(module, capsys) for module in builds)
    assert builds[0].kernels.keys() == builds[1].kernels.keys()
    assert real["line"][:, 300].all() and not real["line"][:, -1].any()
    differing = [(ours[item, at], real[item, at], f"work-item {item}") for item, at in np.argwhere(ours != real)]
    assert not differing, f"lines {set(real['line'][ours != real].tolist())}"
    assert our_text == real_text and "one part of a message can be 0.500 abcdefg 1099511627776" in real_text.out


def test_a_failed_assertion_agrees(builds, capsys):
    messages = []
    for module in builds:
        with pytest.raises(hexwave.Trapped):
            run(module, capsys, limit=200)
        messages.append(capsys.readouterr().err.splitlines()[0])
    assert messages[0] == messages[1] and messages[0].endswith("Device-side assertion `j < 100' failed.")
