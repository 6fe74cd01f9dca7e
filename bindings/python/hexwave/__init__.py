"""Runs AMDGPU and Hexagon kernels on the CPU, on NumPy arrays and torch tensors in place. See docs/python.md."""

from hexwave import _native
from hexwave import triton as triton
from hexwave._arguments import Image, Local, Value
from hexwave._errors import BadAccess, BadInput, BadInstruction, Error, Finding, Misaligned, Stopped, Trapped
from hexwave._module import Kernel, Module, Parameter, Stats, load, load_source
from hexwave._triton import run_triton

__version__ = _native.version()

__all__ = [
    "BadAccess",
    "BadInput",
    "BadInstruction",
    "Error",
    "Finding",
    "Image",
    "Kernel",
    "Local",
    "Misaligned",
    "Module",
    "Parameter",
    "Stats",
    "Stopped",
    "Trapped",
    "Value",
    "load",
    "load_source",
    "run_triton",
]
