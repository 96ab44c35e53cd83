#include "ui/learn/lab/lab_page.h"

#include "pipeline/playground/lab/lab.h"
#include "ui/learn/lab/lab_controls.h"
#include "ui/learn/lab/lab_diagram.h"
#include "ui/panels/placeholder.h"
#include "ui/theme/theme.h"
#include "ui/window/workbench.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace millrace {

LabPage::LabPage(Workbench* workbench)
    : workbench_(workbench), lab_(workbench->link()->useLab()), diagram_(new LabDiagram),
      placeholder_(new Placeholder(diagram_)), controls_(new LabControls(lab_.get())) {
    setObjectName("labPage");
    auto* scroller = new QScrollArea;
    scroller->setObjectName("labControls");
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(controls_);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(placeholder_, 1);
    row->addWidget(scroller);
}

QString LabPage::pipelineText() const {
    const Snapshot& snapshot = *workbench_->snapshot();
    for (const StageSpec& stage : workbench_->document()->pipeline().stages)
        if (const auto status = snapshot.stages.find(stage.id);
            isLive(snapshot.state) && status != snapshot.stages.end() && stage.text("topic") == labTopic &&
            workbench_->readFromToolbar(stage) && workbench_->link()->choice().isPlayground())
            return QString::fromStdString(status->second.note);
    return {};
}

void LabPage::poll() {
    const std::shared_ptr<const LabState> state = lab_->state();
    if (!state->failure.empty())
        placeholder_->explain(QString::fromStdString(state->failure), {}, "error");
    else if (state->resets == 0)
        placeholder_->explain(tr("Starting the playground's brokers…"));
    else
        placeholder_->showContent();
    diagram_->showState(state, pipelineText());
    controls_->follow(*state);
    findChild<QScrollArea*>()->setFixedWidth(controls_->sizeHint().width() + spacing::medium);
}

} // namespace millrace
