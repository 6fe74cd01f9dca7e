/* What only AMD's own runtime has. The first argument names a part, which prints what it found. */
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

#define CHECK(call)                                             \
    do {                                                        \
        if (hipError_t result = (call)) {                       \
            printf("%s: %s\n", #call, hipGetErrorName(result)); \
            exit(9);                                            \
        }                                                       \
    } while (0)

/* From headers that Triton's wheel lacks. */
extern "C" {
int hiprtcCreateProgram(void **, const char *, const char *, int, const char **, const char **);
int hiprtcCompileProgram(void *, int, const char **);
int hiprtcGetCodeSize(void *, size_t *);
int hiprtcGetCode(void *, char *);
}

template <class T> static T *zeroed(size_t count)
{
    T *memory;
    CHECK(hipMalloc(&memory, count * sizeof(T)));
    CHECK(hipMemset(memory, 0, count * sizeof(T)));
    return memory;
}

template <class T> static T fetch(const T *address)
{
    T value;
    CHECK(hipMemcpy(&value, address, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

static int *pinned_words()
{
    int *words;
    CHECK(hipHostMalloc(&words, 4 * sizeof(int)));
    return (int *)memset(words, 0, 4 * sizeof(int));
}

__global__ void scale_and_add(int *value, int factor, int addend) { *value = *value * factor + addend; }

static void graph()
{
    int *value = zeroed<int>(1), *seen = pinned_words();
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t instance;
    CHECK(hipDeviceSynchronize());
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    scale_and_add<<<1, 1, 0, stream>>>(value, 1, 1);
    scale_and_add<<<1, 1, 0, stream>>>(value, 10, 0);
    CHECK(hipMemcpyAsync(seen, value, sizeof(int), hipMemcpyDeviceToHost, stream));
    CHECK(hipLaunchHostFunc(stream, [](void *seen) { printf("%d ", *(int *)seen); }, seen));
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
    printf("%d ", fetch(value));
    for (int i = 0; i < 3; i++)
        CHECK(hipGraphLaunch(instance, stream));
    CHECK(hipStreamSynchronize(stream));
}

static void compiled()
{
    void *program;
    size_t size;
    hiprtcCreateProgram(&program, "extern \"C\" __global__ void sum(int *to) { atomicAdd(to, threadIdx.x); }",
                        "sum.hip", 0, nullptr, nullptr);
    if (hiprtcCompileProgram(program, 0, nullptr) || hiprtcGetCodeSize(program, &size))
        exit(9);
    std::vector<char> code(size);
    hiprtcGetCode(program, code.data());
    hipModule_t module;
    hipFunction_t function;
    int *sum = zeroed<int>(1);
    void *values[] = {&sum};
    CHECK(hipModuleLoadData(&module, code.data()));
    CHECK(hipModuleGetFunction(&function, module, "sum"));
    CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 100, 1, 1, 0, nullptr, values, nullptr));
    printf("%d", fetch(sum));
    CHECK(hipModuleUnload(module));
}

static void occupancy()
{
    int by_waves, by_lds;
    CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&by_waves, scale_and_add, 256, 0));
    CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&by_lds, scale_and_add, 256, 20000));
    printf("%d %d", by_waves, by_lds);
}

static void pool()
{
    hipStream_t stream = new_stream();
    hipMemPool_t pool;
    int *value;
    uint64_t used;
    CHECK(hipDeviceGetDefaultMemPool(&pool, 0));
    CHECK(hipMallocAsync((void **)&value, 4096, stream));
    CHECK(hipMemsetD32Async(value, 6, 1024, stream));
    scale_and_add<<<1, 1, 0, stream>>>(value + 1023, 7, 0);
    CHECK(hipStreamSynchronize(stream));
    CHECK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
    printf("%d %d", fetch(value + 1023), (int)used);
    CHECK(hipFreeAsync(value, stream));
}

