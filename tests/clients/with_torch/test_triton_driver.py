"""`kernel[grid](...)` on torch's CPU tensors, against torch."""

import contextvars
import importlib
import inspect
import math
import re

import hexwave
import pytest
import torch
import triton
import triton.language as tl
from hexwave.triton import activate
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.tools.tensor_descriptor import TensorDescriptor

IS_OLDEST = triton.__version__.startswith("3.6")


@pytest.fixture(autouse=True)
def default_target():
    activate("gfx1201")
    torch.manual_seed(0)


@triton.jit
def gather(out, x, stride, count, BLOCK: tl.constexpr = 64):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at * stride, at < count), at < count)


@pytest.fixture
def without_buffer_instructions(monkeypatch):
    """Their offsets are unsigned, and their descriptors would clip a negative one."""
    monkeypatch.setenv("AMDGCN_USE_BUFFER_OPS", "0")


@pytest.mark.parametrize("target", "gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1151 gfx1200 gfx1201 gfx1250".split())
def test_each_target_gets_its_own_code(target):
    activate(target)
    x, out = torch.randn(100, 3), torch.zeros(100)
    kernel = gather[(2,)](out, x[:, 1], 3, 100)
    assert torch.equal(out, x[:, 1])
    assert hexwave.load(kernel.asm["hsaco"]).target == target


def test_a_view_reaches_all_of_its_storage(without_buffer_instructions):
    x, out = torch.arange(100.0), torch.zeros(100)
    gather[(2,)](out, x[99:], -1, 100)
    assert torch.equal(out, x.flip(0))


def test_arguments_may_share_memory():
    x = torch.arange(64.0)
    gather[(1,)](x[1:], x[32:], 2, 16)
    assert x[:18].tolist() == [0, *range(32, 64, 2), 17]
    array = torch.arange(64.0).numpy()
    gather[(1,)](torch.from_numpy(array[:40]), torch.from_numpy(array[32:]), 2, 16)
    assert array[:17].tolist() == [*range(32, 64, 2), 16]


def test_empty_grids_and_tensors():
    out = torch.ones(4)
    gather[(0,)](out, torch.zeros(4), 1, 4)
    gather[(1,)](out, torch.zeros(0), 1, 0)
    assert out.tolist() == [1] * 4


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.bool])
def test_types_that_numpy_lacks(dtype):
    x, out = torch.randn(64).round(decimals=1).to(dtype), torch.zeros(64)
    gather[(1,)](out, x, 1, 64)
    assert torch.equal(out, x.float())


def test_a_reinterpreted_tensor():
    x, out = torch.randn(64), torch.zeros(64)
    gather[(1,)](out, triton.reinterpret(x.view(torch.int32), tl.float32), 1, 64)
    assert torch.equal(out, x)


@triton.jit
def scalars(out, flag, small: tl.int8, wide, half: tl.float16, brain: tl.bfloat16, single, double: tl.float64):
    tl.store(out, flag)
    tl.store(out + 1, small)
    tl.store(out + 2, wide)
    tl.store(out + 3, half)
    tl.store(out + 4, brain)
    tl.store(out + 5, single)
    tl.store(out + 6, double)


def test_numbers_are_converted_as_by_tritons_launcher():
    out = torch.zeros(7, dtype=torch.float64)
    scalars[(1,)](out, True, -3, 2**63, 1 + 7 / 4096, 1 + 7 / 512, 1e39, 0.1)
    assert out.tolist() == [1, -3, 2**63, 1 + 2 / 1024, 1 + 1 / 128, math.inf, 0.1]


@triton.jit
def combine(terms, nothing, out):
    at = tl.arange(0, 32)
    first, rest = terms
    tl.store(out + at, tl.load(first + at) * rest[0] + tl.load(rest[2] + at * rest[1]))


