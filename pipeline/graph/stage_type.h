#pragma once

#include "pipeline/graph/pipeline.h"

#include <functional>
#include <memory>
#include <span>

namespace millrace {

class Planning;
class StagePlan;

enum class Category : uint8_t { Source, Shape, Summarise, Model, View, Sink };

enum class ParamKind : uint8_t {
    Text,
    Choice, ///< One of `choices`.
    Integer,
    Duration, ///< As parseDuration() reads.
    Topic,
    InputPath,
    OutputPath,
    Pattern,     ///< A regular expression.
    Expression,  ///< Over the input's columns. Most often just one of them.
    Expressions, ///< A list of `expression [as name]`.
    Aggregates,  ///< Likewise, and may call aggregates.
    Moving,      ///< Likewise, and may call the functions of Rolling.
    Columns,     ///< A list of column names.
    Names,       ///< A list of anything else.
    Filters,     ///< A list that parseFilters() reads.
};

struct ParamType {
    std::string name;
    std::string label;
    ParamKind kind = ParamKind::Text;
    std::string help;
    bool required = false;
    std::string fallback; ///< What an absent parameter means, if it can be written as a value.
    std::string example;  ///< Shown in an empty field that has no fallback.
    TextList choices;     ///< For Choice, all that is allowed; for other kinds, suggestions.
    bool advanced = false;
    bool cosmetic = false; ///< Changing it leaves the stage's state valid, so nothing is replayed.

    bool isList() const { return kind >= ParamKind::Expressions; }
    bool callsAggregates() const { return kind == ParamKind::Aggregates || kind == ParamKind::Moving; }
};

/// What a stage's output port carries.
enum class Output : uint8_t {
    None,
    Rows,      ///< Each batch adds rows.
    Snapshots, ///< Each table replaces the last.
    AsInput,
};

/// The one description of a stage. The palette, forms, validation and reference all derive from it.
struct StageType {
    std::string name;  ///< As in a pipeline file.
    std::string title; ///< As in the palette.
    Category category = Category::Shape;
    int rank = 0;        ///< Its place within the category.
    std::string summary; ///< One sentence.
    std::string help;
    int inputs = 1;
    int mostInputs = 0; ///< If it takes more than `inputs`.
    /// The input whose rows are looked up and do not pass on, or -1. It always accepts snapshots.
    int tablePort = -1;
    bool acceptsSnapshots = true;
    Output output = Output::AsInput;
    std::vector<ParamType> params;
    std::map<std::string, Param> example;
    /// One short line for the node, such as `avg(temp) by site, 1s`. Takes any spec, however incomplete.
    std::function<std::string(const StageSpec&)> describe;
    std::function<std::shared_ptr<const StagePlan>(Planning&)> plan;

    const ParamType* param(std::string_view name) const;
};

/// In palette order.
std::span<const StageType> stageTypes();
/// Null if there is none.
const StageType* findStageType(std::string_view name);
/// "Sources", "Shape" and so on.
std::string_view categoryTitle(Category category);

} // namespace millrace
