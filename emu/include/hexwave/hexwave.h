/* hexwave: runs AMDGPU and Hexagon code on the host's CPU.
 *
 * Create a device, load modules and make buffers on it, then launch. The library has no global state, never exits, and
 * prints only warnings that compiler flags ask for. One thread at a time may use a device and what belongs to it;
 * different devices are independent. In every options structure zero selects the default, so initialise them with `{0}`
 * or designated members. */
#ifndef HEXWAVE_HEXWAVE_H
#define HEXWAVE_HEXWAVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Errors */

/* The values are the exit statuses of the command. */
typedef enum hexwave_status {
    HEXWAVE_OK = 0,
    HEXWAVE_FINDING = 1,           /* a comparison or check found a difference */
    HEXWAVE_BAD_INPUT = 2,         /* an unusable file, option or argument, or no memory for it */
    HEXWAVE_STOPPED = 124,         /* by a limit or by hexwave_device_interrupt */
    HEXWAVE_BAD_INSTRUCTION = 132, /* invalid, unsupported, or in a packet that cannot issue */
    HEXWAVE_TRAPPED = 133,         /* the guest trapped or deadlocked */
    HEXWAVE_MISALIGNED = 135,
    HEXWAVE_BAD_ACCESS = 139, /* the guest touched memory that it does not own */
} hexwave_status;

/* A function that takes one fills it in when it fails, and then returns false or NULL. */
typedef struct hexwave_error {
    hexwave_status status;
    char message[4092]; /* the cause, then indented lines that give the place; no final newline */
} hexwave_error;

const char *hexwave_version(void);

/* Receives text, such as what a guest prints. `stream` is 1 for standard output and 2 for standard error. */
typedef struct hexwave_sink {
    void (*write)(void *context, int stream, const char *text, size_t size);
    void *context;
} hexwave_sink;

/* Devices */

typedef struct hexwave_device hexwave_device;

typedef struct hexwave_device_options {
    const char *host; /* "auto", "scalar", "avx2", "avx512" or "neon"; default: $HEXWAVE_HOST, else "auto" */
    unsigned threads; /* default: every core that affinity and CPU quotas allow */
    /* A promise that nothing else uses a buffer's memory during a launch. Atomics on one thread are then quicker. */
    bool private_memory;
} hexwave_device_options;

hexwave_device *hexwave_device_create(const hexwave_device_options *options, hexwave_error *error);
/* Destroy the device's modules and buffers first. */
void hexwave_device_destroy(hexwave_device *device);
const char *hexwave_device_host(const hexwave_device *device);
unsigned hexwave_device_threads(const hexwave_device *device);
/* Stops the launch that is running. Safe from another thread or a signal handler. */
void hexwave_device_interrupt(hexwave_device *device);

/* Buffers */

typedef struct hexwave_buffer hexwave_buffer;

typedef struct hexwave_buffer_options {
    size_t size;
    void *data;       /* memory to use in place, which must outlive the buffer; default: new zeroed memory */
    const char *name; /* what fault reports call it; copied */
    bool read_only;   /* for the guest */
    /* An AMDGPU guest sees it at its host address, rather than at a repeatable one far from others. */
    bool host_address;
} hexwave_buffer_options;

hexwave_buffer *hexwave_buffer_create(hexwave_device *device, const hexwave_buffer_options *options,
                                      hexwave_error *error);
void hexwave_buffer_destroy(hexwave_buffer *buffer);
void *hexwave_buffer_data(const hexwave_buffer *buffer);
size_t hexwave_buffer_size(const hexwave_buffer *buffer);
/* Where an AMDGPU guest sees the buffer. */
uint64_t hexwave_buffer_address(const hexwave_buffer *buffer);
/* The host memory behind `size` bytes at an AMDGPU address, or NULL unless one buffer or module holds them all. */
void *hexwave_device_memory(const hexwave_device *device, uint64_t address, size_t size);
/* Whether an address lies in the range that buffers are placed in, which no host pointer does. */
bool hexwave_address_is_emulated(uint64_t address);
/* Where the buffer or the part of a module that holds an AMDGPU address starts; 0 if none does. */
uint64_t hexwave_device_base(const hexwave_device *device, uint64_t address);

/* Types */

