#include "kernels/simulator/runtime/runtime.h"

#include <algorithm>

using namespace millrace::sim;

namespace {

std::uint64_t freeBytes(const Runtime& runtime) {
    return runtime.current.memoryBytes - std::min(runtime.current.memoryBytes, runtime.memory.deviceBytes());
}

cudaError_t allocate(void** pointer, std::size_t bytes, MemoryKind kind) {
    return call([&](Runtime& runtime) {
        out(pointer) = nullptr;
        if (bytes == 0)
            return;
        ++runtime.calls.allocations;
        if (countDown(runtime.current.failAllocation))
            throw CallError{cudaErrorMemoryAllocation,
                            text("an allocation of ", bytes, " bytes was made to fail"), Problem::Injected};
        // Frees that wait in deferred streams would have happened by now on a real device.
        if (kind != MemoryKind::Pinned && bytes > freeBytes(runtime))
            runtime.waitForAll();
        const bool fits = kind == MemoryKind::Pinned || bytes <= freeBytes(runtime);
        const Region* region = fits ? runtime.memory.allocate(bytes, kind, runtime.random) : nullptr;
        if (!region)
            throw CallError{cudaErrorMemoryAllocation,
                            text(bytes, " bytes were asked for, and ", freeBytes(runtime),
                                 " of the device's ", runtime.current.memoryBytes, " are free")};
        *pointer = reinterpret_cast<void*>(region->address);
    });
}

/// Why `function` may not release `pointer`, or nothing if it may.
std::optional<CallError> refusal(const Runtime& runtime, const char* function, const void* pointer,
                                 std::initializer_list<MemoryKind> kinds) {
    const Region* region = runtime.memory.find(addressOf(pointer));
    if (region && region->address == addressOf(pointer) &&
        std::ranges::find(kinds, region->kind) != kinds.end())
        return std::nullopt;
    if (runtime.memory.explain(addressOf(pointer)).problem == Problem::Freed)
        return CallError{cudaErrorInvalidValue, text(function, " of memory that was already freed"),
                         Problem::Freed};
    return CallError{cudaErrorInvalidValue, text(function, " of ", pointer,
                                                 ", which is not the start of an allocation of its kind")};
}

/// Waits for the whole device, as NVIDIA's runtime does. A broken device still gives its memory back.
cudaError_t release(const char* function, void* pointer, std::initializer_list<MemoryKind> kinds) {
    if (!pointer)
        return call([](Runtime&) {});
    cudaDeviceSynchronize();
    return call(
        [&](Runtime& runtime) {
            if (const auto error = refusal(runtime, function, pointer, kinds))
                throw CallError(*error);
            runtime.memory.release(addressOf(pointer));
            runtime.throwIfBroken();
        },
        WhenBroken::Proceed);
}

/// Advice changes no result, but it must be about managed memory.
cudaError_t advise(const void* pointer, std::size_t bytes) {
    return call([&](Runtime& runtime) {
        const Region* region = runtime.memory.find(addressOf(pointer));
        if (!region || !region->holds(addressOf(pointer), bytes) || !region->managed())
            throw CallError{cudaErrorInvalidValue,
                            "the range is not inside one allocation of managed memory"};
    });
}

} // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return allocate(pointer, bytes, MemoryKind::Device);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) {
    return allocate(pointer, bytes, MemoryKind::Device);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    constexpr std::size_t rowAlignment = 512;
    std::size_t bytes = 0;
    const std::size_t row = (width + rowAlignment - 1) / rowAlignment * rowAlignment;
    if (!pitch || row < width || __builtin_mul_overflow(row, height, &bytes))
        return call([](Runtime&) { throw CallError{cudaErrorInvalidValue}; });
    *pitch = row;
    return allocate(pointer, bytes, MemoryKind::Device);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned) {
    return allocate(pointer, bytes, MemoryKind::Managed);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return allocate(pointer, bytes, MemoryKind::Pinned);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) {
    return allocate(pointer, bytes, MemoryKind::Pinned);
}

cudaError_t cudaFree(void* pointer) {
    return release("cudaFree", pointer, {MemoryKind::Device, MemoryKind::Managed});
}

cudaError_t cudaFreeHost(void* pointer) {
    return release("cudaFreeHost", pointer, {MemoryKind::Pinned});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    if (!pointer || call([](Runtime&) {}) != cudaSuccess)
        return cudaFree(pointer);
    return call([&](Runtime& runtime) {
        if (const auto error = refusal(runtime, "cudaFreeAsync", pointer, {MemoryKind::Device}))
            throw CallError(*error);
        runtime.enqueue(stream, [&runtime, pointer] {
            if (const auto error = refusal(runtime, "cudaFreeAsync", pointer, {MemoryKind::Device}))
                throw Fault(error->problem, error->detail);
            runtime.memory.release(addressOf(pointer));
        });
    });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
    return call([&](Runtime& runtime) {
        if (!pointer || bytes == 0 || runtime.memory.isDeviceAddress(addressOf(pointer)))
            throw CallError{cudaErrorInvalidValue};
        if (runtime.memory.find(addressOf(pointer)) || runtime.memory.find(addressOf(pointer) + bytes - 1))
            throw CallError{cudaErrorHostMemoryAlreadyRegistered};
        runtime.memory.adopt(pointer, bytes);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return release("cudaHostUnregister", pointer, {MemoryKind::Registered});
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) {
    return call([&](Runtime& runtime) {
        const Region* region = runtime.memory.find(addressOf(host));
        if (!region || !region->onHost())
            throw CallError{cudaErrorInvalidValue, "cudaHostGetDevicePointer of memory that is not pinned"};
        out(device) = host;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return call([&](Runtime& runtime) {
        const Region* region = runtime.memory.find(addressOf(pointer));
        out(attributes) = {};
        attributes->type = !region             ? cudaMemoryTypeUnregistered
                           : region->onHost()  ? cudaMemoryTypeHost
                           : region->managed() ? cudaMemoryTypeManaged
                                               : cudaMemoryTypeDevice;
        attributes->devicePointer = region ? const_cast<void*>(pointer) : nullptr;
        attributes->hostPointer =
            attributes->type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(pointer);
    });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return call([&](Runtime& runtime) {
        out(free) = freeBytes(runtime);
        out(total) = runtime.current.memoryBytes;
    });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation, unsigned, cudaStream_t) {
    return advise(pointer, bytes);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
    return advise(pointer, bytes);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int, cudaStream_t) {
    return advise(pointer, bytes);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, int) {
    return advise(pointer, bytes);
}
#endif

// Every pool is the device's memory itself. Nothing is cached, so that a use after cudaFreeAsync is caught.

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
    return call([&](Runtime& runtime) { out(pool) = reinterpret_cast<cudaMemPool_t>(&runtime.memory); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
    return cudaDeviceGetDefaultMemPool(pool, 0);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) {
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t, cudaStream_t stream) {
    return cudaMallocAsync(pointer, bytes, stream);
}