def test_tuples_and_the_constants_in_them():
    x, y, out = torch.arange(32), torch.arange(32) ** 2, torch.zeros(32, dtype=torch.int64)
    combine[(1,)]((x, (5, 1, y)), None, out)
    assert torch.equal(out, x * 5 + y)
    with pytest.raises(hexwave.BadAccess, match=re.escape("argument terms[1][2]")):
        combine[(1,)]((x, (5, 1, torch.arange(30))), None, out)


@triton.jit
def sum_of_rows(out, table, count):
    at, total = tl.arange(0, 32), tl.zeros((32,), tl.float32)
    for i in range(count):
        total += tl.load(tl.load(table + i).to(tl.pointer_type(tl.float32)) + at)
    tl.store(out + at, total)


def test_pointers_held_in_a_tensor():
    rows, out = [torch.full((40,), 2.0**i)[8:] for i in range(3)], torch.zeros(32)
    table = torch.tensor([row.data_ptr() for row in rows])
    sum_of_rows[(1,)](out, table, 3)
    assert out.tolist() == [7] * 32
    del rows[1]
    with pytest.raises(hexwave.BadAccess):
        sum_of_rows[(1,)](out, table, 3)


class Pointer:
    dtype = torch.float32

    def __init__(self, tensor):
        self.data_ptr = tensor.data_ptr


def test_anything_with_an_address_is_a_pointer():
    x, out = torch.randn(64), torch.zeros(64)
    gather[(1,)](out, Pointer(x), 1, 64)
    assert torch.equal(out, x)


@triton.jit
def copy_block(target, source, offsets):
    target.store(offsets, source.load(offsets) + source.shape[0])


@pytest.mark.parametrize("target", ["gfx942"] if IS_OLDEST else ["gfx942", "gfx1250"])  # where 3.6 fails to link
@pytest.mark.parametrize("rank", [1, 2, 3, 4, 5])
def test_tensor_descriptors(target, rank):
    """gfx1250 takes them packed. The block hangs over the end of each dimension, and the rows have gaps."""
    activate(target)
    shape, block, offsets = [3, 3, 3, 7, 24][-rank:], [2, 2, 2, 4, 16][-rank:], (2, 2, 2, 4, 16)[-rank:]
    x = torch.randint(99, [size + 8 for size in shape], dtype=torch.int32)[tuple(map(slice, shape))]
    whole = torch.zeros([size + 4 for size in shape], dtype=torch.int32)
    want, inside = whole.clone(), tuple(map(slice, offsets, shape))
    want[inside] = x[inside] + shape[0]
    out = whole[tuple(map(slice, shape))]
    copy_block[(1,)](TensorDescriptor.from_tensor(out, block), TensorDescriptor.from_tensor(x, block), offsets)
    assert torch.equal(whole, want)


@gluon.jit
def load_tile(out, source, LAYOUT: gl.constexpr):
    tile = gl.allocate_shared_memory(source.dtype, source.block_shape, source.layout)
    gl.amd.gfx1250.tdm.async_load(source, [0, 32], tile)
    gl.amd.gfx1250.tdm.async_wait(0)
    rows, columns = gl.arange(0, 16, gl.SliceLayout(1, LAYOUT)), gl.arange(0, 32, gl.SliceLayout(0, LAYOUT))
    gl.store(out + rows[:, None] * 32 + columns[None, :], tile.load(LAYOUT))


def test_gluon_with_a_padded_descriptor():
    activate("gfx1250")
    module = importlib.import_module("triton.experimental.gluon.amd." + ("gfx1250" if IS_OLDEST else "cdna5"))
    x, out = torch.randn(16, 64).half(), torch.zeros(16, 32).half()
    shared = gl.PaddedSharedLayout.with_identity_for([[32, 8]], [16, 32], [1, 0])
    source = module.TensorDescriptor.from_tensor(x, [16, 32], shared)
    load_tile[(1,)](out, source, gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0]))
    assert torch.equal(out, x[:, 32:])