typedef enum hexwave_type_kind {
    HEXWAVE_TYPE_NONE, /* not stated, as for raw bytes; it agrees with every type */
    HEXWAVE_TYPE_SIGNED,
    HEXWAVE_TYPE_UNSIGNED,
    HEXWAVE_TYPE_BOOL,
    HEXWAVE_TYPE_FLOAT, /* IEEE's, or with a size of 1, any of the 8-bit formats */
    HEXWAVE_TYPE_BFLOAT,
    HEXWAVE_TYPE_COMPLEX,
    HEXWAVE_TYPE_RECORD, /* a struct, or anything else that is not a number */
} hexwave_type_kind;

/* The type of a number, or of the elements of a vector or an array. */
typedef struct hexwave_type {
    hexwave_type_kind kind;
    uint32_t size;
} hexwave_type;

/* From the letter and the size of a NumPy type, as in "f4". "V2" and "V1", as ml_dtypes has them, are floats. */
hexwave_type hexwave_type_of_numpy(char kind, uint32_t size);

/* GPUs */

/* A target is a processor, and on some GPUs its settings too, as LLVM has them: gfx90a or gfx90a:sramecc+:xnack-. */
typedef struct hexwave_gpu {
    const char *processor;
    char target[48];          /* with the settings that were stated */
    char complete_target[48]; /* with the others too, as GPUs are usually set up */
    uint32_t wave_size;       /* the compiler's default */
    uint32_t lds_bytes, vgprs;
    bool has_clusters;
} hexwave_gpu;

bool hexwave_describe_gpu(const char *target, hexwave_gpu *gpu, hexwave_error *error);
/* Of the targets that these code objects and bundles have code for, finds the newest that runs as many of them as any
 * does. `sizes` may be NULL, for HEXWAVE_SIZE_FROM_HEADERS. False if none has code for a supported target. */
bool hexwave_choose_gpu(const void *const *images, const size_t *sizes, size_t count, hexwave_gpu *gpu);

/* Modules */

typedef struct hexwave_module hexwave_module;

typedef struct hexwave_module_options {
    const char *name;    /* what messages call it; default: the file's path */
    const char *target;  /* for source files; picks among a bundle's targets; overrides a Hexagon file's own */
    const char *kernel;  /* of a host executable's code objects, keeps only those that have it; default: all */
    unsigned hvx_length; /* 64 or 128; default: what the file shows, else 128, or before v66 a failure to run */
    const char *const *compiler_flags; /* more flags for clang, ending in NULL */
    bool forces_hvx_length;            /* use `hvx_length` even if a binary shows that it is for the other */
    unsigned wave_size; /* 32 or 64: what source is compiled for, and a binary's kernels must have; default: any */
} hexwave_module_options;

/* For a size: take it from the headers of the one code object or bundle, which must then be trustworthy. */
#define HEXWAVE_SIZE_FROM_HEADERS SIZE_MAX

/* Loads a code object, an offload bundle, a host executable that holds some, or a Hexagon object or static executable.
 * The bytes are copied. */
hexwave_module *hexwave_module_load(hexwave_device *device, const void *bytes, size_t size,
                                    const hexwave_module_options *options, hexwave_error *error);
/* The same from a file, which may also be source (.cl, .hip, .c, .ll, .s) for the newest clang on PATH. */
hexwave_module *hexwave_module_open(hexwave_device *device, const char *path, const hexwave_module_options *options,
                                    hexwave_error *error);
/* Whether hexwave_module_open would compile the file, which its name decides. */
bool hexwave_is_source(const char *path);
/* The same as hexwave_module_open, from source text.
 * `language` is the suffix that its file would have, without the dot. */
hexwave_module *hexwave_module_compile(hexwave_device *device, const char *source, const char *language,
                                       const hexwave_module_options *options, hexwave_error *error);
void hexwave_module_destroy(hexwave_module *module);
/* The processor alone, and the same with the settings that the options or the code state. */
const char *hexwave_module_target(const hexwave_module *module);
const char *hexwave_module_target_id(const hexwave_module *module);
/* True for a Hexagon executable, which a launch without a kernel name runs from its entry point. */
bool hexwave_module_is_program(const hexwave_module *module);
/* The paths that hexwave_module_open read: the file, what it includes, and Triton's files. NULL past the last. */
const char *hexwave_module_file(const hexwave_module *module, size_t index);
/* Gives the one kernel of a code object what Triton keeps outside it. `json` is the text of Triton's metadata, which
 * fixes the block, shared memory, cluster and global scratch. `signature` is NULL, or has the type of each parameter
 * but the two trailing pointers ("*fp32", "i32") and then NULL. hexwave_module_open finds both beside the file. */
