"""A cell and kernels on the stand-in, made on import. Each of its counters reads what the kernel loaded."""

import ctypes
import os
from ctypes import byref, c_size_t, c_uint64, c_void_p
from pathlib import Path

COUNTERS = ["stand_in__a.sum", "stand_in__b.sum", "smsp__sass_inst_executed"]
driver = ctypes.CDLL("libcuda.so.1")
cubin = Path(os.environ["STAND_IN_CUBIN"]).read_bytes()
context, module, cell = c_void_p(), c_void_p(), c_uint64()
driver.cuDevicePrimaryCtxRetain(byref(context), 0)
driver.cuCtxPushCurrent_v2(context)
driver.cuModuleLoadData(byref(module), cubin)
driver.cuMemAlloc_v2(byref(cell), c_size_t(8))


def launch(name="increment", threads=1, argument=cell):
    kernel = c_void_p()
    driver.cuModuleGetFunction(byref(kernel), module, name.encode())
    arguments = (c_void_p * 1)(ctypes.addressof(argument))
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, None, arguments, None) == 0


def add(amount):
    """Its counters read the amount."""
    kernel, word = c_void_p(), c_uint64(amount)
    driver.cuModuleGetFunction(byref(kernel), module, b"add")
    arguments = (c_void_p * 2)(ctypes.addressof(cell), ctypes.addressof(word))
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None) == 0


def value():
    word = c_uint64()
    driver.cuMemcpyDtoH_v2(byref(word), cell, c_size_t(8))
    return word.value


def loaded(report):
    return [{launch.metrics[name] for name in COUNTERS} for launch in report.launches]