__global__ void add_row_number(char *rows, size_t pitch)
{
    ((int *)(rows + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x;
}

/* Copies of each size take another path through the runtime, as do those of pinned memory. */
static void pitched()
{
    for (int height : {3, 3000}) {
        std::vector<int> plain(100 * height);
        int *pinned;
        CHECK(hipHostMalloc(&pinned, plain.size() * sizeof(int)));
        for (int *values : {plain.data(), pinned}) {
            char *rows;
            size_t pitch, wrong = 0;
            std::iota(values, values + plain.size(), 0);
            CHECK(hipMallocPitch((void **)&rows, &pitch, 400, height));
            CHECK(hipMemcpy2D(rows, pitch, values, 400, 400, height, hipMemcpyHostToDevice));
            add_row_number<<<height, 100>>>(rows, pitch);
            CHECK(hipMemcpy2D(values, 400, rows, pitch, 400, height, hipMemcpyDeviceToHost));
            for (int i = 0; i < 100 * height; i++)
                wrong += values[i] != i + i / 100;
            printf("%zu %zu ", pitch, wrong);
        }
    }
}

static void large_copies()
{
    std::vector<int> from(5 << 20), to(from.size());
    std::iota(from.begin(), from.end(), 0);
    int *first = zeroed<int>(from.size()), *second = zeroed<int>(from.size());
    CHECK(hipMemcpy(first, from.data() + 1, (from.size() - 1) * sizeof(int), hipMemcpyHostToDevice));
    CHECK(hipMemcpy(second + 1, first, (from.size() - 1) * sizeof(int), hipMemcpyDeviceToDevice));
    CHECK(hipMemcpy(to.data(), second, from.size() * sizeof(int), hipMemcpyDeviceToHost));
    printf("%d ", from == to);
    CHECK(hipHostRegister(to.data(), 4 * sizeof(int), 0));
    scale_and_add<<<1, 1>>>(&to[3], 5, 1);
    CHECK(hipDeviceSynchronize());
    CHECK(hipHostUnregister(to.data()));
    printf("%d", to[3]);
}

/* Each workgroup reads what its opposite wrote before the grid's barrier. */
__global__ void mirror(int *marks, int *right)
{
    if (threadIdx.x == 0)
        marks[blockIdx.x] = blockIdx.x + 1;
    __ockl_grid_sync();
    if (threadIdx.x == 0)
        atomicAdd(right, marks[gridDim.x - 1 - blockIdx.x] == gridDim.x - blockIdx.x);
}

static void cooperative()
{
    int each, processors;
    CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, mirror, 64, 0));
    CHECK(hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, 0));
    int *marks = zeroed<int>(each * processors), *right = zeroed<int>(1);
    void *values[] = {&marks, &right};
    CHECK(hipLaunchCooperativeKernel((void *)mirror, each * processors, 64, values, 0, nullptr));
    printf("%d", each * processors >= 16 && fetch(right) == each * processors);
}

/* Large blocks come from the host, while the kernel runs. */
__global__ void use_heap(unsigned long *total, int words, int overrun)
{
    int *volatile block = (int *)malloc(words * sizeof(int));
    for (int i = 0; i < words + overrun; i++)
        block[i] = i;
    unsigned long sum = 0;
    for (int i = 0; i < words; i++)
        sum += block[i];
    atomicAdd(total, sum);
    free(block);
}

static void heap()
{
    for (int words : {10, 10000}) {
        unsigned long *total = zeroed<unsigned long>(1);
        use_heap<<<4, 8>>>(total, words, 0);
        printf("%lu ", fetch(total));
    }
}

static void heap_overrun()
{
    use_heap<<<1, 1>>>(zeroed<unsigned long>(1), 1 << 20, 1);
    CHECK(hipDeviceSynchronize());
}

__global__ void count_aloud()
{
    if (threadIdx.x % 32 == 0)
        printf("%d\n", (blockIdx.x * blockDim.x + threadIdx.x) / 32);
}

/* There are more waves than the runtime has hostcall packets for. */
static void chatter()
{
    count_aloud<<<500, 128>>>();
    CHECK(hipDeviceSynchronize());
}

__device__ static void await(int *word, int value)
{
    while (__hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) != value) {
    }
}

