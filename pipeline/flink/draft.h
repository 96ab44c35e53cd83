#pragma once

#include "pipeline/flink/expressions.h"
#include "pipeline/flink/samples.h"

namespace millrace::flink {

// Columns of the job's own.
constexpr const char* eventTime = "_event_time"; ///< Has the watermark.
constexpr const char* rowKey = "_row_key";       ///< Tells the rows of a snapshot apart.
/// The event time of a row that has none, since Flink would fail on a null.
constexpr const char* timeless = "TIMESTAMP '0001-01-01 00:00:00.000'";

/// What a source's watermark is to follow.
struct Clock {
    Expr time; ///< A timestamp, over the columns of the stage that has the clock.
    int64_t delay = 0;
    bool optional = false; ///< Any other would do as well.
};

/// What the stages below ask of one. They are translated first, so it gives only that.
struct Demand {
    TextList columns; ///< In the order in which they were first asked for.
    std::optional<Clock> clock;
};

/// A job while its stages are being translated. Each becomes a view of its own id.
struct Draft {
    const Plan& plan;
    const Samples& samples;
    const SourceContext& context;
    int64_t now = 0;
    bool batch = false;
    std::map<std::string, Demand> demands{};
    TextList inserts{};
    TextList notes{};
};

/// One stage of a Draft. Its translation gives statements, or throws NoEquivalent.
class Step {
public:
    Step(Draft& draft, const PlannedStage& stage) : draft(draft), stage(stage) {}

    Draft& draft;
    const PlannedStage& stage;

    /// A parameter, or its fallback.
    std::string text(const std::string& param) const;
    std::vector<NamedExpr> expressions(const std::string& param) const;
    const Demand& demand() const { return draft.demands[stage.spec.id]; }
    void note(const std::string& sentence) const;

    const PlannedStage& input(int port = 0) const { return draft.plan.stages[stage.inputs[port]]; }
    std::string from(int port = 0) const { return identifier(input(port).spec.id); }
    /// Asks an input for each column that is looked up. `alias` goes before its name.
    Columns columns(int port = 0, const std::string& alias = {}) const;
    void askForClock(const Clock& clock, int port = 0) const;

    /// A select list of the columns in demand.
    std::string selected(const Columns& source) const;
    /// The stage's view, or with `part` one that leads to it.
    std::string view(const std::string& query, const std::string& part = {}) const;
    std::string nameOf(const std::string& part) const { return stage.spec.id + "/" + part; }
};

/// The columns that give the rows of a stage their order, as far as Flink has them.
TextList orderOf(const Draft& draft, const PlannedStage& stage);
/// With each column for which `replacement` gives an expression replaced.
Expr substituted(const Expr& expr, const std::function<std::optional<Expr>(const std::string&)>& replacement);
std::string named(const std::string& sql, const std::string& name);
/// One text for a list of keys.
std::string keyText(const TextList& keys);

// The translations.
std::string kafkaSource(const Step& step);
std::string fileSource(const Step& step);
std::string filter(const Step& step);
std::string compute(const Step& step);
std::string unionAll(const Step& step);
std::string top(const Step& step);
std::string join(const Step& step);
std::string window(const Step& step);
std::string group(const Step& step);
std::string topicSink(const Step& step);
std::string fileSink(const Step& step);
std::string printSink(const Step& step);

/// The options that reach a stage's cluster. They hold no secret.
Options clusterOptions(const Step& step);

} // namespace millrace::flink
