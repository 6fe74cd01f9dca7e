"""What happens before a Hexagon function is called: constructors, an executable's start-up, and the HVX length."""

import os
import subprocess

import hexwave
import numpy as np
import pytest


def build(folder, source, *flags, link=None):
    (folder / "code.c").write_text(source)
    clang = ["clang-22", "--target=hexagon", "-ffreestanding", "-O2", "-G0", *flags]
    subprocess.run([*clang, "-c", "code.c"], cwd=folder, check=True)
    if link is None:
        return folder / "code.o"
    subprocess.run(["ld.lld-22", *link, "code.o", "-o", "program"], cwd=folder, check=True)
    return folder / "program"


def words(module, name, count, **options):
    out = np.zeros(count, np.int32)
    module.run(name, out, **options)
    return out.tolist()


EXIT = 'static void leave(int status) { __asm volatile("r0 = %0; r6 = #93; trap0(#1)" : : "r"(status) : "r0"); }\n'
CONSTRUCTORS = (
    EXIT
    + """
volatile int order;
#define STEP(n, ...) __attribute__((__VA_ARGS__)) static void step##n(void) { order = 10 * order + n; }
STEP(4, constructor) STEP(5, constructor) STEP(3, constructor(2000)) STEP(2, constructor(101)) STEP(1, used)
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = step1;
void get(int *out) { *out = order; }
void _start(void) { leave(order + 7); }
"""
)
PIE = ["-pie", "--no-dynamic-linker"]


@pytest.mark.parametrize("style", ["-fuse-init-array", "-fno-use-init-array"])
@pytest.mark.parametrize("link", [None, [], PIE])
def test_constructors_run_once_and_in_order(tmp_path, style, link):
    module = hexwave.load(build(tmp_path, CONSTRUCTORS, "-fPIE", style, link=link))
    assert words(module, "get", 1) == words(module, "get", 1) == [12345]


def command(*words):
    return subprocess.run([os.environ["HEXWAVE"], "run", *words], capture_output=True, text=True, timeout=60)


def test_a_global_is_filled_after_the_constructors(tmp_path):
    module = hexwave.load(build(tmp_path, CONSTRUCTORS))
    assert words(module, "get", 1, globals={"order": np.int32([9])}) == [9]


def test_a_program_runs_its_own_constructors(tmp_path):
    assert command(build(tmp_path, CONSTRUCTORS, "-fno-pic", link=[])).returncode == 7


def test_a_constructor_that_fails_stops_every_call(tmp_path):
    source = "__attribute__((constructor)) void bad(void) { *(volatile int *)8 = 1; } void get(int *out) {}"
    module = hexwave.load(build(tmp_path, source))
    with pytest.raises(hexwave.BadAccess, match="constructor"):
        words(module, "get", 1)
    with pytest.raises(hexwave.BadInput, match="load it again"):
        words(module, "get", 1)


DATA = """
static int table[40] = {[1] = 4, [39] = 6};
int *volatile pointers[40] = {table + 1, [2] = table, [39] = table + 39};
extern int absent __attribute__((weak));
__thread char odd = 3;
__thread int aligned __attribute__((aligned(256))) = 8, zero;
void get(int *out) {
    out[0] = *pointers[0], out[1] = *pointers[39], out[2] = !pointers[1] && !&absent;
    int *volatile address = &aligned;
    out[3] = odd++, out[4] = *address + (int)address % 256, out[5] = zero;
}
void _start(void) {}
"""


@pytest.mark.parametrize("link", [[], PIE, [*PIE, "-z", "pack-relative-relocs"]])
def test_an_executable_has_its_relocations_and_thread_local_data(tmp_path, link):
    module = hexwave.load(build(tmp_path, DATA, "-fPIE", link=link))
    assert words(module, "get", 6) == [4, 6, 1, 3, 8, 0]
    assert words(module, "get", 6, check=True) == [4, 6, 1, 4, 8, 0]


def test_an_object_with_packed_relocations_is_refused(tmp_path):
    source = "int datum, *pointer = &datum; void get(int **out) { *out = &datum; }"
    with pytest.raises(hexwave.BadInput, match=r"packed relocations in \.crel\.text"):
        hexwave.load(build(tmp_path, source, "-Wa,--crel,--allow-experimental-crel"))


def test_unknown_dynamic_relocations_are_refused(tmp_path):
    module = hexwave.load(build(tmp_path, DATA, "-fPIE", link=[*PIE, "--pack-dyn-relocs=android"]))
    with pytest.raises(hexwave.BadInput, match="-no-pie"):
        words(module, "get", 6)


# It starts as musl does: it keeps a pointer into the first stack, maps memory, and sets the thread pointer.
LIBRARY = (
    EXIT
    + """
static int call(int number, int a, int b, int c, int d) {
    register int r0 __asm("r0") = a, r1 __asm("r1") = b, r2 __asm("r2") = c, r3 __asm("r3") = d;
    register int r6 __asm("r6") = number;
    __asm volatile("trap0(#1)" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r6) : "memory");
    return r0;
}
static volatile int *first_stack, runs;
__attribute__((constructor)) static void count(void) { runs++; }
__attribute__((noinline)) int main(void) { return runs += 40; }
void __libc_start_main(int *stack) {
    int *self = (int *)call(222, 0, 4096, 3, 0x22);
    *self = 5, first_stack = stack, count();
    __asm volatile("ugp = %0" : : "r"(self));
    leave(main());
}
__asm(".text\\n.globl _start\\n_start: r0 = r29\\ncall __libc_start_main");
void get(int *out) {
    int *self, *heap = (int *)call(214, 0, 0, 0, 0);
    __asm volatile("%0 = ugp" : "=r"(self));
    call(214, (int)(heap + 1), 0, 0, 0);
    out[0] = *self, out[1] = *first_stack, out[2] = runs, out[3] = ++*heap;
}
void print(int *out) { call(64, 1, (int)out, 4, 0); }
"""
)


