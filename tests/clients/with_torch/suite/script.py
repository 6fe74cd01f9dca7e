"""A program for a GPU, which knows nothing of hexwave."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def triple(out, x, COUNT: tl.constexpr):
    at = tl.arange(0, COUNT)
    tl.store(out + at, 3 * tl.load(x + at))


if __name__ == "__main__":
    x = torch.ones(int(sys.argv[-1]), device="cuda")
    out = torch.empty_like(x)
    triple[(1,)](out, x, len(x))
    print(triton.runtime.driver.active.get_current_target().arch, out.tolist())
