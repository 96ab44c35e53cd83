#pragma once

#include "ui/learn/kernel/stage_inspector.h"

#include <QWidget>

class QLabel;

namespace millrace {

class InspectionPane;
class LaunchList;
class SourceEdit;

/// The kernels of a stage that we wrote: their source, their PTX and their warps. It closes when the stage
/// goes.
class StageKernelsWindow : public QWidget {
    Q_OBJECT

public:
    StageKernelsWindow(Document* document, const HistorySource& history, std::string id, QWidget* parent);

    const std::string& stageId() const { return id_; }
    void showSnapshot(std::shared_ptr<const Snapshot> snapshot) { snapshot_ = std::move(snapshot); }
    void showKernels(std::shared_ptr<const StageKernels> kernels, int launch);

private:
    void inspect();
    void showLaunch();

    std::string id_;
    StageInspector inspector_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const StageKernels> kernels_;
    QLabel* note_;
    LaunchList* launches_;
    SourceEdit* source_;
    SourceEdit* ptx_;
    InspectionPane* pane_;
};

} // namespace millrace
