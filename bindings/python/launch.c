#include "bindings/python/native.h"

#include "emu/support/error.h"
#include "emu/support/image_shape.h"

#include <hexwave/inspect.h>
#include <hexwave/raw.h>
#include <stdio.h>
#include <unistd.h>

/* A Python object's memory, while an argument or a global uses it. */
struct borrowed {
    Py_buffer view;
    hexwave_buffer *buffer;
    uint64_t address; /* of an ARGUMENT_ADDRESS */
};

/* A kind of argument beside the library's: a host address, which may lie in one of the launch's storages. */
enum { ARGUMENT_ADDRESS = -1 };

struct borrowed_list {
    struct borrowed *all; /* the storages, the arguments, and then the globals */
    hexwave_argument *arguments;
    hexwave_global *globals;
    size_t count, storage_count;
};

static bool make_buffer(hexwave_device *device, struct borrowed *borrowed, const char *name)
{
    static char nothing;
    hexwave_error error;
    hexwave_buffer_options options = {(size_t)borrowed->view.len, borrowed->view.buf ? borrowed->view.buf : &nothing,
                                      name, borrowed->view.readonly};
    borrowed->buffer = hexwave_buffer_create(device, &options, &error);
    return borrowed->buffer || raise_error(&error);
}

/* A converter for PyArg_ParseTuple, from NumPy's letter and size. A size of 0 is no type. */
static int to_type(PyObject *pair, void *to)
{
    int letter;
    unsigned size;
    if (!PyArg_ParseTuple(pair, "CI", &letter, &size))
        return false;
    *(hexwave_type *)to = size ? hexwave_type_of_numpy((char)letter, size) : (hexwave_type){0};
    return true;
}

/* Another, from an array's sizes as 64-bit words, its letter and its size. It leaves zeros if that is no image. */
static int to_image(PyObject *array, void *to)
{
    const char *shape;
    Py_ssize_t shape_bytes, item_size;
    int letter;
    if (!PyArg_ParseTuple(array, "y#Cn", &shape, &shape_bytes, &letter, &item_size))
        return false;
    image_of_array(to, (const uint64_t *)shape, (size_t)shape_bytes / sizeof(uint64_t), (char)letter,
                   (size_t)item_size);
    return true;
}

/* `item` is (address, size, name). The guest sees it at that address. */
static bool borrow_storage(hexwave_device *device, PyObject *item, struct borrowed *borrowed)
{
    hexwave_buffer_options options = {.host_address = true};
    hexwave_error error;
    if (!PyArg_ParseTuple(item, "O&ns", to_pointer, &options.data, &options.size, &options.name))
        return false;
    borrowed->buffer = hexwave_buffer_create(device, &options, &error);
    return borrowed->buffer || raise_error(&error);
}

/* `item` is (ARGUMENT_ADDRESS, address, type). Only a pointer into a storage is held to its type. */
static bool borrow_address(const struct borrowed_list *list, PyObject *item, struct borrowed *borrowed,
                           hexwave_argument *argument)
{
    int kind;
    hexwave_type type;
    if (!PyArg_ParseTuple(item, "iKO&", &kind, &borrowed->address, to_type, &type))
        return false;
    *argument = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, &borrowed->address, sizeof borrowed->address};
    for (size_t i = 0; i < list->storage_count; i++) {
        hexwave_buffer *storage = list->all[i].buffer;
        uint64_t offset = borrowed->address - hexwave_buffer_address(storage);
        if (offset < hexwave_buffer_size(storage))
            *argument = (hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = storage, .offset = offset, .type = type};
    }
    return true;
}

/* `item` is (kind, object, type[, a local's size[, image]]). */
static bool borrow_argument(hexwave_device *device, PyObject *item, size_t index, struct borrowed *borrowed,
                            hexwave_argument *argument)
{
    Py_ssize_t local_size = 0;
    if (!PyArg_ParseTuple(item, "iy*O&|nO&", &argument->kind, &borrowed->view, to_type, &argument->type, &local_size,
                          to_image, &argument->image))
        return false;
    argument->value = borrowed->view.buf;
    argument->size = (size_t)(argument->kind == HEXWAVE_ARGUMENT_LOCAL ? local_size : borrowed->view.len);
    if (argument->kind == HEXWAVE_ARGUMENT_VALUE || argument->kind == HEXWAVE_ARGUMENT_LOCAL)
        return true;
    char name[32];
    snprintf(name, sizeof name, "argument %zu", index + 1);
    if (argument->kind == HEXWAVE_ARGUMENT_IMAGE && argument->image.width == 0) {
        hexwave_error error;
        fail(&error, HEXWAVE_BAD_INPUT, "%s is not an array of numbers shaped ([[depth,] height,] width[, channels])",
             name);
        return raise_error(&error);
    }
    bool made = make_buffer(device, borrowed, name);
    argument->buffer = borrowed->buffer;
    return made;
}

