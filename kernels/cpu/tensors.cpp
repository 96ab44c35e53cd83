#include "kernels/cpu/tensors.h"

#include <algorithm>

namespace millrace::cpu {

void Tensors::share(int64_t count, int64_t cost, const std::function<void(int64_t, int64_t)>& work) {
    constexpr int64_t worthSharing = 100'000;
    const auto parts =
        static_cast<int>(std::min({count * cost / worthSharing + 1, count, int64_t{4} * workers_.threads()}));
    workers_.run(parts, [&](int part) { work(count * part / parts, count * (part + 1) / parts); });
}

Buffer Tensors::write(std::span<const std::byte> bytes) {
    Buffer buffer = allocate(bytes.size());
    std::ranges::copy(bytes, buffer.as<std::byte>());
    return buffer;
}

void Tensors::forEach(int32_t rows, int32_t items, const TensorStep& step) {
    const bool copies =
        std::holds_alternative<steps::Pack>(step) || std::holds_alternative<steps::Unpack>(step);
    share(int64_t{rows} * items, copies ? 1 : 20, [&](int64_t first, int64_t end) {
        std::visit(
            [&](const auto& shared) {
                // The compiler can keep a copy in registers, since no store could change it.
                const auto work = shared;
                for (auto row = static_cast<int32_t>(first / items); int64_t{row} * items < end; ++row) {
                    const int64_t start = int64_t{row} * items;
                    const auto last = static_cast<int32_t>(std::min<int64_t>(items, end - start));
                    for (auto item = static_cast<int32_t>(std::max<int64_t>(0, first - start)); item < last;
                         ++item)
                        work(row, item);
                }
            },
            step);
    });
}

Buffer Tensors::pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) {
    Buffer picked = allocate(sizeof(Candidate) * rows * rule.most);
    share(rows, count, [&](int64_t first, int64_t end) {
        for (int64_t row = first; row < end; ++row) {
            const Candidate* own = candidates.as<Candidate>() + row * count;
            std::vector<const Candidate*> heap;
            for (const Candidate& candidate : std::span(own, count))
                if (candidate.kind >= 0)
                    heap.push_back(&candidate);
            const auto worse = [](const Candidate* a, const Candidate* b) {
                return a->score != b->score ? a->score < b->score : a > b;
            };
            std::ranges::make_heap(heap, worse);
            Candidate* const taken = picked.as<Candidate>() + row * rule.most;
            Candidate* next = taken;
            for (; !heap.empty() && next < taken + rule.most; heap.pop_back()) {
                std::ranges::pop_heap(heap, worse);
                if (std::none_of(taken, next, [&](const Candidate& better) {
                        return rule.suppresses(better, *heap.back());
                    }))
                    *next++ = *heap.back();
            }
            std::fill(next, taken + rule.most, Candidate{0, -1, 0, 0, 0, 0});
        }
    });
    return picked;
}

} // namespace millrace::cpu
