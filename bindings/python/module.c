#include "bindings/python/native.h"
#include "emu/support/element_type.h"

#include <string.h>

PyObject *raise_error(const hexwave_error *error)
{
    PyObject *errors = PyImport_ImportModule("hexwave._errors");
    PyObject *exception = errors ? PyObject_CallMethod(errors, "error_for", "iy", error->status, error->message) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_XDECREF(errors);
    return NULL;
}

int to_pointer(PyObject *number, void *pointer)
{
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

const char **borrow_strings(PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **strings = (const char **)PyMem_Calloc((size_t)count + 1, sizeof *strings);
    if (!strings) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < count; i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), (char **)&strings[i], NULL) < 0) {
            PyMem_Free((void *)strings);
            return NULL;
        }
    return strings;
}

static void unload(struct loaded *loaded)
{
    hexwave_module_destroy(loaded->module);
    hexwave_device_destroy(loaded->device);
    PyMem_Free(loaded);
}

static void destroy_capsule(PyObject *capsule) { unload(PyCapsule_GetPointer(capsule, CAPSULE_NAME)); }

static PyObject *native_load(PyObject *self, PyObject *arguments)
{
    (void)self;
    hexwave_device_options device = {0};
    hexwave_module_options options = {0};
    const char *content, *language, *mode;
    Py_ssize_t size;
    PyObject *flags;
    if (!PyArg_ParseTuple(arguments, "yz#zzzIIO!zIz", &options.name, &content, &size, &language, &options.target,
                          &options.kernel, &options.hvx_length, &options.wave_size, &PyTuple_Type, &flags, &device.host,
                          &device.threads, &mode))
        return NULL;
    struct loaded *loaded = PyMem_Calloc(1, sizeof *loaded);
    if (!loaded)
        return PyErr_NoMemory();
    options.compiler_flags = borrow_strings(flags);
    hexwave_error error;
    if (options.compiler_flags) {
        PyThreadState *thread = PyEval_SaveThread();
        loaded->device = hexwave_device_create(&device, &error);
        if (loaded->device && hexwave_device_set_compile(loaded->device, mode, &error))
            loaded->module = language  ? hexwave_module_compile(loaded->device, content, language, &options, &error)
                             : content ? hexwave_module_load(loaded->device, content, (size_t)size, &options, &error)
                                       : hexwave_module_open(loaded->device, options.name, &options, &error);
        PyEval_RestoreThread(thread);
        PyMem_Free((void *)options.compiler_flags);
        if (!loaded->module)
            raise_error(&error);
    }
    PyObject *capsule = loaded->module ? PyCapsule_New(loaded, CAPSULE_NAME, destroy_capsule) : NULL;
    if (!capsule)
        unload(loaded);
    return capsule;
}

static PyObject *native_create_device(PyObject *self, PyObject *nothing)
{
    (void)self, (void)nothing;
    struct loaded *loaded = PyMem_Calloc(1, sizeof *loaded);
    if (!loaded)
        return PyErr_NoMemory();
    hexwave_error error;
    loaded->device = hexwave_device_create(NULL, &error);
    PyObject *capsule = loaded->device ? PyCapsule_New(loaded, CAPSULE_NAME, destroy_capsule) : raise_error(&error);
    if (!capsule)
        unload(loaded);
    return capsule;
}

/* Takes over the reference to `item`. Either may be NULL after a failure, and so is the list from then on. */
static void append(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

/* DWARF's texts are in the source's encoding. */
static PyObject *text_or_none(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
}

static PyObject *describe_parameters(const hexwave_kernel *kernel)
{
    PyObject *parameters = PyList_New(0);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const hexwave_parameter *parameter = &kernel->parameters[i];
        bool is_scalar = parameter->kind == HEXWAVE_PARAMETER_VALUE && parameter->size == parameter->element.size;
        append(&parameters,
               Py_BuildValue("iNNIz", parameter->kind, text_or_none(parameter->name), text_or_none(parameter->type),
                             parameter->size, is_scalar ? type_name(parameter->element) : NULL));
    }
    return parameters;
}

