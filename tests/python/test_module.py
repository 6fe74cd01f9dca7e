"""The Python package."""

import io
import multiprocessing
import os
import signal
import subprocess
import threading

import hexwave
import numpy as np
import pytest

KERNELS = """
kernel void saxpy(global float *y, global const float *x, float a, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] = fma(a, x[i], y[i]);
}
kernel void spin(volatile global uint *flag) { flag[1] = 1; while (!flag[0]) {} }
typedef struct { int scale; long offset; } affine;
kernel void reverse(global long *out, affine f, local int *shared) {
    shared[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)] * f.scale + f.offset;
}
kernel void greet(int n) { printf("n is %d\\n", n); }
"""
FUNCTIONS = """
extern int table[];
long long weigh(const short *values, signed char count) {
    long long sum = count;
    for (int i = 0; i < -count; i++) sum += (long long)values[i] * table[i];
    return sum;
}
"""


@pytest.fixture(scope="module")
def gpu():
    return hexwave.load_source(KERNELS, "cl", target="gfx1201")


def saxpy(module, size=1000):
    x, y = np.arange(size, dtype=np.float32), np.ones(size, np.float32)
    stats = module.run("saxpy", y, x, 2, size, grid=-(-size // 256), block=256, count_opcodes=True)
    assert np.array_equal(y, 2 * x + 1)
    return stats


def test_arrays_are_changed_in_place_and_counted(gpu):
    stats = saxpy(gpu)
    assert stats.opcodes["s_endpgm"] == 32
    assert stats.instructions >= sum(stats.opcodes.values()) // 2 > 32
    assert [p.name for p in gpu.kernels["saxpy"].parameters] == ["y", "x", "a", "n"]


def test_paths_and_bytes_load(tmp_path):
    source = tmp_path / "two words.cl"
    source.write_text("kernel void one(global int *out) { *out = 1; }")
    flags = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"]
    subprocess.run(["clang-22", *flags, source, "-o", tmp_path / "one"], check=True)
    for module in hexwave.load(tmp_path / "one"), hexwave.load((tmp_path / "one").read_bytes()):
        out = np.zeros((), np.int32)
        module.run(None, out, block=1)
        assert (module.target, out) == ("gfx1100", 1)


def test_structs_and_local_pointers(gpu):
    out = np.zeros(64, np.int64)
    affine = np.array((3, -7), np.dtype([("scale", "i4"), ("offset", "i8")], align=True))
    gpu.run("reverse", out, hexwave.Value(affine), hexwave.Local(256), block=64)
    assert np.array_equal(out, np.arange(64)[::-1] * 3 - 7)


def test_hexagon_function_with_a_global_and_a_narrow_argument():
    module = hexwave.load_source(FUNCTIONS, "c")
    table = np.array([1 << 30, 5], np.int32)
    stats = module.run("weigh", np.array([100, -2], np.int16), np.int8(-2), globals={"table": table})
    assert stats.return_value == (100 << 30) - 10 - 2
    assert module.run("weigh", np.int16([1]), -1, globals={"table": table}).return_value == (1 << 30) - 1
    with pytest.raises(hexwave.BadInput, match="argument 2 needs a type"):
        hexwave.load_source(FUNCTIONS, "c", flags=["-g0"]).run("weigh", table, -2)


def test_a_misaligned_load_faults_unless_it_is_allowed():
    module = hexwave.load_source("int second(char *bytes) { return *(int *)(bytes + 1); }", "c")
    data = np.arange(8, dtype=np.uint8)
    with pytest.raises(hexwave.Misaligned):
        module.run("second", data)
    assert module.run("second", data, allow_misaligned=True).return_value & 0xFFFFFFFF == 0x04030201


def test_the_hvx_length_follows_the_compiler_flags():
    source = """#include <hexagon_types.h>
                void copy(HVX_Vector *to, const HVX_Vector *from) { *to = *from; }"""
    flags = ["-mhvx-length=64B"]
    # A 128-byte store would fault in these buffers.
    copied, original = np.zeros(64, np.uint8), np.arange(64, dtype=np.uint8)
    hexwave.load_source(source, "c", flags=flags).run("copy", copied, original)
    assert (copied == original).all()
    with pytest.raises(hexwave.BadInput, match="given as 128, but the compiler's flags say 64"):
        hexwave.load_source(source, "c", flags=flags, hvx_length=128)


def test_printf_reaches_sys_stdout(gpu, capsys):
    gpu.run("greet", -5, block=1)
    assert capsys.readouterr().out == "n is -5\n"


def test_a_fault_carries_its_report_and_leaves_the_module_usable(gpu):
    y = np.zeros(100, np.float32)
    with pytest.raises(hexwave.BadAccess, match=r"(?s)saxpy.*lane 4.*argument 1") as caught:
        gpu.run("saxpy", y, np.zeros(128, np.float32), 1.0, 101, block=128)
    assert caught.value.status == 139
    y.flags.writeable = False
    with pytest.raises(hexwave.BadAccess, match="read-only"):
        gpu.run("saxpy", y, y, 1.0, 100, block=128)
    saxpy(gpu)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({1: np.zeros((4, 8), np.float32).T}, "argument 2 is not C-contiguous"),
        ({1: np.zeros(32, ">f4")}, "little-endian"),
        ({1: [1.0, 2.0]}, "argument 2 is a list"),
        ({3: 1.5}, "not a value of type uint"),
        ({3: -1}, "not a value of type uint"),
        ({3: np.float32(1.5)}, "not a value of type uint"),
    ],
)
def test_arguments_that_would_be_misread_are_refused(gpu, change, complaint):
    arguments = dict(enumerate([np.zeros(32, np.float32), np.zeros(32, np.float32), 1.0, 32])) | change
    with pytest.raises(hexwave.BadInput, match=complaint):
        gpu.run("saxpy", *arguments.values(), block=32)


