#include "kernels/simulator/machine/counters.h"
#include "kernels/simulator/machine/tracer.h"
#include "kernels/simulator/recorder.h"
#include "kernels/simulator/runtime/runtime.h"

#include <algorithm>
#include <cstring>

using namespace millrace::sim;

namespace {

constexpr std::size_t keptLaunches = 4096;

/// What `<<< >>>` was given. They nest when an argument's expression launches a kernel itself.
struct Configuration {
    dim3 grid, block;
    std::size_t sharedBytes;
    cudaStream_t stream;
};

std::vector<Configuration>& configurations() {
    thread_local std::vector<Configuration> stack;
    return stack;
}

unsigned maxThreads(const Program& program) {
    return program.maxThreads ? std::min(program.maxThreads, limit::threadsPerBlock) : limit::threadsPerBlock;
}

unsigned maxDynamicSharedBytes(const Kernel& kernel) {
    const unsigned taken = std::min(kernel.program->staticSharedBytes, limit::sharedBytes);
    return kernel.maxDynamicSharedBytes.value_or(limit::sharedBytes - taken);
}

void checkLimits(const Kernel& kernel, const Shape& shape, std::size_t sharedBytes) {
    const Program& program = *kernel.program;
    const auto refuse = [&](cudaError_t code, const std::string& why) {
        throw CallError{code, text("launch of kernel ", shortName(program.name), " with ", why),
                        Problem::LaunchLimit};
    };
    const auto checkSize = [&](const char* what, const Dimensions& size, const Dimensions& largest) {
        if (std::ranges::find(size, 0U) != size.end())
            refuse(cudaErrorInvalidConfiguration, text("an empty ", what, ' ', coordinates(size)));
        if (!std::ranges::equal(size, largest, std::less_equal()))
            refuse(cudaErrorInvalidConfiguration,
                   text("a ", what, " of ", coordinates(size), ": the limit is ", coordinates(largest)));
    };
    checkSize("grid", shape.grid, limit::grid);
    checkSize("block", shape.block, limit::block);
    if (shape.threads() > maxThreads(program))
        refuse(shape.threads() > limit::threadsPerBlock ? cudaErrorInvalidConfiguration
                                                        : cudaErrorInvalidValue,
               text(shape.threads(), " threads a block: the limit is ", maxThreads(program)));
    if (program.staticSharedBytes > limit::sharedBytes)
        refuse(cudaErrorInvalidValue,
               text(program.staticSharedBytes, " bytes of static shared memory: the limit is ",
                    limit::sharedBytes));
    if (sharedBytes > maxDynamicSharedBytes(kernel))
        refuse(cudaErrorInvalidValue, text(sharedBytes, " bytes of dynamic shared memory: the limit is ",
                                           maxDynamicSharedBytes(kernel)));
}

std::vector<std::byte> packArguments(const Program& program, void** values) {
    std::vector<std::byte> packed(program.argumentBytes);
    for (const Extent& place : program.routines.back().parameters) {
        if (!values || !*values)
            throw CallError{cudaErrorInvalidValue,
                            text("launch of kernel ", shortName(program.name), " without its arguments")};
        std::memcpy(packed.data() + place.offset, *values++, place.bytes);
    }
    return packed;
}

/// Null unless the calling thread records.
std::shared_ptr<RecordedLaunch> recordOf(const Kernel& kernel, const Shape& shape) {
    Recorder* recorder = Recorder::current();
    if (recorder == nullptr || recorder->launches.size() == Recorder::mostLaunches)
        return nullptr;
    const auto& record = recorder->launches.emplace_back(std::make_shared<RecordedLaunch>());
    record->sharedBytes = kernel.program->staticSharedBytes + shape.dynamicSharedBytes;
    record->residentBlocks = occupancy(shape.threads(), record->sharedBytes);
    record->ptx = text(".entry ", kernel.name, '\n', kernel.module->syntax().functions.at(kernel.name).body);
    record->source = kernel.linked ? "" : recorder->source;
    return record;
}

void execute(Runtime& runtime, const Program& program, const Shape& shape, std::span<std::byte> arguments,
             RecordedLaunch* record) {
    Settings settings = runtime.current;
    settings.count = settings.count || record != nullptr;
    Launch launch{
        program, shape, arguments, runtime.memory, settings, runtime.random, [&](const Finding& warning) {
            runtime.record(warning);
        }};
    ++runtime.kernelsRun;
    std::optional<Tracer> tracer;
    if (record != nullptr)
        tracer.emplace(*record, launch);
    launch.run();
    if (record != nullptr)
        record->report = reportOf(launch);
    if (!runtime.current.count)
        return;
    if (runtime.launches.size() == keptLaunches)
        runtime.launches.pop_front();
    runtime.launches.push_back(reportOf(launch));
    if (runtime.onLaunch)
        runtime.onLaunch(runtime.launches.back());
}

} // namespace

