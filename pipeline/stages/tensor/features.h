#pragma once

#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/stages/tensor/rejects.h"
#include "pipeline/stages/tensor/tensor_params.h"

namespace millrace {

/// Expressions whose values, end to end, make one input of a model: numbers, bools, tensors and lists of
/// numbers. Or else texts.
class Features {
public:
    /// `items` is how many the input takes, if that is known. It tells the length of a list, as do the first
    /// messages. With `listsWait`, that is left to sizedBy().
    Features(Planning& planning, std::vector<NamedExpr> entries, std::optional<int64_t> items, bool texts,
             bool listsWait = false);

    /// A copy in which each list is as long as its first value was. `lengths` remembers those.
    Features sizedBy(const Table& rows, std::map<size_t, int32_t>& lengths, Device& device) const;

    /// A lone tensor's own, and otherwise one axis.
    std::vector<int32_t> dims() const;
    int64_t items() const;
    /// For a message: `_input, which is float32[3, 8, 8]`, or `2 values (a, b)`.
    std::string text() const;
    /// Of the first tensor. May be null.
    const TensorFacts* facts() const;
    /// For each entry, a value that the first messages have had, or an empty string.
    TextList examples(const Shape& input) const;
    size_t size() const { return entries_.size(); }

    /// Adds a column to `operands` for each entry. A list that is not just so many numbers is null.
    void evaluate(const Table& rows, Table& operands, Rejects& rejects, const StageContext& context) const;
    /// Those columns, which start at `first`.
    std::vector<Part> parts(const PresentRows& present, size_t first) const;

private:
    struct Entry {
        NamedExpr named;
        Type type = Type::Null;
        TensorFacts facts{}; ///< For a list, only the type that it is given.
    };

    void sizeLists(Planning& planning, std::optional<int64_t> items);

    bool listsWait_;
    std::vector<Entry> entries_;
    Projection projection_;
};

/// The entries of the parameter `features`, checked against the input.
std::vector<NamedExpr> plannedFeatures(Planning& planning);
/// The columns of numbers and bools that are likely to be measurements: no time, key or answer.
TextList likelyFeatures(const Shape& input);
/// The column that is likely to hold the true answer, or an empty string.
std::string likelyAnswer(const Shape& input);
/// The parameter, as 1, 0, or null for any other value.
Expr plannedAnswer(Planning& planning, const std::string& param);

} // namespace millrace
