#pragma once

#include "pipeline/graph/pipeline.h"
#include "ui/document/selection.h"

#include <QObject>
#include <QUndoStack>

#include <functional>

namespace millrace {

struct Snapshot;

/// The open pipeline, as a model addressed by stage ids. Widgets only show it, and each change that they
/// make is one step on undoStack(). An edit that changes nothing, or names no stage, leaves no step.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(QObject* parent = nullptr);
    ~Document() override;

    /// Every stage has a position.
    const Pipeline& pipeline() const { return state_.pipeline; }
    QUndoStack* undoStack() { return &undoStack_; }

    /// Starts over, unmodified and with nothing to undo. Stages without a position are laid out.
    void reset(Pipeline pipeline = {}, const QString& path = {});
    /// Loading and saving throw PipelineError, and then leave the document as it was.
    void load(const QString& path);
    /// In another folder, relative paths still name the same input files.
    void save(const QString& path);
    /// Empty until loaded or saved.
    QString path() const { return path_; }
    /// What paths in the pipeline are relative to: the file's folder, or else the working folder.
    std::filesystem::path folder() const;
    bool isModified() const { return !undoStack_.isClean(); }
    /// Has the forms apply what is typed but still pending. Call it before running or closing; save() does.
    void flush() { Q_EMIT flushRequested(); }

    /// Call it with the result of Engine::setPipeline(), whenever meaningChanged().
    void setRevision(uint64_t revision) { revision_ = revision; }
    /// Whether the snapshot's diagnostics and columns belong to the pipeline as it is now.
    bool isCurrent(const Snapshot& snapshot) const;
    /// Fills the empty parameters of stages that were just wired, within the step that wired them.
    void takeProposals(const Snapshot& snapshot);

    const Selection& selection() const { return state_.selection; }
    void select(Selection selection);
    /// Asks for the cursor to go to the selected stage's settings.
    void requestForm() { Q_EMIT formRequested(); }
    /// Null unless exactly one stage is selected.
    const StageSpec* selectedStage() const;
    /// The stage whose rows the selected wire carries. Null unless one wire, and nothing else, is selected.
    const StageSpec* selectedWireStart() const;

    /// Selects the new stage and returns its id, which is made unique. Without a position it goes to a
    /// free spot beside its input.
    std::string addStage(StageSpec stage);
    /// Adds them in one step, each but the first fed by the one before, and selects the last.
    void addChain(std::vector<StageSpec> stages);
    /// Wires the new stage to the selected one or, failing that, to what feeds it, if such a wire is allowed.
    /// With a wire selected, it goes into the wire.
    std::string addAfterSelection(StageSpec stage);
    /// Why a new stage could not be fed by `from`, or nothing if it could.
    std::optional<std::string> refuseAfter(const StageSpec& stage, const std::string& from) const;
    /// Puts a new stage into a wire, if canInsert(), moving the stages after it to make room.
    std::string insertStage(StageSpec stage, const Port& wire);
    bool canInsert(const StageSpec& stage, const Port& wire) const;
    /// Adds copies of the stages, with the wires among them, and selects them. Their top left corner goes
    /// to `corner`, or else to a free spot.
    void paste(Pipeline fragment, std::optional<Position> corner = {});
    void remove(const Selection& what);
    /// Removes the stages, and wires those below them to what fed them.
    void removeAndHeal(const std::set<std::string>& ids);
    /// Bypasses them all or, if they all are, none. Sources are left out.
    void toggleBypass(const std::set<std::string>& ids);
    /// Sets a key of the file on these stages, as JSON. With none, takes it off every stage.
    void setExtras(const QString& title, const std::string& key,
                   const std::map<std::string, std::string>& values);
    void setNote(const std::string& id, const std::string& note);
    /// Adds a stage that feeds the port, in place of any wire there.
    std::string addBefore(StageSpec stage, const Port& port);
    /// Whether that wire would be allowed.
    bool canAddBefore(const StageSpec& stage, const Port& port) const;
    /// Successive moves of the same stages are one step until endStep().
    void move(const std::map<std::string, Position>& positions);
    void tidy();
    /// Returns why not, if the wire is refused. The wire into `replaced` goes in the same step.
    std::optional<std::string> wire(const std::string& from, const Port& to,
                                    const std::optional<Port>& replaced = {});
    /// An empty value removes the parameter. Successive changes to it are one step until endStep().
    void setParam(const std::string& id, const std::string& name, Param value);
    /// Returns why not, if the id is refused.
    std::optional<QString> rename(const std::string& id, const std::string& newId);
    /// Takes back the step that is still merging, as though it had never been.
    void abandonStep();
    /// Keeps the next edit from merging with the last.
    void endStep() { ++step_; }

Q_SIGNALS:
    /// Anything in pipeline(), positions too.
    void changed();
    /// More than positions, or folder(): give the engine the pipeline again.
    void meaningChanged();
    /// Another document, by reset() or load(). It comes before changed() and meaningChanged().
    void replaced();
    /// The user added a source or changed its settings: time for Engine::sample(). It comes after
    /// meaningChanged(), and never from opening a file.
    void sourceChanged(const QString& id);
    void selectionChanged();
    /// path() or isModified().
    void fileStateChanged();
    void aboutToPaste(const std::vector<StageSpec>& stages);
    void flushRequested();
    void formRequested();

private:
    class Edit;
    struct State {
        Pipeline pipeline;
        Selection selection;
    };

    /// Edits with equal `mergeKey`s merge, unless it is empty.
    void commit(const QString& title, State next, const std::string& mergeKey = {});
    void apply(State next);
    /// Commits a step that wires the stage, which then waits for proposals if `first`.
    void commitWiring(const QString& title, State next, const std::string& id, bool first);
    /// Changes the document as though the step `from` had done so. -1 is before any step.
    void amend(int from, const std::function<void(Pipeline&)>& change);

    State state_;
    QUndoStack undoStack_;
    QString path_;
    uint64_t revision_ = 0;
    int step_ = 0;
    /// Stages that wait for proposals, with the index of the step that wired each.
    std::map<std::string, int> awaiting_;
};

/// A source for a topic, or for a file, to give to Document::addStage().
StageSpec topicStage(const QString& topic);
StageSpec fileStage(const QString& path);

} // namespace millrace
