#pragma once

#include "pipeline/formats/schema.h"

#include <memory>
#include <set>

namespace millrace {

struct TensorFacts;

/// What a wire carries, as far as planning can know.
struct Shape {
    std::vector<Field> columns; ///< What sinks write and tables show.
    std::vector<Field> hidden;  ///< Names that start with `_`: there to be read, but not written.
    /// Set while the source's own fields pass through, so that a name may yet appear in a later message.
    std::shared_ptr<const Schema> schema;
    bool messages = false; ///< Each row is still one message, with its metadata and headers.
    bool lanes = false;    ///< Rows have the laneColumn. Otherwise event time follows all partitions as one.
    bool repeats = false;  ///< Though `messages`, several rows may have the same partition and offset.
    bool snapshots = false;
    bool bounded = false;
    std::vector<std::string> keys; ///< The columns that a stage above grouped by.
    /// Together they tell the rows apart. Nothing if no columns are known to.
    std::optional<std::vector<std::string>> identity{};
    int64_t period =
        0; ///< From one window_start to the next. 0 unless these are windows with their own times.
    std::set<std::string> counts{}; ///< The columns that would be 0 in any window that is missing.
    /// Columns that a stage computed. What the message had beneath such a name no longer belongs to it.
    std::set<std::string> computed;
    bool partlyUnread = false;
    /// What is known of the columns of tensors, in the order in which they were made.
    std::vector<std::shared_ptr<const TensorFacts>> tensors{};

    /// Whether a source above has yet to show a message, so that no name can be called unknown.
    bool unread() const {
        return partlyUnread || (schema && schema->fields.empty() && schema->format == MessageFormat::Unknown);
    }
    /// Takes in a column that a stage computes, in place of any of that name.
    void put(const Field& field);
    /// The type of any name that can be read here, also of a header or an array's item.
    std::optional<Type> typeOf(const std::string& name) const;
    /// The computed column that `name` would be a field or item of, or an empty string.
    std::string computedParent(const std::string& name) const;
    /// Among `columns` and `hidden`. Null if there is none.
    const Field* find(std::string_view name) const;
    /// `columns`, then `hidden`.
    std::vector<Field> all() const;
};

/// The type that holds the values of both: float64 for integers and floats, and text for any other mix.
Type commonType(Type a, Type b);

/// The columns that the stages below a wire read.
struct Needs {
    bool all = false; ///< Every one of Shape::columns, and those that are yet to appear.
    std::set<std::string, std::less<>> names;

    bool has(std::string_view name) const { return all || names.contains(name); }
    bool covers(const Needs& other) const;
    void add(const Needs& other) {
        all = all || other.all;
        names.insert(other.names.begin(), other.names.end());
    }
};

} // namespace millrace
