/* hexwave._native: the C API, nearly as it is. hexwave/_native.pyi gives its signatures. */
#pragma once

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <hexwave/compile.h>

/* Each module has a device to itself, so that Python threads can run different modules at once. */
struct loaded {
    hexwave_device *device;
    hexwave_module *module; /* NULL for a device that runs raw code */
};

#define CAPSULE_NAME "hexwave.module"

/* Raises the exception class for the error's status, and returns NULL. */
PyObject *raise_error(const hexwave_error *error);

/* A converter for PyArg_ParseTuple, from an address. */
int to_pointer(PyObject *number, void *pointer);

/* A tuple of bytes as an array that ends in NULL and borrows from it. Free it with PyMem_Free. */
const char **borrow_strings(PyObject *tuple);

PyObject *native_run(PyObject *self, PyObject *arguments);
PyObject *native_run_raw(PyObject *self, PyObject *arguments);