def test_clusters():
    activate("gfx1250")
    x, out = torch.randn(1000), torch.zeros(1000)
    gather[(2,)](out, x, 1, 1000, 512, num_ctas=2)
    assert torch.equal(out, x)


THROUGH_SCRATCH = """
module attributes {"ttg.num-warps" = 1 : i32, "ttg.num-ctas" = 1 : i32, "ttg.threads-per-warp" = 32 : i32,
                   ttg.target = "hip:gfx1201"} {
  tt.func public @through_scratch(%%out: !tt.ptr<i32>) {
    %%id = tt.get_program_id x : i32
    %%scratch = ttg.global_scratch_alloc {%s alignment = 8 : i32, nbytes = 16 : i32} : !tt.ptr<i32>
    tt.store %%scratch, %%id : !tt.ptr<i32>
    %%kept = tt.load %%scratch {isVolatile = true} : !tt.ptr<i32>
    %%at = tt.addptr %%out, %%id : !tt.ptr<i32>, i32
    tt.store %%at, %%kept : !tt.ptr<i32>
    tt.return
  }
}
"""

if not IS_OLDEST:  # which has no global scratch

    @pytest.mark.parametrize("is_profilers", [False, True])
    def test_scratch_comes_from_the_programs_allocator(is_profilers, tmp_path):
        (tmp_path / "kernel.ttgir").write_text(THROUGH_SCRATCH % ("third_party_allocation," * is_profilers))
        kernel, out, given = triton.compile(str(tmp_path / "kernel.ttgir")), torch.zeros(3, dtype=torch.int32), []

        def allocate(size, alignment, stream):
            given.append(torch.zeros(size // 4, dtype=torch.int32))
            return given[-1]

        context = contextvars.copy_context()
        context.run(triton.set_allocator, allocate)
        context.run(kernel[(3, 1, 1)], out)
        assert out.tolist() == [0, 1, 2]
        assert [scratch[::4].tolist() for scratch in given] == ([] if is_profilers else [[0, 1, 2]])


def line_of(kernel, text):
    lines, first = inspect.getsourcelines(kernel.fn)
    return f"test_triton_driver.py:{first + next(i for i, line in enumerate(lines) if text in line)}"


def test_a_fault_names_the_line_and_the_argument():
    with pytest.raises(hexwave.BadAccess) as fault:
        gather[(1,)](torch.zeros(64), torch.zeros(60), 1, 64)
    assert line_of(gather, "tl.load") in fault.value.report and "argument x, 240 bytes" in fault.value.report
    out = torch.zeros(64)
    gather[(1,)](out, torch.ones(64), 1, 64)
    assert out.all()


def test_a_tensor_that_the_kernel_was_not_given_is_out_of_bounds(without_buffer_instructions):
    x, other = torch.zeros(64), torch.zeros(64)
    with pytest.raises(hexwave.BadAccess):
        gather[(1,)](torch.zeros(2), x, (other.data_ptr() - x.data_ptr()) // 4, 2)


@triton.jit
def positive(x):
    tl.device_print("seen", tl.load(x))
    tl.device_assert(tl.load(x) > 0, "not positive")


@pytest.mark.parametrize("target", ["gfx942", "gfx1201"])
def test_printing_and_assertions(target, capsys):
    activate(target)
    positive[(1,)](torch.tensor([12]), debug=True, num_warps=1)
    assert "seen: 12" in capsys.readouterr().out
    with pytest.raises(RuntimeError, match=line_of(positive, "device_assert")):
        positive[(1,)](torch.tensor([-1]), debug=True, num_warps=1)
    assert "not positive" in capsys.readouterr().err


@triton.jit
def racy(out):
    tl.store(out, tl.load(out) + 1)


def test_check():
    racy[(2,)](torch.zeros(1), num_warps=1)
    activate("gfx1201", check=True)
    racy[(1,)](torch.zeros(1), num_warps=1)
    with pytest.raises(hexwave.Finding, match=line_of(racy, "tl.store")):
        racy[(2,)](torch.zeros(1), num_warps=1)


@triton.jit
def wait_for(flag):
    while tl.atomic_add(flag, 2) % 2 == 0:
        pass


def test_timeout():
    activate("gfx1201", timeout=0.05)
    with pytest.raises(hexwave.Stopped):
        wait_for[(1,)](torch.zeros(1, dtype=torch.int32))


@triton.jit
def count_up(out, ROUNDS: tl.constexpr):
    tl.static_assert(ROUNDS > 0)
    for _ in range(ROUNDS):
        tl.atomic_max(out + 1, ROUNDS)
    tl.atomic_add(out, 1)


@pytest.mark.parametrize(("autotune", "rounds", "launches"), [("all", 2, 4), ("first", 40, 1)])
def test_autotuning(autotune, rounds, launches):
    activate("gfx1201", autotune=autotune)
    tuned = triton.autotune([triton.Config({"ROUNDS": n}) for n in (0, 40, 2, 90)], [], cache_results=True)(count_up)
    out = torch.zeros(2, dtype=torch.int32)
    tuned[(1,)](out)
    assert (tuned.best_config.kwargs["ROUNDS"], out[0].item()) == (rounds, launches)


@gluon.jit
def hoard(out, WORDS: gl.constexpr):
    shared = gl.allocate_shared_memory(gl.int32, [WORDS // 128, 128], gl.SwizzledSharedLayout(1, 1, 1, [0]))
    at = gl.arange(0, 128, gl.BlockedLayout([1], [64], [2], [0]))
    shared.index(WORDS // 128 - 1).store(at)
    gl.store(out + at, shared.index(WORDS // 128 - 1).load(at.type.layout))


def test_each_target_has_its_own_shared_memory():
    out = torch.zeros(128, dtype=torch.int32)
    activate("gfx942")
    with pytest.raises(triton.OutOfResources):
        hoard[(1,)](out, 32768, num_warps=2)
    activate("gfx950")
    hoard[(1,)](out, 32768, num_warps=2)
    assert out.tolist() == list(range(128))


def test_hooks_and_benchmarks(monkeypatch):
    seen = []
    monkeypatch.setattr(triton.knobs.runtime, "launch_enter_hook", lambda launch: seen.append(launch.get()["name"]))
    monkeypatch.setattr(triton.knobs.runtime, "launch_exit_hook", lambda launch: seen.append("done"))
    x = torch.zeros(1)
    racy[(1,)](x, num_warps=1)
    assert seen == ["racy", "done"]
    triton.testing.do_bench(lambda: racy[(1,)](x, num_warps=1), warmup=0, rep=0)
    assert x.item() == len(seen) / 2 > 1


def test_a_compiled_kernel_by_itself():
    x, out = torch.randn(64, 2), torch.zeros(64)
    kernel = gather.warmup(out, x, 2, 64, grid=(1,))
    kernel[(1, 1, 1)](out, x.data_ptr(), 2, 64, 64)
    assert torch.equal(out, x[:, 0])
    x.neg_()
    assert hexwave.run_triton(kernel, out, x[:, 0], 2, 64).instructions > 0
    assert torch.equal(out, x[:, 0])
    with pytest.raises(hexwave.BadInput, match="not an array of f64"):
        hexwave.run_triton(kernel, out, x.double(), 2, 64)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"target": "gfx9999"}, "gfx9999"),
        ({"target": "hexagonv68"}, "not a GPU"),
        ({"target": "gfx942", "autotune": "some"}, "'all' or 'first'"),
        ({"target": "gfx942", "threads": -1}, "negative"),
    ],
)
def test_bad_options_change_nothing(options, reason):
    with pytest.raises(hexwave.BadInput, match=reason):
        activate(**options)
    assert triton.runtime.driver.active.get_current_target().arch == "gfx1201"


def test_the_interpreter_is_not_taken_for_hexwave(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    with pytest.raises(hexwave.BadInput, match="TRITON_INTERPRET"):
        activate("gfx942")
