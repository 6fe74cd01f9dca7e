/* HIP asks what the GPU is before it shows any code, so the code is sought in the process's files. */
#include "bindings/hsa/target.h"

#include "bindings/hsa/runtime.h"
#include "emu/support/elf_file.h"
#include "emu/support/target_name.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXECUTABLE "/proc/self/exe"

/* Libraries such as rocBLAS are too large to read. {0} if the file cannot be mapped. */
static struct file map_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (struct file){0};
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes == MAP_FAILED ? (struct file){0} : (struct file){bytes, size};
}

static bool choose_for_file(struct file content, hexwave_gpu *gpu)
{
    struct elf_file file = {0};
    bool is_chosen = false;
    if (content.bytes && elf_file_open(&file, content, &(hexwave_error){0})) {
        const struct elf_section *bundles = &file.sections[elf_section_named(&file, ".hip_fatbin")];
        is_chosen = bundles->bytes &&
                    hexwave_choose_gpu((const void *[]){bundles->bytes}, &(size_t){bundles->header.sh_size}, 1, gpu);
    }
    elf_file_close(&file);
    return is_chosen;
}

/* The executable comes first, and has no name. */
static int consult_object(struct dl_phdr_info *object, size_t size, void *gpu)
{
    (void)size;
    const bool is_executable = !*object->dlpi_name;
    struct file content = map_file(is_executable ? EXECUTABLE : object->dlpi_name);
    const bool is_chosen = choose_for_file(content, gpu);
    file_close(&content);
    return is_chosen && is_executable;
}

/* HIP would only give each launch an error, which few programs look at. */
static void check_executable(const hexwave_gpu *gpu)
{
    struct file content = map_file(EXECUTABLE);
    hexwave_gpu best;
    hexwave_error error;
    if (choose_for_file(content, &best) && strcmp(best.complete_target, gpu->complete_target) != 0) {
        hexwave_module_options options = {.name = program_invocation_short_name, .target = gpu->complete_target};
        hexwave_module *module = hexwave_module_load(runtime.device, content.bytes, content.size, &options, &error);
        if (!module)
            exit_for_want_of_code(gpu, &error);
        hexwave_module_destroy(module);
    }
    file_close(&content);
}

hexwave_gpu choose_gpu(void)
{
    hexwave_gpu gpu = {.target = ROCM_DEFAULT_TARGET};
    if (session_target()) {
        gpu = gpu_that_runs(session_target());
        check_executable(&gpu);
        return gpu;
    }
    dl_iterate_phdr(consult_object, &gpu);
    return gpu_that_runs(gpu.target);
}
