"""A suite for gfx942 that says "cuda". test_triton_suites.py runs it under the plugin."""

import subprocess
import sys

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from script import triple

assert torch.cuda.is_available()


@pytest.fixture
def launches(monkeypatch):
    names = []
    monkeypatch.setattr(
        triton.knobs.runtime.launch_enter_hook, "calls", [lambda launch: names.append(launch.get()["name"])]
    )
    return names


def test_queries():
    assert torch.version.hip and torch.cuda.get_device_capability() == (9, 4)
    assert torch.cuda.get_device_properties(0).gcnArchName == "gfx942"
    assert torch.cuda.get_device_properties("cuda").warp_size == 64
    triton.runtime.driver.reset_active()
    assert triton.runtime.driver.active.get_current_target().arch == "gfx942"


def test_moving_copies_as_it_would_between_devices():
    array = np.ones(4, np.float32)
    host = torch.from_numpy(array)
    tritons = triton.runtime.driver.active.get_active_torch_device()
    uploads = host.cuda(), host.to("cuda:0"), host.to(device=0), host.to(tritons), torch.as_tensor(array, device="cuda")
    for x in uploads:
        before = x.cpu(), x.to("cpu")
        triple[(1,)](x, x, 4, num_warps=1)
        assert x.is_cuda and x.tolist() == [3] * 4
        assert [each.tolist() for each in (host, *before)] == [[1] * 4] * 3
        assert x.cuda() is x and x.to(x.device) is x
    assert host.to("cuda", torch.float16).dtype == torch.float16


def test_other_ways_to_name_the_device():
    generator = torch.Generator(device="cuda").manual_seed(1)
    assert isinstance(torch.default_generator, torch.Generator)
    x = torch.rand(4, device=torch.device("cuda", 0), generator=generator)
    with torch.device("cuda"), torch.cuda.device(x.device), torch.cuda.stream(torch.cuda.Stream()):
        out = torch.empty(4)
        triple[(1,)](out, x, 4)
    torch.cuda.synchronize()
    assert torch.equal(torch.empty(4, pin_memory=True).copy_(out), 3 * x)
    torch.cuda.manual_seed(5)
    first = torch.rand(4, device="cuda")
    torch.cuda.manual_seed(5)
    assert torch.equal(first, torch.rand(4, device="cuda"))


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        out = torch.empty(4, device="cuda")
        triple[(1,)](out, x.contiguous(), 4)
        return out

    backward = forward


def test_training():
    layer = torch.nn.Linear(1, 4).to("cuda")
    start = layer.bias.detach().clone()
    Triple.apply(layer(torch.ones(1).cuda())).sum().backward()
    torch.optim.SGD(layer.parameters(), lr=1).step()
    assert torch.equal(layer.bias, start - 3)


def test_torch_compile(launches):
    def model(x):
        out = torch.empty_like(x)
        triple[(1,)](out, x.sin(), 64)
        return torch.softmax(out + torch.ones(64, device="cuda"), 0)

    x = torch.randn(64, device="cuda")
    result = torch.compile(model, fullgraph=True)(x)
    assert "triple" in launches and any("softmax" in name for name in launches)
    torch.testing.assert_close(result, torch.softmax(3 * x.sin(), 0))


def test_the_first_configuration_is_taken():
    tuned = triton.autotune([triton.Config({"COUNT": count}, num_warps=count) for count in (4, 1)], [])(triple)
    out = torch.zeros(4, device="cuda")
    tuned[(1,)](out, torch.ones(4, device="cuda"))
    assert out.tolist() == [3] * 4


@triton.jit
def increment(x):
    tl.store(x, tl.load(x) + 1)


def test_races_are_found():
    with pytest.raises(Exception, match="race"):
        increment[(2,)](torch.zeros(1, device="cuda"), num_warps=1)


def test_a_child_has_the_gpu_too():
    assert subprocess.check_output([sys.executable, "script.py", "1"], text=True) == "gfx942 [3.0]\n"
    question = "import triton; print(triton.runtime.driver.active.get_current_target().arch)"
    assert subprocess.check_output([sys.executable, "-c", question], text=True) == "gfx942\n"
