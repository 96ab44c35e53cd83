#include "kernels/cuda/fourier.h"

#include "kernels/libraries/shared_library.h"
#include "kernels/out_of_memory.h"

#include <cufft.h>

#include <algorithm>
#include <bit>

namespace millrace::cuda {
namespace {

const SharedLibrary& library() {
    static const SharedLibrary cufft(MILLRACE_CUFFT_FOLDER, "libcufft.so." + std::to_string(CUFFT_VER_MAJOR),
                                     "A spectrum on the GPU needs cuFFT",
                                     "`millrace doctor` says how to install it.");
    return cufft;
}

#define CUFFT(function) MILLRACE_FUNCTION(library(), function)

void check(cufftResult result, const char* doing) {
    if (result == CUFFT_ALLOC_FAILED)
        throw OutOfDeviceMemory(std::string("cuFFT ran out of memory while ") + doing + ".");
    if (result != CUFFT_SUCCESS)
        throw DeviceError("cuFFT failed with cufftResult " + std::to_string(result) + " while " + doing +
                          ".");
}

} // namespace

/// With no layout given, cuFFT reads frames end to end and writes `size / 2 + 1` bins for each.
class Fourier::Plan {
public:
    Plan(int32_t size, int32_t frames) : destroy_(CUFFT(cufftDestroy)) {
        check(CUFFT(cufftPlanMany)(&handle_, 1, &size, nullptr, 1, size, nullptr, 1, size / 2 + 1, CUFFT_D2Z,
                                   frames),
              "planning");
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { destroy_(handle_); }

    void run(cudaStream_t stream, double* samples, cufftDoubleComplex* bins) const {
        check(CUFFT(cufftSetStream)(handle_, stream), "choosing its stream");
        check(CUFFT(cufftExecD2Z)(handle_, samples, bins), "transforming");
    }

private:
    decltype(&cufftDestroy) destroy_;
    cufftHandle handle_ = 0;
};

bool Fourier::available() {
    return library().loaded();
}

Column Fourier::transform(const Column& samples, int32_t size, int32_t frames) {
    constexpr size_t mostPlans = 64;
    /// Each plan keeps a work area about as large as its input.
    constexpr int32_t mostSamplesAtOnce = 1 << 21;
    const size_t bins = size / 2 + 1;
    Column result{"", Type::Float64, context_.allocate<cufftDoubleComplex>(bins * frames)};
    if (plans_.size() > mostPlans) {
        context_.wait();
        plans_.clear();
    }
    // A plan is slow to make and fixes the number of frames, so those go in powers of two. The size is even,
    // so each frame is aligned as a complex number, which cuFFT asks even of real input.
    for (int32_t done = 0; done < frames;) {
        const auto part = static_cast<int32_t>(std::bit_floor(
            static_cast<uint32_t>(std::min(frames - done, std::max(1, mostSamplesAtOnce / size)))));
        std::shared_ptr<Plan>& plan = plans_[{size, part}];
        if (!plan)
            plan = std::make_shared<Plan>(size, part);
        plan->run(context_.stream(), samples.values.as<double>() + static_cast<size_t>(done) * size,
                  result.values.as<cufftDoubleComplex>() + done * bins);
        done += part;
    }
    return result;
}

} // namespace millrace::cuda