bool hexwave_module_set_triton(hexwave_module *module, const char *json, const char *const *signature,
                               hexwave_error *error);

typedef enum hexwave_parameter_kind {
    HEXWAVE_PARAMETER_VALUE,
    HEXWAVE_PARAMETER_POINTER,
    HEXWAVE_PARAMETER_LOCAL,
    HEXWAVE_PARAMETER_IMAGE,
} hexwave_parameter_kind;

typedef struct hexwave_parameter {
    hexwave_parameter_kind kind;
    const char *name, *type; /* NULL where the file has none */
    uint32_t offset, size;   /* only AMDGPU has an offset */
    bool read_only;
    hexwave_type element; /* of a value, or of what a pointer points to */
    uint32_t alignment;   /* of a struct; 0 where it is not known */
} hexwave_parameter;

/* An AMDGPU kernel, or a Hexagon function, which has only a name and parameters. */
typedef struct hexwave_kernel {
    const char *name;
    const hexwave_parameter *parameters; /* the explicit ones; NULL where neither metadata nor DWARF lists them */
    size_t parameter_count;
    uint32_t required_block[3]; /* zero unless the metadata fixes it */
    uint32_t max_block, vgprs, sgprs, lds_bytes, scratch_bytes;
    uint32_t required_cluster[3]; /* zero unless the metadata fixes it */
    uint32_t wave_size;
    uint32_t agprs; /* from gfx90a on, `vgprs` includes them */
} hexwave_kernel;

/* NULL once `index` is past the last. */
const hexwave_kernel *hexwave_module_kernel(const hexwave_module *module, size_t index);
/* The one that a launch with this `kernel` would run. */
const hexwave_kernel *hexwave_module_find_kernel(const hexwave_module *module, const char *name, hexwave_error *error);

typedef struct hexwave_symbol {
    uint64_t address;
    void *data;
    size_t size;
} hexwave_symbol;

/* Finds a variable that the module defines. A module's constructors run before its first launch or, with no limits and
 * no output, when this is first called; it finds nothing if they fail. */
bool hexwave_module_symbol(const hexwave_module *module, const char *name, hexwave_symbol *symbol);

/* Launches */

typedef enum hexwave_argument_kind {
    HEXWAVE_ARGUMENT_VALUE,  /* `size` bytes at `value` */
    HEXWAVE_ARGUMENT_BUFFER, /* a pointer to `offset` bytes into `buffer` */
    HEXWAVE_ARGUMENT_LOCAL,  /* an OpenCL local pointer to `size` bytes */
    HEXWAVE_ARGUMENT_IMAGE,  /* a descriptor for `buffer`, laid out as `image` says */
} hexwave_argument_kind;

/* A linear image with no padding. `channel_kind` is as in NumPy: 'f', 'i' or 'u'. */
typedef struct hexwave_image {
    uint32_t width, height, depth; /* height and depth are 0 where the image has no such dimension */
    uint8_t channels, channel_bytes;
    char channel_kind;
} hexwave_image;

typedef struct hexwave_argument {
    hexwave_argument_kind kind;
    const void *value;
    size_t size;
    bool is_signed; /* a narrow integer value, which Hexagon sign-extends to a register */
    hexwave_buffer *buffer;
    size_t offset;
    hexwave_image image;
    /* Of the value, or of the buffer's elements. The launch is refused if the parameter has another. */
    hexwave_type type;
} hexwave_argument;

/* An undefined symbol is bound to the buffer. A defined one is filled from it, and copied back unless it is read-only.
 */
typedef struct hexwave_global {
    const char *name;
    hexwave_buffer *buffer;
    hexwave_type type; /* of the buffer's elements, as for an argument */
} hexwave_global;

/* Called about 20 times a second during a long launch, on the thread that started it. False stops the launch. */
typedef struct hexwave_poll {
    bool (*call)(void *context);
    void *context;
} hexwave_poll;

