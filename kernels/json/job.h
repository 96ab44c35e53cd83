#pragma once

#include "kernels/host_table.h"
#include "kernels/json/layout_view.h"

#include <functional>
#include <span>

namespace millrace::json {

/// The columns to fill, and the rules that lead to them.
class Layout {
public:
    static constexpr size_t mostColumns = 64;

    /// Columns are Null, Bool, Int64, Float64 or String. `unknown` is for a key or item that has no rule.
    Layout(std::vector<Field> columns, Action unknown);

    /// Each at most once.
    void addKey(uint8_t node, std::string_view key, const Rule& rule);
    void addItem(uint8_t node, int32_t index, const Rule& rule);
    /// Stores a scalar in that column, and refers anything else.
    Rule taking(int column) const;

    const std::vector<Field>& columns() const { return columns_; }
    std::span<const Edge> edges() const { return edges_; }
    std::string_view keys() const { return keys_; }
    LayoutView view() const {
        return {edges_.data(), keys_.data(), static_cast<uint32_t>(edges_.size() - 1)};
    }

    /// Whether the scanner takes that message, which lies in the bytes of a Job.
    bool takes(std::string_view message) const;

private:
    void add(const Edge& edge);
    void place(const Edge& edge);

    std::vector<Field> columns_;
    Edge empty_;
    std::vector<Edge> edges_;
    size_t used_ = 0;
    std::string keys_;
};

/// What the host made of the messages that were referred to it.
struct HostRows {
    HostTable table; ///< With the layout's columns.
    /// The rows of the result. Each is the number of a message that the device took, or else the number of
    /// messages plus a row of `table`.
    std::vector<int32_t> order;
};

/// Messages to decode: message `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`.
struct Job {
    /// A larger job costs a GPU more for each message.
    static constexpr int32_t mostMessages = 32'768;
    static constexpr size_t padding = 32;

    std::string_view bytes; ///< Less than 2 GiB, of which the last `padding` are zero.
    std::span<const uint32_t> offsets;
    const Layout& layout;
    /// Called at most once, with the referred messages in order.
    std::function<HostRows(std::span<const int32_t> referred)> decodeOnHost;

    int32_t messages() const { return static_cast<int32_t>(offsets.size()) - 1; }
};

} // namespace millrace::json
