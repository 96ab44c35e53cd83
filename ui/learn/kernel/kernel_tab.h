#pragma once

#include "ui/learn/kernel/stage_inspector.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace {

class LaunchList;

/// The inspector's list of the selected stage's kernels, and the windows that it opens. It finds them while
/// it can be seen, and again after each edit.
class KernelTab : public QWidget {
    Q_OBJECT

public:
    explicit KernelTab(Document* document);

    void setHistory(HistorySource history);
    /// Call it also when the selection changes, or the tab shows. May be null.
    void showSnapshot(const std::shared_ptr<const Snapshot>& snapshot);
    /// The selected Kernel stage's editor, or the window of any other stage's kernels.
    void openWindow();

private:
    template <class Window>
    Window* windowOf(const std::string& id) const;
    void findKernels(const std::string& id);
    void explain(const QString& text, const char* role = "muted");

    Document* document_;
    HistorySource history_;
    std::optional<StageInspector> inspector_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::pair<std::string, uint64_t> asked_; ///< The stage and the revision.
    std::shared_ptr<const StageKernels> kernels_;
    QLabel* note_;
    LaunchList* launches_;
    QPushButton* open_;
};

} // namespace millrace
