"""LLVM widens 8- and 16-bit loads and atomics to the aligned dword, which may run past the end of an array."""

import hexwave
import numpy as np
import pytest

KERNELS = """
target triple = "amdgcn-amd-amdhsa"
@shared = addrspace(3) global [3 x i16] poison

define amdgpu_kernel void @add_bytes(ptr addrspace(1) %x, i32 %count) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = urem i32 %lane, %count
  %at = getelementptr i8, ptr addrspace(1) %x, i32 %index
  atomicrmw add ptr addrspace(1) %at, i8 1 syncscope("agent") monotonic
  ret void
}
define amdgpu_kernel void @swap_last(ptr %x, ptr addrspace(1) %out) {
  %last = getelementptr i16, ptr %x, i32 2
  %both = cmpxchg ptr %last, i16 3, i16 9 syncscope("agent") monotonic monotonic
  %swapped = extractvalue {i16, i1} %both, 1
  %word = zext i1 %swapped to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @add_in_lds(ptr addrspace(1) %out) {
  %last = getelementptr i16, ptr addrspace(3) @shared, i32 2
  store volatile i16 5, ptr addrspace(3) %last
  atomicrmw add ptr addrspace(3) %last, i16 1 monotonic
  %sum = load volatile i16, ptr addrspace(3) %last
  store i16 %sum, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @scalar(ptr addrspace(4) %x, ptr addrspace(1) %out, i32 %byte, i32 %mask) {
  %at = getelementptr i8, ptr addrspace(4) %x, i32 %byte
  %word = load i32, ptr addrspace(4) %at
  %kept = and i32 %word, %mask
  store i32 %kept, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @vector(ptr addrspace(1) %x, ptr addrspace(1) %out, i32 %byte, i32 %mask) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = add i32 %byte, %lane
  %at = getelementptr i8, ptr addrspace(1) %x, i32 %index
  %word = load i32, ptr addrspace(1) %at
  %kept = and i32 %word, %mask
  store i32 %kept, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @store(ptr addrspace(1) %x) {
  %at = getelementptr i32, ptr addrspace(1) %x, i32 1
  store i32 0, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @add_word(ptr addrspace(1) %x) {
  %at = getelementptr i32, ptr addrspace(1) %x, i32 1
  atomicrmw add ptr addrspace(1) %at, i32 1 syncscope("agent") monotonic
  ret void
}
define amdgpu_kernel void @load_two(ptr addrspace(1) %x) {
  load volatile i64, ptr addrspace(1) %x
  ret void
}
"""


@pytest.fixture(scope="module", params=[("gfx1100", "auto"), ("gfx1201", "scalar"), ("gfx1250", "auto")], ids="-".join)
def module(request):
    return hexwave.load_source(KERNELS, "ll", target=request.param[0], host=request.param[1], threads=2)


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_atomics_on_the_last_bytes_leave_what_follows_alone(module, count, check):
    memory = np.full(12, 0xA5, np.uint8)
    module.run("add_bytes", memory[:count], np.uint32(count), grid=9, block=2 * count, check=check)
    assert memory.tolist() == [0xA5 + 18] * count + [0xA5] * (12 - count)


@pytest.mark.parametrize("check", [False, True])
def test_so_do_a_flat_compare_and_swap_and_an_atomic_in_lds(module, check):
    memory, swapped, total = np.array([1, 2, 3, 4], np.int16), np.zeros(1, np.int32), np.zeros(1, np.int16)
    module.run("swap_last", memory[:3], swapped, block=1, check=check)
    module.run("add_in_lds", total, block=32, check=check)
    assert (memory.tolist(), swapped[0], total[0]) == ([1, 2, 9, 4], 1, 5 + 32)


@pytest.mark.parametrize("kernel", ["scalar", "vector"])
def test_bytes_past_the_end_are_zero_and_a_finding_only_in_an_output(module, kernel):
    x, out = np.arange(1, 9, dtype=np.uint8)[:6], np.zeros(1, np.uint32)
    x.flags.writeable = False
    module.run(kernel, x, out, np.uint32(4), np.uint32(0xFFFFFFFF), block=1)
    assert out[0] == 0x0605
    module.run(kernel, x, out, np.uint32(4), np.uint32(0xFF00), block=1, check=True)
    assert out[0] == 0x0600
    with pytest.raises(hexwave.Finding, match="past the end of a buffer"):
        module.run(kernel, x, out, np.uint32(4), np.uint32(0xFF0000), block=1, check=True)


def test_true_overruns_fault(module):
    x, out = np.zeros(6, np.uint8), np.zeros(1, np.uint32)
    overruns = [("store",), ("add_word",), ("load_two",)]
    overruns += [
        (kernel, out, np.uint32(byte), np.uint32(1)) for kernel, byte in [("vector", 3), ("vector", 8), ("scalar", 8)]
    ]
    for kernel, *arguments in overruns:
        with pytest.raises(hexwave.Error, match="out-of-bounds"):
            module.run(kernel, x, *arguments, block=1)
