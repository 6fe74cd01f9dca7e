"""`hexwave exec`: its verdict on a program's processes, signals, and which libamdhip64 a program gets."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

HEXWAVE = os.environ["HEXWAVE"]
LIBRARIES = Path(subprocess.check_output([HEXWAVE, "exec", "--library-dir"], text=True).strip())
KERNELS = """
kernel void race(global int *to) { *to = get_global_id(0); }
kernel void endless(volatile global int *flag) { while (!*flag) {} }
kernel void stray(global int *to) { to[1] = 1; }
"""
PRELUDE = f"""
import ctypes, os, subprocess, sys
from ctypes import byref, c_void_p
hip = ctypes.CDLL({str(LIBRARIES / "libamdhip64.so.7")!r})
def launch(name, block=1, path=b"gfx1201.hsaco", extra=None):
    module, function, memory = c_void_p(), c_void_p(), c_void_p()
    hip.hipModuleLoad(byref(module), path), hip.hipModuleGetFunction(byref(function), module, name)
    hip.hipMalloc(byref(memory), 4)
    values = None if extra else (c_void_p * 1)(ctypes.addressof(memory))
    return hip.hipModuleLaunchKernel(function, 1, 1, 1, block, 1, 1, 0, None, values, extra)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exec")
    builds = {"gfx1201": ["gfx1201"], "gfx1100": ["gfx1100"], "gfx700": ["gfx700"]}
    source = "#define get_global_id(axis) __builtin_amdgcn_workitem_id_x()\n" + KERNELS
    for name, (target, *flags) in builds.items():
        command = ["clang-22", "-x", "cl", "-", "-O1", "--target=amdgcn-amd-amdhsa", "-nogpulib", f"-mcpu={target}"]
        subprocess.run([*command, *flags, "-o", folder / f"{name}.hsaco"], input=source.encode(), check=True)
    return folder


def python(script):
    return [sys.executable, "-S", "-c", PRELUDE + script]


def execute(folder, *words, **options):
    return subprocess.run([HEXWAVE, "exec", *words], cwd=folder, capture_output=True, text=True, timeout=60, **options)


SKIP = "hip.hipGraphLaunch(None, None)"
SKIPPED_WORK = {
    "an unsupported call": (SKIP, 2, "hipGraphLaunch"),
    "a cooperative launch": ("hip.hipLaunchCooperativeKernel_spt()", 2, "hipLaunchCooperativeKernel_spt"),
    "run-time compilation": ("hip.hiprtcCreateProgram()", 2, "libhiprtc"),
    "a GPU that is not emulated": ("launch(b'race', path=b'gfx700.hsaco')", 2, "gfx700"),
    "too few packed bytes": (
        "n = ctypes.c_size_t(4); at = ctypes.addressof(n); launch(b'race', extra=(c_void_p * 5)(1, at, 2, at, 3))",
        2,
        "has 4",
    ),
    "before _exit": (f"{SKIP}; os._exit(0)", 2, "hipGraphLaunch"),
    "after closefrom": (f"hip.hipFree(None); os.closerange(3, 4096); {SKIP}", 2, "hipGraphLaunch"),
    "after clearenv": (f"ctypes.CDLL(None).clearenv(); {SKIP}", 2, "hipGraphLaunch"),
    "in a fork": (f"hip.hipFree(None)\nif os.fork(): os.wait()\nelse: {SKIP}", 2, "hipGraphLaunch"),
    "in a fork that outlives the program": (
        f"hip.hipFree(None); gone, held = os.pipe()\nif not os.fork(): os.close(held); os.read(gone, 1); {SKIP}",
        2,
        "hipGraphLaunch",
    ),
    "in a child": (f"subprocess.run({python(SKIP)})", 2, "hipGraphLaunch"),
    "in a child with no environment": (f"subprocess.run({python(SKIP)}, env={{}})", 2, "hipGraphLaunch"),
    "a child's fault": ("os.wait() if os.fork() else launch(b'stray')", 139, "out-of-bounds"),
}


@pytest.mark.parametrize(("script", "status", "cause"), SKIPPED_WORK.values(), ids=SKIPPED_WORK)
def test_skipped_work_fails_a_program_that_exits_with_0(folder, script, status, cause):
    done = execute(folder, "--stats", "never.json", *python(script))
    assert done.returncode == status and cause in done.stderr.partition("exited with 0")[2], done.stderr
    assert not (folder / "never.json").exists()


