"""torch's tensors in the plain Python API."""

import hexwave
import pytest
import torch

SOURCE = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }
kernel void halve(global half *x) { x[get_global_id(0)] /= 2; }
kernel void flip(global ushort *x) { x[get_global_id(0)] ^= 0x8000; }
kernel void copy(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void unpack(global int *to, int2 pair) { *to = pair.x - pair.y; }
"""


@pytest.fixture(scope="module")
def module():
    return hexwave.load_source(SOURCE, "cl", target="gfx1100")


def test_a_tensor_is_used_in_place(module):
    x = torch.arange(8.0, requires_grad=True)
    module.run("scale", x[2:6], torch.tensor(0.5), block=4)
    assert x.tolist() == [0, 1, 1, 1.5, 2, 2.5, 6, 7]


def test_a_slice_is_bounded_by_its_own_elements(module):
    with pytest.raises(hexwave.BadAccess, match="argument 1, 16 bytes"):
        module.run("scale", torch.ones(8)[2:6], 0.5, block=5)


def test_tensors_that_overlap_share_their_memory(module):
    x = torch.arange(6, dtype=torch.int32)
    module.run("copy", x[:5], x[1:], block=4)
    assert x.tolist() == [1, 2, 3, 4, 4, 5]


def test_bf16_is_not_f16(module):
    x = torch.ones(4, dtype=torch.bfloat16)
    with pytest.raises(hexwave.BadInput, match="not an array of bf16"):
        module.run("halve", x, block=4)
    module.run("flip", x, block=2)
    assert x.tolist() == [-1, -1, 1, 1]


def test_a_tensor_by_value(module):
    out = torch.zeros(1, dtype=torch.int32)
    module.run("unpack", out, hexwave.Value(torch.tensor([9, 2], dtype=torch.int32)), block=1)
    assert out.item() == 7


def without_storage():
    x = torch.ones(4)
    x.untyped_storage().resize_(0)
    return x


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: torch.ones(4, dtype=torch.float64), "not an array of f64"),
        (lambda: torch.ones(8)[::2], "not contiguous"),
        (lambda: torch.ones(4, device="meta"), "on the device 'meta'"),
        (lambda: torch.ones(4).to_sparse(), "to_dense"),
        (lambda: torch.ones(4, dtype=torch.complex64).conj(), "lazy conjugate"),
        (without_storage, "storage does not hold"),
    ],
)
def test_refusals(module, make, reason):
    with pytest.raises(hexwave.BadInput, match=reason):
        module.run("scale", make(), 2.0, block=4)