Recorder*& Recorder::current() {
    thread_local Recorder* recorder = nullptr;
    return recorder;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** values, size_t sharedBytes,
                             cudaStream_t stream) {
    return call([&](Runtime& runtime) {
        Kernel& kernel = runtime.kernel(function);
        const Program& program = runtime.program(kernel);
        const Shape shape{{grid.x, grid.y, grid.z},
                          {block.x, block.y, block.z},
                          static_cast<std::uint32_t>(sharedBytes),
                          static_cast<std::uint32_t>((runtime.stackBytes + 15) / 16 * 16),
                          runtime.multiprocessors()};
        checkLimits(kernel, shape, sharedBytes);
        ++runtime.calls.launches;
        const bool doomed = countDown(runtime.current.failLaunch);
        // A library is unloaded only once the device is idle, so the program outlives this work.
        runtime.enqueue(stream, [&runtime, &program, shape, doomed, record = recordOf(kernel, shape),
                                 arguments = packArguments(program, values)]() mutable {
            if (doomed)
                throw Fault(Problem::Injected,
                            text("the launch of kernel ", shortName(program.name), " was made to fail"));
            execute(runtime, program, shape, arguments, record.get());
        });
        ++kernel.launches;
    });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** values) {
    if (!config)
        return call([](Runtime&) { throw CallError{cudaErrorInvalidValue}; });
    return cudaLaunchKernel(function, config->gridDim, config->blockDim, values, config->dynamicSmemBytes,
                            config->stream);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    configurations().push_back({grid, block, sharedBytes, stream});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
    if (configurations().empty())
        return lastError() = cudaErrorMissingConfiguration;
    const Configuration top = configurations().back();
    configurations().pop_back();
    *grid = top.grid;
    *block = top.block;
    *sharedBytes = top.sharedBytes;
    *static_cast<cudaStream_t*>(stream) = top.stream;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** values, size_t sharedBytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, values, sharedBytes, stream);
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return call([&](Runtime& runtime) {
        Kernel& kernel = runtime.kernel(function);
        const Program& program = runtime.program(kernel);
        out(attributes) = {};
        attributes->ptxVersion = attributes->binaryVersion = 75;
        attributes->sharedSizeBytes = program.staticSharedBytes;
        attributes->localSizeBytes = program.stackBytes;
        attributes->maxThreadsPerBlock = static_cast<int>(maxThreads(program));
        attributes->maxDynamicSharedSizeBytes = static_cast<int>(maxDynamicSharedBytes(kernel));
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return call([&](Runtime& runtime) {
        Kernel& kernel = runtime.kernel(function);
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
            return;
        if (value < 0 || value + runtime.program(kernel).staticSharedBytes > limit::sharedBytesOptIn)
            throw CallError{
                cudaErrorInvalidValue,
                text(value, " bytes of dynamic shared memory: a block's limit is ", limit::sharedBytesOptIn),
                Problem::LaunchLimit};
        kernel.maxDynamicSharedBytes = value;
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
    return call([&](Runtime& runtime) { runtime.kernel(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
    return call([&](Runtime& runtime) {
        const Program& program = runtime.program(runtime.kernel(function));
        out(blocks) = static_cast<int>(occupancy(threads, program.staticSharedBytes + sharedBytes));
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}