HARMLESS = {
    "a block that is too large": ("launch(b'race', 2048)", 1),
    "a block beyond the launch bounds": ("launch(b'race', 512)", 719),
    "no such kernel": ("launch(b'absent')", 400),
    "no such file": ("hip.hipModuleLoad(byref(c_void_p()), b'absent.hsaco')", 301),
    "no code object": ("hip.hipModuleLoadData(byref(c_void_p()), bytes(64))", 200),
    "code for another GPU": ("hip.hipModuleLoad(byref(c_void_p()), b'gfx1100.hsaco')", 209),
    "a probe": ("hip.hipMemGetAllocationGranularity()", 801),
    "what AMD's runtime lacks too": ("hip.hipProfilerStart()", 801),
}


@pytest.mark.parametrize(("call", "error"), HARMLESS.values(), ids=HARMLESS)
def test_an_error_that_a_gpu_would_give_is_left_to_the_program(folder, call, error):
    done = execute(folder, "--target", "gfx1201", *python(f"print({call})"))
    assert (done.returncode, done.stdout) == (0, f"{error}\n"), done.stderr


def test_a_status_of_the_program_comes_first(folder):
    assert execute(folder, *python(f"{SKIP}; sys.exit(7)")).returncode == 7


def test_skipped_work_ends_a_process_that_has_no_command_above_it(folder):
    done = subprocess.run(python(f"{SKIP}; print('went on')"), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "hipGraphLaunch" in done.stderr


def test_a_process_that_cannot_reach_the_command_does_not_run_unchecked(folder):
    done = execute(folder, "--check", "env", "HEXWAVE_EXEC_SHM=absent", *python("launch(b'race', 64)"))
    assert done.returncode == 2 and "cannot report" in done.stderr


def test_findings_outlast_descriptors_and_the_environment(folder):
    script = "hip.hipFree(None); os.closerange(3, 4096); own = open('own', 'w'); launch(b'race', 64)"
    done = execute(folder, "--check", "env", "-i", *python(script))
    assert done.returncode == 1 and "data race" in done.stderr and (folder / "own").read_text() == ""


def test_statistics_are_the_totals_of_all_processes(folder):
    script = "launch(b'race'); child = os.fork(); [launch(b'race') for _ in range(100)]; child and os.wait()"
    assert execute(folder, "--stats", "stats.json", *python(script)).returncode == 0
    stats = json.loads((folder / "stats.json").read_text())
    assert (stats["target"], stats["opcodes"]["s_endpgm"]) == ("gfx1201", 201)
    assert stats["instructions"] == sum(stats["opcodes"].values())


def test_statistics_do_not_replace_the_program_or_its_input(folder):
    (folder / "input").write_text("kept")
    done = execute(folder, "--stats", "./input", "cat", "input")
    assert done.returncode == 2 and (folder / "input").read_text() == "kept"


@pytest.mark.parametrize(("words", "cause"), [(["--target", "hexagonv68", "true"], "GPU"), (["absent"], "absent")])
def test_what_cannot_start(folder, words, cause):
    done = execute(folder, *words)
    assert done.returncode == 2 and cause in done.stderr


def test_a_parent_that_ignores_signals(folder):
    def ignore():
        for number in signal.SIGCHLD, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN)

    assert execute(folder, "sh", "-c", "kill -HUP $$; exit 7", preexec_fn=ignore).returncode == 7
    assert execute(folder, "sh", "-c", "kill -PIPE $$").returncode == 128 + signal.SIGPIPE


