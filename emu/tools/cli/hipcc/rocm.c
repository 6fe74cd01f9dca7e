#include "emu/tools/cli/hipcc/rocm.h"

#include "emu/support/error.h"
#include "emu/support/process.h"
#include "emu/support/text.h"
#include "emu/tools/cli/installation.h"
#include "semantics/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OLDEST_HIP = 6 };

/* Sets `path`, and says whether there is such a file. */
static bool has(const char *folder, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

static long version_number(struct file header, const char *name)
{
    const char *found = memmem(header.bytes, header.size, name, strlen(name));
    char digits[16] = "";
    if (found) {
        const size_t left = (size_t)((const char *)header.bytes + header.size - found) - strlen(name);
        memcpy(digits, found + strlen(name), left < sizeof digits ? left : sizeof digits - 1);
    }
    return strtol(digits, NULL, 10);
}

static void take_headers(struct rocm *rocm, const char *root)
{
    char path[PATH_MAX];
    struct file header;
    if (*rocm->root || !has(root, "include/hip/hip_version.h", path) || !file_open(path, &header, &(hexwave_error){0}))
        return;
    const long major = version_number(header, "#define HIP_VERSION_MAJOR");
    if (major >= OLDEST_HIP && realpath(root, rocm->root))
        snprintf(rocm->version, sizeof rocm->version, "%ld.%ld.%ld", major,
                 version_number(header, "#define HIP_VERSION_MINOR"),
                 version_number(header, "#define HIP_VERSION_PATCH"));
    file_close(&header);
}

static bool knows_targets(const char *library, const struct string_list *targets)
{
    char name[NAME_MAX], path[PATH_MAX];
    for (size_t i = 0; i < targets->count; i++) {
        const char *number = after_prefix(targets->items[i], "gfx") ?: "";
        snprintf(name, sizeof name, "oclc_isa_version_%.*s.bc", (int)strcspn(number, ":"), number);
        if (!has(library, name, path))
            return false;
    }
    return true;
}

/* AMD's packages and conda-forge's have it in different places. */
static void take_device_library(struct rocm *rocm, const char *root, const struct string_list *targets)
{
    static const char *const places[] = {"amdgcn/bitcode", "lib/amdgcn/bitcode"};
    char folder[PATH_MAX];
    for (size_t i = 0; i < ARRAY_LEN(places) && !*rocm->device_library; i++)
        if (has(root, places[i], folder) && knows_targets(folder, targets))
            rocm->has_controls = realpath(folder, rocm->device_library);
}

static void take_rocm(struct rocm *rocm, const char *root, const struct string_list *targets)
{
    char path[PATH_MAX];
    if (!root || !*root)
        return;
    take_headers(rocm, root);
    take_device_library(rocm, root, targets);
    if (!*rocm->runtime && has(root, "lib/libamdhip64.so", path) && has(root, "lib", path) &&
        !realpath(path, rocm->runtime))
        *rocm->runtime = '\0';
}

/* Importing Triton would take a second. The current folder is no place to look. */
static void take_triton(struct rocm *rocm, const char *python)
{
    static const char script[] = "import sys; sys.path = [each for each in sys.path if each]; import importlib.util; "
                                 "print(importlib.util.find_spec('triton').submodule_search_locations[0], end='')";
    struct file said = {0};
    int status;
    char root[PATH_MAX], path[PATH_MAX];
    if (process_run((char *[]){(char *)python, "-c", (char *)script, NULL}, &status, &said) == 0 && status == 0 &&
        said.size > 0) {
        const uint8_t *end = said.bytes + said.size, *warnings_end = memrchr(said.bytes, '\n', said.size);
        const uint8_t *start = warnings_end ? warnings_end + 1 : said.bytes;
        snprintf(root, sizeof root, "%.*s/backends/amd", (int)(end - start), (const char *)start);
        take_headers(rocm, root);
        if (!*rocm->device_library && has(root, "lib/ocml.bc", path))
            has(root, "lib", rocm->device_library);
    }
    file_close(&said);
}

static bool can_compile(const struct rocm *rocm) { return *rocm->root && *rocm->device_library; }

static bool fail_missing(const struct rocm *rocm, const struct string_list *targets, hexwave_error *error)
{
    fail(error, HEXWAVE_BAD_INPUT, "hipcc cannot find ");
    if (!*rocm->root)
        error_add(error, "the headers of HIP %d or later%s", OLDEST_HIP, *rocm->device_library ? "" : ", nor ");
    if (!*rocm->device_library)
        error_add(error, "AMD's device library for");
    for (size_t i = 0; !*rocm->device_library && i < targets->count; i++)
        error_add(error, " %s", targets->items[i]);
    error_add(error, "\n  `python3 -m pip install triton` gives both, for every target\n  or install AMD's packages "
                     "hip-dev and rocm-device-libs, and set ROCM_PATH unless they are in /opt/rocm");
    return false;
}

bool find_rocm(struct rocm *rocm, const char *given, const struct string_list *targets, hexwave_error *error)
{
    *rocm = (struct rocm){0};
    const char *named = given ?: getenv("ROCM_PATH");
    if (named && *named) {
        if (access(named, F_OK) != 0)
            return fail(error, HEXWAVE_BAD_INPUT, "%s names %s, which does not exist",
                        given ? "--rocm-path" : "ROCM_PATH", named);
        take_rocm(rocm, named, targets);
    } else {
        take_rocm(rocm, getenv("CONDA_PREFIX"), targets);
        take_rocm(rocm, "/opt/rocm", targets);
    }

    char folder[PATH_MAX], python[PATH_MAX];
    if (!can_compile(rocm) && find_command_folder(folder, error) && has(folder, "python3", python))
        take_triton(rocm, python); /* of the environment that hexwave's wheel is in */
    if (!can_compile(rocm))
        take_triton(rocm, "python3");
    return (can_compile(rocm) || fail_missing(rocm, targets, error)) &&
           (*rocm->runtime || find_installed("hip", rocm->runtime, error));
}
