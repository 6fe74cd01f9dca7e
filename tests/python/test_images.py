"""The command and Python read the same image out of an array's shape."""

from pathlib import Path

import hexwave
import numpy as np
import pytest
from test_command import call

pytestmark = pytest.mark.usefixtures("scratch")

# The width, height and depth that the descriptor gives, and the channel order that OpenCL would read after it.
SOURCE = """
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %image) {
  %descriptor = load <8 x i32>, ptr addrspace(4) %image
  %bits = call <4 x float> @llvm.amdgcn.image.getresinfo.3d(i32 15, i32 0, <8 x i32> %descriptor, i32 0, i32 0)
  %sizes = bitcast <4 x float> %bits to <4 x i32>
  %word = getelementptr i32, ptr addrspace(4) %image, i32 9
  %order = load i32, ptr addrspace(4) %word
  %all = insertelement <4 x i32> %sizes, i32 %order, i32 3
  store <4 x i32> %all, ptr addrspace(1) %out
  ret void
}
"""
R, RG, RGBA = 1, 3, 8
OPTIONS = "--target", "gfx1201", "--block", 1


def run_both(array, status=0):
    Path("k.ll").write_text(SOURCE)
    np.save("image.npy", array)
    printed = call("k.ll", "k", "out:out.npy:u32:4", "image:image.npy", options=OPTIONS, status=status)
    return printed, lambda out: hexwave.load("k.ll", target="gfx1201").run("k", out, hexwave.Image(array), block=1)


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [((4,), [4, 0, 0, R]), ((7, 2), [7, 0, 0, RG]), ((7, 5), [5, 7, 0, R]), ((2, 3, 6, 4), [6, 3, 2, RGBA])],
)
def test_the_last_axis_holds_the_channels_if_it_can(shape, wanted):
    out = np.zeros(4, np.uint32)
    run_both(np.zeros(shape, np.float32))[1](out)
    assert out.tolist() == np.load("out.npy").tolist() == wanted


@pytest.mark.parametrize("array", [np.zeros((2, 2, 2, 5), np.float32), np.zeros((0, 5), np.int32), np.zeros(4, bool)])
def test_other_arrays_are_refused(array):
    printed, launch = run_both(array, status=2)
    assert "array of numbers shaped" in printed
    with pytest.raises(hexwave.BadInput, match="argument 2 is not an array of numbers shaped"):
        launch(np.zeros(4, np.uint32))
