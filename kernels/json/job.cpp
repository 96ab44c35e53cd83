#include "kernels/json/job.h"

#include "kernels/json/scanner.h"

#include <utility>

namespace millrace::json {

Layout::Layout(std::vector<Field> columns, Action unknown)
    : columns_(std::move(columns)), empty_{.rule = {unknown, unknown, unknown}}, edges_(16, empty_) {}

void Layout::addKey(uint8_t node, std::string_view key, const Rule& rule) {
    // headWord() may read past a short key.
    const std::string padded = std::string(key) + std::string(sizeof(uint64_t), '\0');
    const auto size = static_cast<int32_t>(key.size());
    add({headWord(padded.data(), size), sourceOf(node, size), static_cast<uint32_t>(keys_.size()), rule});
    keys_ += key;
}

void Layout::addItem(uint8_t node, int32_t index, const Rule& rule) {
    add({static_cast<uint64_t>(index), sourceOf(node, -1), 0, rule});
}

Rule Layout::taking(int column) const {
    return {Action::Take,
            Action::Refer,
            Action::Refer,
            0,
            static_cast<uint8_t>(column),
            columns_.at(column).type};
}

bool Layout::takes(std::string_view message) const {
    const char* bytes = std::to_address(message.begin());
    const auto discard = [](int, Type, uint64_t) {};
    CellTaker<decltype(discard)> take{bytes, discard};
    return scanMessage(view(), {bytes, static_cast<int32_t>(message.size())}, take);
}

void Layout::add(const Edge& edge) {
    // Most keys have no rule, and a sparse table says so at the first slot.
    constexpr size_t slotsForEach = 8;
    if (++used_ * slotsForEach > edges_.size())
        for (const Edge& known : std::exchange(edges_, std::vector(2 * edges_.size(), empty_)))
            if (known.from != 0)
                place(known);
    place(edge);
}

void Layout::place(const Edge& edge) {
    uint32_t slot = view().slotOf(edge.head, edge.from);
    while (edges_[slot].from != 0)
        slot = (slot + 1) & view().mask;
    edges_[slot] = edge;
}

} // namespace millrace::json