@pytest.mark.parametrize("options", [{"grid": 0}, {"grid": 2**32 + 1}, {"block": (1, 1, 1, 1)}, {"lds": -1}])
def test_bad_sizes_are_refused(gpu, options):
    with pytest.raises(hexwave.BadInput, match=next(iter(options))):
        gpu.run("greet", 0, **{"block": 1} | options)


def test_a_misspelt_option_is_refused(gpu):
    with pytest.raises(TypeError, match="gird"):
        gpu.run("greet", 0, block=1, gird=4)


def test_limits_stop_a_run(gpu):
    for limit in {"max_instructions": 1000}, {"timeout": 0.01}:
        with pytest.raises(hexwave.Stopped):
            gpu.run("spin", np.zeros(2, np.uint32), block=1, **limit)


def spin_until(module, action):
    """Runs a kernel that waits for flag[0], and calls `action` from another thread once it has started."""
    flag = np.zeros(2, np.uint32)
    ended = threading.Event()

    def watch():
        while not flag[1]:
            if ended.wait(0.001):
                return
        action(flag)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        module.run("spin", flag, block=1, timeout=60)
    finally:
        ended.set()
        watcher.join()
    return flag


def test_other_threads_run_during_a_launch(gpu):
    assert spin_until(gpu, lambda flag: flag.fill(1)).all()


def test_ctrl_c_stops_a_launch(gpu):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        spin_until(gpu, lambda _: os.kill(os.getpid(), signal.SIGINT))
    signal.signal(signal.SIGINT, previous)
    saxpy(gpu)


def test_any_handler_that_raises_stops_a_launch_and_others_do_not(gpu):
    def expire(*_):
        raise TimeoutError

    flags = []
    previous = signal.signal(signal.SIGUSR1, expire)
    with pytest.raises(TimeoutError):
        spin_until(gpu, lambda _: os.kill(os.getpid(), signal.SIGUSR1))
    signal.signal(signal.SIGUSR1, lambda *_: flags[0].fill(1))
    assert spin_until(gpu, lambda flag: (flags.append(flag), os.kill(os.getpid(), signal.SIGUSR1))).all()
    signal.signal(signal.SIGUSR1, lambda *_: saxpy(gpu))
    with pytest.raises(hexwave.BadInput, match="signal handler"):
        spin_until(gpu, lambda _: os.kill(os.getpid(), signal.SIGUSR1))
    signal.signal(signal.SIGUSR1, previous)


def test_text_that_cannot_be_printed_fails_the_launch(gpu, monkeypatch):
    closed = io.StringIO()
    closed.close()
    monkeypatch.setattr("sys.stdout", closed)
    with pytest.raises(ValueError, match="closed file"):
        gpu.run("greet", 1, block=1)


def test_a_child_that_is_forked_during_a_launch_is_told(gpu):
    def launch_in_child():
        with pytest.raises(hexwave.BadInput, match="forked"):
            saxpy(gpu)

    def fork_then_release(flag):
        child.start()
        child.join(60)
        flag.fill(1)

    child = multiprocessing.get_context("fork").Process(target=launch_in_child, daemon=True)
    spin_until(gpu, fork_then_release)
    assert child.exitcode == 0


def test_a_forked_child_can_launch():
    module = hexwave.load_source(KERNELS, "cl", threads=2)
    saxpy(module, 1 << 18)
    child = multiprocessing.get_context("fork").Process(target=saxpy, args=(module, 1 << 18), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