static bool borrow_global(hexwave_device *device, PyObject *item, struct borrowed *borrowed, hexwave_global *global)
{
    bool made = PyArg_ParseTuple(item, "sy*O&", &global->name, &borrowed->view, to_type, &global->type) &&
                make_buffer(device, borrowed, global->name);
    global->buffer = borrowed->buffer;
    return made;
}

static bool borrow_all(hexwave_device *device, PyObject *storages, PyObject *arguments, PyObject *globals,
                       struct borrowed_list *list, hexwave_launch *launch)
{
    size_t argument_count = (size_t)PyTuple_Size(arguments), global_count = (size_t)PyTuple_Size(globals);
    list->storage_count = (size_t)PyTuple_Size(storages);
    list->all = PyMem_Calloc(list->storage_count + argument_count + global_count, sizeof *list->all);
    launch->arguments = list->arguments = PyMem_Calloc(argument_count, sizeof *list->arguments);
    launch->globals = list->globals = PyMem_Calloc(global_count, sizeof *list->globals);
    if (!list->all || !list->arguments || !list->globals)
        return PyErr_NoMemory() != NULL;
    list->count = list->storage_count + argument_count + global_count;
    launch->argument_count = argument_count;
    launch->global_count = global_count;
    bool done = true;
    struct borrowed *next = list->all;
    for (size_t i = 0; done && i < list->storage_count; i++)
        done = borrow_storage(device, PyTuple_GetItem(storages, (Py_ssize_t)i), next++);
    for (size_t i = 0; done && i < argument_count; i++) {
        PyObject *item = PyTuple_GetItem(arguments, (Py_ssize_t)i);
        done = PyLong_AsLong(PyTuple_GetItem(item, 0)) == ARGUMENT_ADDRESS
                   ? borrow_address(list, item, next++, &list->arguments[i])
                   : borrow_argument(device, item, i, next++, &list->arguments[i]);
    }
    for (size_t i = 0; done && i < global_count; i++)
        done = borrow_global(device, PyTuple_GetItem(globals, (Py_ssize_t)i), next++, &list->globals[i]);
    return done;
}

static void release_all(struct borrowed_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        hexwave_buffer_destroy(list->all[i].buffer);
        PyBuffer_Release(&list->all[i].view);
    }
    PyMem_Free(list->all);
    PyMem_Free(list->arguments);
    PyMem_Free(list->globals);
}

/* The first exception that Python raises during a launch, on any of its threads. It stops the launch. */
struct interruption {
    hexwave_device *device;
    PyObject *type, *value, *traceback;
};

static void keep_exception(struct interruption *interruption)
{
    if (interruption->type)
        PyErr_Clear();
    else
        PyErr_Fetch(&interruption->type, &interruption->value, &interruption->traceback);
    hexwave_device_interrupt(interruption->device);
}

/* Through sys.stdout, so that notebooks and pytest see it. */
static void print_guest_text(void *interruption, int stream, const char *text, size_t size)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *file = PySys_GetObject(stream == 1 ? "stdout" : "stderr");
    PyObject *string = PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "replace");
    if (!string || (file && file != Py_None && PyFile_WriteObject(string, file, Py_PRINT_RAW) < 0))
        keep_exception(interruption);
    Py_XDECREF(string);
    PyGILState_Release(state);
}

/* Python runs them on its main thread alone. */
static bool run_signal_handlers(void *interruption)
{
    if (gettid() != getpid())
        return true;
    PyGILState_STATE state = PyGILState_Ensure();
    bool goes_on = PyErr_CheckSignals() == 0;
    if (!goes_on)
        keep_exception(interruption);
    PyGILState_Release(state);
    return goes_on;
}

static PyObject *describe_result(const hexwave_result *result, hexwave_compile_stats compiled)
{
    PyObject *opcodes = PyDict_New();
    for (size_t i = 0; opcodes && i < result->opcode_count; i++) {
        PyObject *count = PyLong_FromUnsignedLongLong(result->opcodes[i].count);
        if (!count || PyDict_SetItemString(opcodes, result->opcodes[i].opcode, count) < 0)
            Py_CLEAR(opcodes);
        Py_XDECREF(count);
    }
    return Py_BuildValue("KdNKiKKKKd", result->instructions, result->seconds, opcodes, result->return_value,
                         result->exit_status, result->packets, result->cycles, result->stall_cycles,
                         compiled.instructions, compiled.seconds);
}

