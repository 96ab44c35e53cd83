#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/tensors/tensors.h"

#include <algorithm>

namespace millrace::cuda {
namespace {

// Neighbouring threads take neighbouring items, so that their writes coalesce.
template <class Step>
__global__ void runStep(Step step, int32_t firstRow, uint32_t count, uint32_t items) {
    const uint32_t index = threadIndex();
    if (index < count)
        step(firstRow + static_cast<int32_t>(index / items), static_cast<int32_t>(index % items));
}

struct Best {
    float score;
    int32_t index; ///< -1 for none.
};

__device__ Best better(Best a, Best b) {
    const bool first =
        b.index < 0 || (a.index >= 0 && (a.score != b.score ? a.score > b.score : a.index < b.index));
    return first ? a : b;
}

// One block for each row. In each round every thread strikes out those of its own candidates that the last
// pick suppresses, and the block agrees on the best that are left. No thread touches another's candidates.
__global__ void pickRows(Candidate* candidates, int32_t count, PickRule rule, Candidate* picked) {
    __shared__ Best ofWarp[blockThreads / warpThreads];
    __shared__ Candidate last;
    Candidate* own = candidates + int64_t{blockIdx.x} * count;
    Candidate* taken = picked + int64_t{blockIdx.x} * rule.most;
    int32_t round = 0;
    for (; round < rule.most; ++round) {
        Best mine{0, -1};
        for (int32_t index = threadIdx.x; index < count; index += blockDim.x) {
            if (own[index].kind >= 0 && round > 0 && rule.suppresses(last, own[index]))
                own[index].kind = -1;
            if (own[index].kind >= 0)
                mine = better(mine, {own[index].score, index});
        }
        Best best = mine;
        for (int distance = warpThreads / 2; distance > 0; distance /= 2)
            best = better(best, {__shfl_xor_sync(wholeWarp, best.score, distance),
                                 __shfl_xor_sync(wholeWarp, best.index, distance)});
        if (laneIndex() == 0)
            ofWarp[threadIdx.x / warpThreads] = best;
        __syncthreads();
        for (unsigned warp = 0; warp < blockDim.x / warpThreads; ++warp)
            best = better(best, ofWarp[warp]);
        if (best.index < 0)
            break;
        if (best.index == mine.index) {
            taken[round] = last = own[best.index];
            own[best.index].kind = -1;
        }
        __syncthreads();
    }
    for (int32_t rank = round + threadIdx.x; rank < rule.most; rank += blockDim.x)
        taken[rank] = {0, -1, 0, 0, 0, 0};
}

} // namespace

void Tensors::forEach(int32_t rows, int32_t items, const TensorStep& step) {
    const int32_t rowsAtOnce = INT32_MAX / std::max(items, 1);
    for (int64_t first = 0; first < rows; first += rowsAtOnce) {
        const auto count = static_cast<uint32_t>(std::min<int64_t>(rowsAtOnce, rows - first) * items);
        std::visit(
            [&]<class Step>(const Step& work) {
                launch(enter(), runStep<Step>, count, work, static_cast<int32_t>(first), count, items);
            },
            step);
    }
}

Buffer Tensors::pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) {
    Buffer picked = allocate(sizeof(Candidate) * rows * rule.most);
    const int threads = std::min(blockThreads, (count + warpThreads - 1) / warpThreads * warpThreads);
    pickRows<<<rows, threads, 0, context_.stream()>>>(candidates.as<Candidate>(), count, rule,
                                                      picked.as<Candidate>());
    context_.gpu().checkLaunch();
    return picked;
}

} // namespace millrace::cuda