SPIN = "hip.hipFree(None); print(os.getpid(), flush=True); launch(b'endless')"
PROGRAMS = {
    "no HIP": ["sh", "-c", "echo $$; exec sleep 600"],
    "a hung kernel": python(SPIN),
    "a child's hung kernel": python(f"subprocess.run({python(SPIN)})"),
    "a fork's hung kernel": python(f"hip.hipFree(None)\nif os.fork(): os.wait()\nelse: {SPIN}"),
}
ENDINGS = {signal.SIGTERM: 124, signal.SIGHUP: 128 + signal.SIGHUP, signal.SIGKILL: -signal.SIGKILL}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
@pytest.mark.parametrize("number", ENDINGS)
def test_a_signal_leaves_nothing_running(folder, program, number):
    words = [HEXWAVE, "exec", "--timeout", "120", *program]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE) as command:
        process = os.pidfd_open(int(command.stdout.readline()))
        command.send_signal(number)
        assert command.wait(60) == ENDINGS[number]
        assert select.select([process], [], [], 60)[0]
        os.close(process)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_program_may_handle_a_signal(folder, number):
    script = (
        f"import signal; signal.pthread_sigmask(0, [{number}]); print(flush=True); sys.exit(signal.sigwait([{number}]))"
    )
    with subprocess.Popen([HEXWAVE, "exec", *python(script)], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        command.send_signal(number)
        assert command.wait(60) == number


def test_a_handler_that_exits_during_a_launch_does_not_hang(folder):
    source = """
    #include <signal.h>
    #include <stdlib.h>
    #include <unistd.h>
    int hipModuleLoad(void **, char *), hipModuleGetFunction(void **, void *, char *), hipMalloc(void **, size_t);
    int hipModuleLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void *), hipFree(void *);
    void *module, *kernel, *flag;
    void tidy(void) { hipFree(flag); }
    int main(void) {
        hipModuleLoad(&module, "gfx1201.hsaco"), hipModuleGetFunction(&kernel, module, "endless"), hipMalloc(&flag, 4);
        atexit(tidy), signal(SIGALRM, exit), alarm(1);
        hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){&flag}, 0);
    }"""
    build(folder, source, f"-L{LIBRARIES}", "-lamdhip64", "-o", "handler")
    assert execute(folder, "./handler").returncode == 124


def build(folder, source, *flags):
    subprocess.run(["clang-22", "-x", "c", "-", "-x", "none", *flags], input=source.encode(), cwd=folder, check=True)


@pytest.mark.parametrize("name", ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64-0123abcd.so.6"])
def test_another_runtime_is_passed_over(tmp_path, name):
    (tmp_path / "versions").write_text("hip_4.2 { hipGetDeviceCount; };")
    no_gpu = "int hipGetDeviceCount(int *count) { *count = 0; return 100; }"
    build(tmp_path, no_gpu, "-shared", f"-Wl,-soname,{name},--version-script,versions", "-o", name)
    linked = "int hipGetDeviceCount(int *); int main(void) { int count; hipGetDeviceCount(&count); return 10 + count; }"
    build(tmp_path, linked, name, f"-Wl,--disable-new-dtags,-rpath,{tmp_path}", "-o", "program")
    assert subprocess.run([tmp_path / "program"]).returncode == 10
    assert execute(tmp_path, "./program").returncode == 11
    opened = f"print(ctypes.CDLL('{tmp_path / name}').hipGetDeviceCount(byref(ctypes.c_int())))"
    assert execute(tmp_path, *python(opened)).stdout == "0\n"


def test_other_libraries_load_as_ever(tmp_path):
    """One is found by the RUNPATH of dlopen's caller, and one needs more static TLS than the loader keeps spare."""
    (tmp_path / "plugins").mkdir()
    build(tmp_path, "int plugin;", "-shared", "-o", "plugins/libplugin.so")
    large = "__thread char block[8192]; char *own(void) { return block; }"
    build(tmp_path, large, "-shared", "-fPIC", "-ftls-model=initial-exec", "-o", "liblarge.so")
    main = 'void *dlopen(char *, int), *own(void); int main(void) { return !own() || !dlopen("libplugin.so", 1); }'
    build(tmp_path, main, "./liblarge.so", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins", "-o", "program")
    assert execute(tmp_path, "./program").returncode == 0


def test_a_run_time_compiler_of_the_program_is_not_hidden(tmp_path):
    version = "int hiprtcVersion(int *major, int *minor) { *major = 9, *minor = 3; return 0; }"
    build(tmp_path, version, "-shared", "-o", "libhiprtc.so")
    main = "int hiprtcVersion(int *, int *); int main(void) { int a = 0, b = 0; hiprtcVersion(&a, &b); return a * b; }"
    build(tmp_path, main, "./libhiprtc.so", "-o", "program")
    assert execute(tmp_path, "./program").returncode == 27


def test_an_installation_whose_path_has_a_space(tmp_path):
    command = shutil.copy(HEXWAVE, shutil.copytree(LIBRARIES, tmp_path / "a b/lib/hexwave/hip").parents[2])
    script = "import ctypes; print(ctypes.CDLL(None).hipInit(0))"
    done = subprocess.run([command, "exec", sys.executable, "-S", "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0\n", "")
