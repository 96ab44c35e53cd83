// The document's state, history and file. Its edits are in document_edits.cpp.
#include "ui/document/document.h"

#include "pipeline/engine/snapshot.h"
#include "ui/document/edit.h"
#include "ui/document/layout.h"
#include "ui/document/stages.h"

#include <QDir>
#include <QFileInfo>

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// Each holds two copies of the pipeline.
constexpr int mostSteps = 500;

Pipeline withoutPositions(Pipeline pipeline) {
    for (StageSpec& stage : pipeline.stages)
        stage.position.reset();
    return pipeline;
}

QStringList changedSources(const Pipeline& before, const Pipeline& after) {
    QStringList ids;
    for (const StageSpec& stage : after.stages) {
        const StageSpec* old = before.find(stage.id);
        if (isSource(stage) && (!old || old->type != stage.type || old->params != stage.params))
            ids << QString::fromStdString(stage.id);
    }
    return ids;
}

Selection existing(Selection selection, const Pipeline& pipeline) {
    std::erase_if(selection.stages, [&](const std::string& id) { return !pipeline.find(id); });
    std::erase_if(selection.wires, [&](const Port& port) { return !feeder(pipeline, port); });
    return selection;
}

void rebaseInputPaths(Pipeline& pipeline, const fs::path& from, const fs::path& to) {
    for (StageSpec& stage : pipeline.stages) {
        const StageType* type = findStageType(stage.type);
        for (auto& [name, value] : stage.params) {
            const ParamType* param = type ? type->param(name) : nullptr;
            const fs::path path = stage.text(name);
            std::error_code error;
            if (param && param->kind == ParamKind::InputPath && !path.empty() && path.is_relative() &&
                fs::exists(from / path, error))
                if (const fs::path moved = fs::relative(from / path, to, error); !error)
                    value = moved.string();
        }
    }
}

} // namespace

Document::Document(QObject* parent) : QObject(parent) {
    undoStack_.setUndoLimit(mostSteps);
    connect(&undoStack_, &QUndoStack::cleanChanged, this, &Document::fileStateChanged);
    connect(&undoStack_, &QUndoStack::indexChanged, this, [this](int steps) {
        std::erase_if(awaiting_, [&](const auto& entry) {
            return entry.second >= steps || !pipeline().find(entry.first);
        });
    });
}

Document::~Document() {
    // The stack signals as it empties itself.
    undoStack_.disconnect();
}

void Document::reset(Pipeline pipeline, const QString& path) {
    // What is half typed belongs to the old document.
    flush();
    select({});
    layOut(pipeline);
    state_ = {std::move(pipeline), {}};
    path_ = path.isEmpty() ? QString() : QFileInfo(path).absoluteFilePath();
    awaiting_.clear();
    undoStack_.clear();
    Q_EMIT replaced();
    Q_EMIT changed();
    Q_EMIT meaningChanged();
    Q_EMIT fileStateChanged();
}

void Document::load(const QString& path) {
    reset(loadPipeline(path.toStdString()), path);
}

void Document::save(const QString& path) {
    flush();
    const QString absolute = QFileInfo(path).absoluteFilePath();
    const fs::path oldFolder = folder();
    const fs::path newFolder = fs::path(absolute.toStdString()).parent_path();
    const auto rebase = [&](Pipeline& pipeline) {
        if (newFolder != oldFolder)
            rebaseInputPaths(pipeline, oldFolder, newFolder);
    };
    Pipeline saved = pipeline();
    rebase(saved);
    savePipeline(saved, absolute.toStdString());

    path_ = absolute;
    if (saved != pipeline())
        amend(-1, rebase);
    else if (newFolder != oldFolder)
        Q_EMIT meaningChanged();
    undoStack_.setClean();
    Q_EMIT fileStateChanged();
}

fs::path Document::folder() const {
    return (path_.isEmpty() ? QDir::currentPath() : QFileInfo(path_).path()).toStdString();
}

bool Document::isCurrent(const Snapshot& snapshot) const {
    return snapshot.revision == revision_;
}

void Document::takeProposals(const Snapshot& snapshot) {
    if (!isCurrent(snapshot))
        return;
    std::multimap<int, std::string> inOrder;
    for (const auto& [id, step] : awaiting_)
        inOrder.emplace(step, id);
    for (const auto& entry : inOrder) {
        const std::string& id = entry.second;
        const auto status = snapshot.stages.find(id);
        // None come until the source is sampled and the stages above are complete.
        if (status == snapshot.stages.end() || status->second.proposals.empty())
            continue;
        awaiting_.erase(id);
        const auto fill = [&](Pipeline& pipeline) {
            if (StageSpec* stage = pipeline.find(id))
                for (const auto& [name, value] : status->second.proposals)
                    if (stage->text(name).empty() && !isEmpty(value))
                        stage->params[name] = value;
        };
        Pipeline filled = pipeline();
        fill(filled);
        if (filled == pipeline())
            continue;
        if (undoStack_.cleanIndex() > entry.first)
            undoStack_.resetClean();
        amend(entry.first, fill);
        // What this snapshot proposes further down no longer suits its input.
        return;
    }
}

void Document::select(Selection selection) {
    selection = existing(std::move(selection), pipeline());
    if (selection == state_.selection)
        return;
    flush();
    endStep();
    state_.selection = existing(std::move(selection), pipeline());
    Q_EMIT selectionChanged();
}

const StageSpec* Document::selectedStage() const {
    return selection().stages.size() == 1 ? pipeline().find(*selection().stages.begin()) : nullptr;
}

void Document::abandonStep() {
    const auto* last = static_cast<const Edit*>(undoStack_.command(undoStack_.index() - 1));
    if (!last || !last->isOpen())
        return;
    // The stack drops an obsolete command instead of undoing it.
    State before = last->before;
    const_cast<Edit*>(last)->setObsolete(true);
    undoStack_.undo();
    endStep();
    apply(std::move(before));
}

void Document::commit(const QString& title, State next, const std::string& mergeKey) {
    if (next.pipeline == pipeline())
        return;
    const QUndoCommand* oldest = undoStack_.index() == mostSteps ? undoStack_.command(0) : nullptr;
    undoStack_.push(new Edit(*this, title, std::move(next), mergeKey));
    if (oldest != nullptr && undoStack_.command(0) != oldest)
        for (auto& [id, step] : awaiting_)
            step = std::max(step - 1, -1);
}

void Document::commitWiring(const QString& title, State next, const std::string& id, bool first) {
    const bool changes = next.pipeline != pipeline();
    commit(title, std::move(next));
    if (first && changes)
        awaiting_[id] = undoStack_.index() - 1;
}

void Document::amend(int from, const std::function<void(Pipeline&)>& change) {
    for (int i = std::max(from, 0); i < undoStack_.count(); ++i) {
        const auto& edit = static_cast<const Edit&>(*undoStack_.command(i));
        if (i > from)
            change(edit.before.pipeline);
        change(edit.after.pipeline);
    }
    State next = state_;
    change(next.pipeline);
    apply(std::move(next));
}

void Document::apply(State next) {
    next.selection = existing(std::move(next.selection), next.pipeline);
    const bool meaning = withoutPositions(next.pipeline) != withoutPositions(pipeline());
    const bool reselected = next.selection != selection();
    const QStringList sources = changedSources(pipeline(), next.pipeline);
    state_ = std::move(next);
    Q_EMIT changed();
    if (meaning)
        Q_EMIT meaningChanged();
    if (reselected)
        Q_EMIT selectionChanged();
    for (const QString& id : sources)
        Q_EMIT sourceChanged(id);
}

} // namespace millrace