def test_a_c_library_starts_itself_as_far_as_main(tmp_path):
    module = hexwave.load(build(tmp_path, LIBRARY, "-fno-pic", link=[]))
    assert words(module, "get", 4) == words(module, "get", 4) == [5, 1, 1, 1]
    assert module.run().exit_status == 41
    assert words(module, "get", 4) == [5, 1, 1, 1]
    with pytest.raises(hexwave.Trapped, match="call 64"):
        words(module, "print", 1)


ROTATE = """
typedef int NAME __attribute__((vector_size(__HVX_LENGTH__)));
#if __HVX_LENGTH__ == 128
#define __builtin_HEXAGON_V6_vror __builtin_HEXAGON_V6_vror_128B
#endif
void rotate(void *out, const void *in) {
    STORAGE NAME v = *(const NAME *)in;
    *(NAME *)out = __builtin_HEXAGON_V6_vror(v + ADDEND, 4);
}
"""
CLUES = {
    "none": [],
    "stack": ["-DSTORAGE=volatile"],
    "constant": ["-DADDEND=(NAME){9,8,7}"],
    "vector type": ["-g"],
    "HVX_Vector": ["-g", "-DNAME=HVX_Vector"],
    "command line": ["-gline-tables-only", "-grecord-command-line"],
}


def build_rotate(folder, version, length, clue):
    flags = ["-w", "-DSTORAGE=", "-DADDEND=0", *CLUES[clue]]
    return build(folder, ROTATE, f"-mv{version}", "-mhvx", f"-mhvx-length={length}b", *flags)


def length_used(path, **options):
    out = np.zeros(32, np.int32)
    hexwave.load(path, **options).run("rotate", out, np.arange(1, 33, dtype=np.int32))
    return 4 * np.count_nonzero(out)


@pytest.mark.parametrize("clue", list(CLUES)[1:])
@pytest.mark.parametrize("version", [65, 73])
def test_64_byte_code_is_known_by_its_clues(tmp_path, version, clue):
    assert length_used(build_rotate(tmp_path, version, 64, clue)) == 64


@pytest.mark.parametrize(("version", "clue"), [(66, "none"), (66, "constant"), (65, "stack"), (65, "HVX_Vector")])
def test_128_byte_code(tmp_path, version, clue):
    assert length_used(build_rotate(tmp_path, version, 128, clue)) == 128


@pytest.mark.parametrize("length", [64, 128])
def test_an_old_file_without_a_clue_needs_the_length(tmp_path, length):
    path = build_rotate(tmp_path, 65, length, "none")
    with pytest.raises(hexwave.BadInput, match="--hvx-length"):
        length_used(path, target="hexagonv73")
    assert length_used(path, hvx_length=length) == length
    subprocess.run([os.environ["HEXWAVE"], "disasm", path], check=True, capture_output=True)


@pytest.mark.parametrize(("length", "clue"), [(64, "stack"), (128, "HVX_Vector")])
def test_a_length_against_the_files_proof_is_refused(tmp_path, length, clue):
    with pytest.raises(hexwave.BadInput, match=f"is for {length} bytes"):
        length_used(build_rotate(tmp_path, 65, length, clue), hvx_length=192 - length)


def test_half_vectors_in_128_byte_code_are_no_sign_of_64(tmp_path):
    source = "typedef int half __attribute__((vector_size(64))); void twice(half *x) { *x += *x; }"
    x = np.ones(64, np.int32)
    hexwave.load(build(tmp_path, source, "-mv73", "-mhvx", "-g")).run("twice", x)
    assert x.tolist() == [2] * 16 + [1] * 48


def test_a_pair_on_the_stack_is_no_sign_of_128(tmp_path):
    source = """typedef int pair __attribute__((vector_size(128)));
        __attribute__((noinline)) void add(pair *x, pair *y) { *x += *y; }
        void twice(pair *x) { pair copy = *x; add(x, &copy); }"""
    x = np.ones(64, np.int32)
    try:
        hexwave.load(build(tmp_path, source, "-mv65", "-mhvx")).run("twice", x)
        assert x.tolist() == [2] * 32 + [1] * 32
    except hexwave.BadInput as error:
        assert "--hvx-length" in str(error)


def test_under_qemus_name_the_length_is_128(tmp_path):
    source = (
        EXIT
        + """typedef int vector __attribute__((vector_size(64)));
        void _start(void) {
            volatile vector v = {0};
            int step;
            __asm volatile("r1 = r29; v0 = vmem(r1++#1); %0 = sub(r1, r29)" : "=r"(step) : : "r1", "v0");
            leave(step);
        }"""
    )
    program = build(tmp_path, source, "-mv65", "-mhvx", "-fno-pic", link=[])
    (tmp_path / "qemu-hexagon").symlink_to(os.environ["HEXWAVE"])
    assert (command(program).returncode, subprocess.run([tmp_path / "qemu-hexagon", program]).returncode) == (64, 128)