/* Runs `launch`, or else `raw`. */
static PyObject *run_unlocked(const struct loaded *loaded, const hexwave_launch *launch, const hexwave_raw_launch *raw,
                              struct interruption *interruption)
{
    hexwave_result result;
    hexwave_error error;
    interruption->device = loaded->device;
    PyThreadState *thread = PyEval_SaveThread();
    bool finished = launch ? hexwave_run(loaded->module, launch, &result, &error)
                           : hexwave_run_raw(loaded->device, raw, &result, &error);
    PyEval_RestoreThread(thread);
    if (interruption->type) {
        PyErr_Restore(interruption->type, interruption->value, interruption->traceback);
        return NULL;
    }
    return finished ? describe_result(&result, hexwave_device_compile_stats(loaded->device)) : raise_error(&error);
}

struct inspection_options {
    hexwave_inspection inspection;
    uint32_t workgroup[3];
};

/* A converter for PyArg_ParseTuple, from what _module.py makes. */
static int to_inspection_options(PyObject *fields, void *to)
{
    struct inspection_options *options = to;
    hexwave_trace *trace = &options->inspection.trace;
    uint32_t *id = options->workgroup;
    int profiles, traces, has_workgroup;
    if (!PyArg_ParseTuple(fields, "ppp(III)IKzKK", &profiles, &traces, &has_workgroup, &id[0], &id[1], &id[2],
                          &trace->waves, &trace->lanes, &trace->symbol, &trace->skip, &trace->count))
        return false;
    options->inspection.profile.write = profiles ? print_guest_text : NULL;
    trace->sink.write = traces ? print_guest_text : NULL;
    trace->workgroup = has_workgroup ? id : NULL;
    return true;
}

PyObject *native_run(PyObject *self, PyObject *arguments)
{
    (void)self;
    struct interruption interruption = {0};
    hexwave_launch launch = {.output = {print_guest_text, &interruption},
                             .poll = {run_signal_handlers, &interruption},
                             .environment = (const char *const *)environ};
    uint32_t *grid = launch.grid, *items = launch.global_size, *block = launch.block, *cluster = launch.cluster;
    PyObject *capsule, *storages, *values, *globals, *argv;
    int count_opcodes, cycles, check, allow_misaligned;
    struct inspection_options options = {.inspection = {.trace.sink = launch.output, .profile = launch.output}};
    if (!PyArg_ParseTuple(arguments, "OzO!O!O!O!(III)(III)(III)(III)IKdppppO&", &capsule, &launch.kernel, &PyTuple_Type,
                          &storages, &PyTuple_Type, &values, &PyTuple_Type, &globals, &PyTuple_Type, &argv, &grid[0],
                          &grid[1], &grid[2], &items[0], &items[1], &items[2], &block[0], &block[1], &block[2],
                          &cluster[0], &cluster[1], &cluster[2], &launch.lds_bytes, &launch.max_instructions,
                          &launch.timeout_seconds, &count_opcodes, &cycles, &check, &allow_misaligned,
                          to_inspection_options, &options))
        return NULL;
    launch.count_opcodes = count_opcodes;
    launch.cycles = cycles;
    launch.check = check;
    launch.allow_misaligned = allow_misaligned;
    if (options.inspection.trace.sink.write || options.inspection.profile.write)
        launch.inspection = &options.inspection;
    const struct loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    launch.argv = loaded ? borrow_strings(argv) : NULL;

    struct borrowed_list list = {0};
    PyObject *result = launch.argv && borrow_all(loaded->device, storages, values, globals, &list, &launch)
                           ? run_unlocked(loaded, &launch, NULL, &interruption)
                           : NULL;
    release_all(&list);
    PyMem_Free((void *)launch.argv);
    return result;
}

PyObject *native_run_raw(PyObject *self, PyObject *arguments)
{
    (void)self;
    struct interruption interruption = {0};
    hexwave_raw_launch launch = {.poll = {run_signal_handlers, &interruption}};
    uint32_t *grid = launch.grid, *block = launch.block;
    PyObject *capsule;
    Py_ssize_t code_size;
    Py_buffer user_data;
    if (!PyArg_ParseTuple(arguments, "OsO&n(III)(III)O&y*IIII", &capsule, &launch.target, to_pointer, &launch.code,
                          &code_size, &grid[0], &grid[1], &grid[2], &block[0], &block[1], &block[2], to_pointer,
                          &launch.arguments, &user_data, &launch.rsrc1, &launch.rsrc2, &launch.rsrc3,
                          &launch.scratch_bytes))
        return NULL;
    launch.code_size = (size_t)code_size;
    launch.user_data = user_data.buf;
    launch.user_data_count = (size_t)user_data.len / sizeof *launch.user_data;
    const struct loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    PyObject *result = loaded ? run_unlocked(loaded, NULL, &launch, &interruption) : NULL;
    PyBuffer_Release(&user_data);
    return result;
}