typedef struct hexwave_launch {
    const char *kernel;      /* may be NULL for the only kernel of a code object, and is NULL for a program */
    uint32_t grid[3];        /* workgroups; a zero counts as 1 */
    uint32_t global_size[3]; /* in place of `grid`: work-items, as in OpenCL, so the last workgroup may be partial */
    uint32_t block[3];       /* default: what the metadata or Triton's JSON fixes */
    uint32_t lds_bytes;      /* dynamic shared memory; default: Triton's JSON, else 0 */
    const hexwave_argument *arguments;
    size_t argument_count;
    const hexwave_global *globals;
    size_t global_count;
    const char *const *argv, *const *environment; /* a program's, each ending in NULL */

    uint64_t max_instructions;
    double timeout_seconds;
    bool count_opcodes;
    bool cycles;           /* Hexagon: model timing, and report on it to `output`, stream 2 */
    bool check;            /* look for races, missing waits and undefined values; see hexwave_run */
    bool allow_misaligned; /* Hexagon: carry out scalar accesses that would fault on hardware for their alignment */
    hexwave_sink output;   /* what a kernel prints; dropped by default. A program writes to the process's own files */
    const struct hexwave_inspection *inspection; /* a trace, a profile or watches: see <hexwave/inspect.h> */
    uint32_t cluster[3]; /* gfx1250: workgroups in a cluster, which must divide the grid; default: the metadata's */
    hexwave_poll poll;
} hexwave_launch;

typedef struct hexwave_opcode_count {
    const char *opcode;
    uint64_t count;
} hexwave_opcode_count;

typedef struct hexwave_result {
    int exit_status;       /* a program's */
    uint64_t return_value; /* a Hexagon function's r1:0 */
    uint64_t instructions;
    double seconds;                      /* execution alone */
    const hexwave_opcode_count *opcodes; /* with `count_opcodes`; valid until the module's next launch */
    size_t opcode_count;
    uint64_t packets, cycles, stall_cycles; /* with `cycles` */
} hexwave_result;

/* Returns when the guest has finished. `result` may be NULL. Buffers that share host memory lie as far apart for the
 * guest as they do for the host. With `check`, a guest that has finished may still fail
 * with HEXWAVE_FINDING: its buffers and `result` are then complete, and the message lists the findings. */
bool hexwave_run(hexwave_module *module, const hexwave_launch *launch, hexwave_result *result, hexwave_error *error);
/* For a runtime that loads and unloads as a GPU's does. The first runs the constructors that have yet to run, and the
 * second the destructors of a linked AMDGPU code object. Of `settings`, only the limits, output, poll and globals
 * count. */
bool hexwave_module_construct(hexwave_module *module, const hexwave_launch *settings, hexwave_error *error);
bool hexwave_module_destruct(hexwave_module *module, const hexwave_launch *settings, hexwave_error *error);

/* Disassembly and coverage */

/* Writes the instruction or packet at the start of `code` as LLVM prints it, and returns its size in bytes.
 * Returns 0 if it does not decode. `target` must be one for which hexwave_check_target holds. */
size_t hexwave_disassemble(const char *target, const void *code, size_t size, uint64_t address, char *text,
                           size_t capacity);
bool hexwave_check_target(const char *target, hexwave_error *error);
/* The same two, for code of a wave size: 32, 64, or 0 for the target's usual one. */
size_t hexwave_disassemble_wave(const char *target, unsigned wave_size, const void *code, size_t size, uint64_t address,
                                char *text, size_t capacity);
bool hexwave_check_wave_size(const char *target, unsigned wave_size, hexwave_error *error);
/* Writes a listing of all the module's code. */
void hexwave_module_disassemble(const hexwave_module *module, hexwave_sink sink);

typedef struct hexwave_opcode {
    const char *name;
    bool vector;       /* it works on vector registers */
    bool executed;     /* it has semantics */
    bool vectorised;   /* a vector host has a kernel for it */
    bool exact;        /* public sources fix every bit of its result */
    bool out_of_scope; /* graphics, supervisor mode and the like: refused by design */
} hexwave_opcode;

typedef void hexwave_opcode_visitor(void *context, const hexwave_opcode *opcode);

/* Visit each opcode of a target, each that it has in a wave size, or each that a module uses, once. */
bool hexwave_target_opcodes(const hexwave_device *device, const char *target, hexwave_opcode_visitor *visit,
                            void *context, hexwave_error *error);
bool hexwave_wave_opcodes(const hexwave_device *device, const char *target, unsigned wave_size,
                          hexwave_opcode_visitor *visit, void *context, hexwave_error *error);
bool hexwave_module_opcodes(const hexwave_module *module, hexwave_opcode_visitor *visit, void *context,
                            hexwave_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
