#pragma once

#include "pipeline/expr/projection.h"
#include "pipeline/graph/stage_type.h"
#include "pipeline/plan/stage_plan.h"

namespace millrace {

/// Throws ExprError for a field or item of a column that a stage computed.
void refusePartOfComputed(const Shape& shape, const Expr& column);

/// As a float64.
Expr finiteOrNull(const Expr& number);

/// Ends the planning of one stage. The planner catches it.
struct PlanError : std::runtime_error {
    explicit PlanError(Diagnostic diagnostic)
        : std::runtime_error(diagnostic.message), diagnostic(std::move(diagnostic)) {}

    Diagnostic diagnostic;
};

/// What planning a stage finds out beside the plan.
struct Findings {
    std::vector<Diagnostic> diagnostics;
    std::map<std::string, Param> proposals;
    Needs reads;
    Needs tableReads; ///< Of the input at StageType::tablePort.
    std::shared_ptr<const MatchPreview> preview;
    std::vector<Fact> facts;
    std::vector<Schema::Entry> learned;
    bool readsUnseenField = false;
};

/// What a stage is planned with: its parameters, read by their description, and its input. Whatever is
/// wrong with them is thrown as a PlanError that says where.
class Planning {
public:
    Planning(const StageSpec& spec, const StageType& type, std::vector<const Shape*> inputs,
             const std::filesystem::path& folder, Findings& findings);

    /// For a source, only `schema` is set.
    const Shape& input() const { return *input_; }
    const std::vector<const Shape*>& inputs() const { return inputs_; }
    /// The same, but with the input at StageType::tablePort.
    Planning forTable() const;

    /// Whether the user gave a value. The readers below fall back on the description's.
    bool has(const std::string& param) const { return !trimmed(spec_.text(param)).empty(); }
    std::string text(const std::string& param) const;
    TextList list(const std::string& param) const;
    int64_t duration(const std::string& param) const;
    int64_t integer(const std::string& param, int64_t least, int64_t most) const;
    /// Nothing if it is empty.
    std::optional<double> number(const std::string& param) const;
    std::filesystem::path path(const std::string& param) const;

    /// Parsed, but not yet checked.
    NamedExpr parse(const std::string& param);
    /// Parsed and checked against the input.
    NamedExpr expression(const std::string& param);
    /// The same for a condition, as a bool, and for a number, as a float64 that is null unless it is finite.
    Expr condition(const std::string& param);
    Expr finiteNumber(const std::string& param);
    /// Throws unless it is longer than 0.
    int64_t period(const std::string& param) const;
    /// A list of the input's columns, by name.
    std::vector<Field> columns(const std::string& param, const Scope& scope);
    /// Calls `visit` with each parsed entry of a list. An ExprError inside it is placed at that entry.
    void forEachExpression(const std::string& param, const std::function<void(NamedExpr)>& visit);
    /// Places an ExprError, or a warning about a field, that arises inside `work`.
    void at(const std::string& param, int item, const std::function<void()>& work);

    /// The input's columns. Whatever is looked up in it is decoded.
    Scope scope();
    void readAllColumns() { reads_->all = true; }
    /// The columns that the stage has asked for through Batch::rest.
    std::span<const Schema::Entry> learned() const { return findings_.learned; }
    /// What has been looked up so far.
    const Needs& reads() const { return *reads_; }
    void showPreview(MatchPreview preview) {
        findings_.preview = std::make_shared<const MatchPreview>(std::move(preview));
    }

    void showFact(Fact fact) { findings_.facts.push_back(std::move(fact)); }

    /// Offers a value for the form. Do this first, so that an incomplete stage has its proposals.
    void propose(const std::string& param, Param value) { findings_.proposals[param] = std::move(value); }
    void warn(const std::string& param, const std::string& message);
    [[noreturn]] void fail(const std::string& param, const std::string& message,
                           std::optional<Diagnostic::Fix> fix = {}) const;

private:
    static std::string trimmed(const std::string& text);
    const ParamType& describe(const std::string& param) const;
    Type lookUp(const Expr& column);
    Type lookUpUnseen(const Expr& column);
    TextList knownNames() const;
    Diagnostic aboutName(const Expr& column, Diagnostic::Severity severity,
                         const std::string& sentence) const;

    const StageSpec& spec_;
    const StageType& type_;
    std::vector<const Shape*> inputs_;
    const Shape* input_;
    const std::filesystem::path& folder_;
    Findings& findings_;
    Needs* reads_;
    std::string param_;
    int item_ = 0;
};

} // namespace millrace