static PyObject *describe_kernel(const hexwave_kernel *kernel)
{
    return Py_BuildValue("sNIIIIII", kernel->name, describe_parameters(kernel), kernel->vgprs, kernel->sgprs,
                         kernel->lds_bytes, kernel->scratch_bytes, kernel->wave_size, kernel->agprs);
}

static PyObject *native_describe(PyObject *self, PyObject *capsule)
{
    (void)self;
    const struct loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (!loaded)
        return NULL;
    PyObject *kernels = PyList_New(0);
    for (size_t i = 0; hexwave_module_kernel(loaded->module, i); i++)
        append(&kernels, describe_kernel(hexwave_module_kernel(loaded->module, i)));
    return Py_BuildValue("sssN", hexwave_module_target(loaded->module), hexwave_module_target_id(loaded->module),
                         hexwave_device_host(loaded->device), kernels);
}

static PyObject *native_parameters(PyObject *self, PyObject *arguments)
{
    (void)self;
    PyObject *capsule;
    const char *name;
    const struct loaded *loaded =
        PyArg_ParseTuple(arguments, "Oz", &capsule, &name) ? PyCapsule_GetPointer(capsule, CAPSULE_NAME) : NULL;
    if (!loaded)
        return NULL;
    hexwave_error error;
    if (!name && hexwave_module_is_program(loaded->module))
        return PyList_New(0);
    const hexwave_kernel *kernel = hexwave_module_find_kernel(loaded->module, name, &error);
    return kernel ? describe_parameters(kernel) : raise_error(&error);
}

static PyObject *native_set_triton(PyObject *self, PyObject *arguments)
{
    (void)self;
    PyObject *capsule, *types;
    const char *json;
    const struct loaded *loaded = PyArg_ParseTuple(arguments, "OsO", &capsule, &json, &types)
                                      ? PyCapsule_GetPointer(capsule, CAPSULE_NAME)
                                      : NULL;
    const char **signature = loaded && types != Py_None ? borrow_strings(types) : NULL;
    if (PyErr_Occurred())
        return NULL;
    hexwave_error error;
    bool is_set = hexwave_module_set_triton(loaded->module, json, signature, &error);
    PyMem_Free((void *)signature);
    return is_set ? Py_NewRef(Py_None) : raise_error(&error);
}

static PyObject *native_describe_gpu(PyObject *self, PyObject *arguments)
{
    (void)self;
    const char *target;
    hexwave_gpu gpu;
    hexwave_error error;
    if (!PyArg_ParseTuple(arguments, "s", &target))
        return NULL;
    if (!hexwave_describe_gpu(target, &gpu, &error))
        return raise_error(&error);
    return Py_BuildValue("sII", gpu.processor, gpu.wave_size, gpu.lds_bytes);
}

static PyObject *native_memory_at(PyObject *self, PyObject *arguments)
{
    (void)self;
    static char nothing;
    char *memory;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&n", to_pointer, &memory, &size))
        return NULL;
    return PyMemoryView_FromMemory(size ? memory : &nothing, size, PyBUF_WRITE);
}

static PyObject *native_version(PyObject *self, PyObject *nothing)
{
    (void)self, (void)nothing;
    return PyUnicode_FromString(hexwave_version());
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {
        {"load", native_load, METH_VARARGS},
        {"describe", native_describe, METH_O},
        {"parameters", native_parameters, METH_VARARGS},
        {"set_triton", native_set_triton, METH_VARARGS},
        {"run", native_run, METH_VARARGS},
        {"create_device", native_create_device, METH_NOARGS},
        {"run_raw", native_run_raw, METH_VARARGS},
        {"describe_gpu", native_describe_gpu, METH_VARARGS},
        {"memory_at", native_memory_at, METH_VARARGS},
        {"version", native_version, METH_NOARGS},
        {NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "hexwave._native", .m_methods = functions};
    return PyModule_Create(&definition);
}