__device__ static void post(int *word, int value)
{
    __hip_atomic_store(word, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

__global__ void serve(int *words, int **late)
{
    post(&words[0], 1);
    await(&words[1], 1);
    (*late)[blockIdx.x] = blockIdx.x * 2;
}

/* The kernel is known to be running when the host allocates the memory that it then writes. */
static void waits_for_host()
{
    int *words = pinned_words(), **late = (int **)pinned_words(), *doomed = zeroed<int>(1);
    hipStream_t stream = new_stream();
    CHECK(hipDeviceSynchronize());
    serve<<<22, 1, 0, stream>>>(words, late);
    while (!__atomic_load_n(&words[0], __ATOMIC_ACQUIRE)) {
    }
    printf("%s ", hipGetErrorName(hipStreamQuery(stream)));
    for (int i = 0; i < 100; i++)
        CHECK(hipMalloc(late, 22 * sizeof(int)));
    scale_and_add<<<1, 1>>>(doomed, 1, 5);
    printf("%d ", fetch(doomed));
    __atomic_store_n(&words[1], 1, __ATOMIC_RELEASE);
    CHECK(hipStreamSynchronize(stream));
    printf("%d", fetch(*late + 21));
}

__global__ void rally(int *ball, int first)
{
    for (int turn = first; turn < 10; turn += 2) {
        await(ball, turn);
        post(ball, turn + 1);
    }
}

static void waits_for_stream()
{
    int *ball = zeroed<int>(1);
    CHECK(hipDeviceSynchronize());
    rally<<<1, 1, 0, new_stream()>>>(ball, 1);
    rally<<<1, 1, 0, new_stream()>>>(ball, 0);
    CHECK(hipDeviceSynchronize());
    printf("%d", fetch(ball));
}

/* Nothing on either stream can start until the host writes. */
static void ordered_streams()
{
    int *value = zeroed<int>(1), *words = pinned_words();
    hipStream_t first = new_stream(), second = new_stream();
    hipEvent_t start, middle;
    float milliseconds;
    CHECK(hipDeviceSynchronize());
    CHECK(hipEventCreate(&start));
    CHECK(hipEventCreate(&middle));
    CHECK(hipEventRecord(start, first));
    CHECK(hipStreamWaitValue32(first, words, 1, hipStreamWaitValueEq));
    scale_and_add<<<1, 1, 0, first>>>(value, 1, 4);
    CHECK(hipEventRecord(middle, first));
    CHECK(hipStreamWaitEvent(second, middle, 0));
    scale_and_add<<<1, 1, 0, second>>>(value, 10, 2);
    CHECK(hipMemcpyAsync(words + 1, value, sizeof(int), hipMemcpyDeviceToHost, second));
    printf("%s ", hipGetErrorName(hipStreamQuery(second)));
    __atomic_store_n(words, 1, __ATOMIC_RELEASE);
    CHECK(hipStreamSynchronize(second));
    CHECK(hipEventElapsedTime(&milliseconds, start, middle));
    printf("%d %d", words[1], milliseconds > 0);
}

static void endless()
{
    rally<<<1, 1>>>(zeroed<int>(1), 1);
    CHECK(hipDeviceSynchronize());
}

static void shared_with_another_process()
{
    hipIpcMemHandle_t handle;
    printf("%d", hipIpcGetMemHandle(&handle, zeroed<int>(1)) != hipSuccess);
}

int main(int, char **argv)
{
#define PART(name)  \
    {               \
        #name, name \
    }
    const struct {
        const char *name;
        void (*run)();
    } parts[] = {PART(graph),
                 PART(compiled),
                 PART(occupancy),
                 PART(pool),
                 PART(pitched),
                 PART(large_copies),
                 PART(cooperative),
                 PART(heap),
                 PART(heap_overrun),
                 PART(chatter),
                 PART(waits_for_host),
                 PART(waits_for_stream),
                 PART(ordered_streams),
                 PART(endless),
                 PART(shared_with_another_process)};
    for (; *++argv; puts(""))
        for (auto part : parts)
            if (!strcmp(part.name, *argv))
                part.run();
}
