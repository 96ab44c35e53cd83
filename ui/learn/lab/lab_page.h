#pragma once

#include "ui/pages/page.h"

namespace millrace {

class Lab;
class LabControls;
class LabDiagram;
class Placeholder;
class Workbench;

/// The lab's diagram beside its controls.
class LabPage : public Page {
    Q_OBJECT

public:
    explicit LabPage(Workbench* workbench);

    void poll() override;

private:
    /// What this window's own run has read of the topic. Empty if it does not read it.
    QString pipelineText() const;

    Workbench* workbench_;
    std::shared_ptr<Lab> lab_;
    LabDiagram* diagram_;
    Placeholder* placeholder_;
    LabControls* controls_;
};

} // namespace millrace
