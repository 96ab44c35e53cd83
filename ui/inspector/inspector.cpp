#include "ui/inspector/inspector.h"

#include "pipeline/engine/snapshot.h"
#include "ui/document/document.h"
#include "ui/inspector/output_tab.h"
#include "ui/inspector/stage_form.h"
#include "ui/inspector/wire_panel.h"
#include "ui/learn/kernel/kernel_tab.h"
#include "ui/theme/large_type.h"

#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QStackedLayout>
#include <QTabBar>

namespace millrace {
namespace {

constexpr int idWidth = 112;

} // namespace

Inspector::Inspector(Document* document, QWidget* parent)
    : QWidget(parent), document_(document), pages_(new QStackedLayout(this)),
      advice_(plainLabel({}, TextStyle::Body, "muted")), title_(plainLabel({}, TextStyle::Title)),
      summary_(plainLabel({}, TextStyle::Small, "muted")), id_(new QLineEdit),
      idError_(plainLabel({}, TextStyle::Small, "error")), tabs_(new QTabBar), settings_(new QScrollArea),
      output_(new OutputTab), kernels_(new KernelTab(document)), wire_(new WirePanel) {
    setObjectName("inspector");
    advice_->setAlignment(Qt::AlignCenter);
    advice_->setMargin(spacing::large);
    pages_->addWidget(advice_);
    pages_->addWidget(makeStagePage());
    pages_->addWidget(wire_);

    connect(id_, &QLineEdit::editingFinished, this, &Inspector::rename);
    connect(document, &Document::flushRequested, this, &Inspector::rename);
    connect(document, &Document::formRequested, this, &Inspector::focusForm);
    connect(document, &Document::selectionChanged, this, &Inspector::showSelection);
    connect(document, &Document::replaced, this, [this] { snapshot_.reset(); });
    showSelection();
}

Inspector::~Inspector() {
    // A field that loses the focus as it goes must not call back into what is left of this.
    id_->disconnect(this);
}

QWidget* Inspector::makeStagePage() {
    id_->setObjectName("stageId");
    id_->setAccessibleName(tr("Stage id"));
    id_->setToolTip(tr("The stage's id, by which the pipeline file and --set name it."));
    id_->setFont(Theme::font(TextStyle::SmallCode));
    id_->setAlignment(Qt::AlignRight);
    // It is seldom edited, so it reads as a caption until the pointer comes.
    const auto quieten = [this] {
        id_->setFixedWidth(typeSize(idWidth));
        id_->setStyleSheet(
            QString("QLineEdit:!focus { color: %1; }"
                    "QLineEdit:!focus:!hover { background: transparent; border-color: transparent; }")
                .arg(Theme::colors().muted.name()));
    };
    quieten();
    connect(&Theme::instance(), &Theme::changed, this, quieten);
    tabs_->setObjectName("inspectorTabs");
    tabs_->addTab(tr("Settings"));
    tabs_->addTab(tr("Output"));
    tabs_->addTab(tr("Kernel"));
    tabs_->setExpanding(false);
    settings_->setWidgetResizable(true);
    settings_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    settings_->setFocusPolicy(Qt::NoFocus);
    // A form that grows, as by a message under the field being typed in, must not grow out of sight.
    connect(settings_->verticalScrollBar(), &QScrollBar::rangeChanged, this, &Inspector::revealFocus,
            Qt::QueuedConnection);

    auto* heading = new QHBoxLayout;
    heading->addWidget(title_, 1);
    heading->addWidget(id_);
    auto* head = new QVBoxLayout;
    head->setContentsMargins(spacing::medium + 2, spacing::small, spacing::medium + 2, 0);
    head->setSpacing(2);
    head->addLayout(heading);
    head->addWidget(idError_);
    head->addWidget(summary_);
    head->addWidget(tabs_);

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(head);
    auto* bodies = new QStackedLayout;
    column->addLayout(bodies, 1);
    bodies->addWidget(settings_);
    bodies->addWidget(output_);
    bodies->addWidget(kernels_);
    connect(tabs_, &QTabBar::currentChanged, this, [this, bodies](int tab) {
        bodies->setCurrentIndex(tab);
        showStatus();
    });
    return page;
}

QSize Inspector::sizeHint() const {
    return {300, 330};
}

void Inspector::setTopics(const QStringList& topics) {
    topics_ = topics;
    if (form_)
        form_->setTopics(topics);
}

void Inspector::showSnapshot(std::shared_ptr<const Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    showStatus();
}

void Inspector::focusForm() {
    tabs_->setCurrentIndex(0);
    if (form_)
        form_->focusField();
}

void Inspector::revealFocus() {
    const QRect row = form_ ? form_->focusedRow() : QRect();
    // Scrolling under a pressed button would select text.
    if (row.isNull() || QGuiApplication::mouseButtons() != Qt::NoButton)
        return;
    settings_->ensureVisible(0, row.bottom(), 0, spacing::small);
    settings_->ensureVisible(0, row.top(), 0, spacing::tiny);
}

void Inspector::showSelection() {
    const StageSpec* stage = document_->selectedStage();
    if (form_ && stage && form_->stageId() == stage->id)
        return;
    id_->setText(stage ? QString::fromStdString(stage->id) : QString());
    idError_->hide();
    if (StageForm* old = std::exchange(form_, nullptr)) {
        // Later, because an undo in one of its fields may be what changed the selection.
        old->setStageId({});
        settings_->takeWidget()->deleteLater();
    }
    pages_->setCurrentIndex(stage ? 1 : document_->selectedWireStart() ? 2 : 0);
    if (!stage) {
        showStatus();
        const Selection& selection = document_->selection();
        advice_->setText(selection.stages.size() > 1
                             ? tr("%1 stages are selected.").arg(selection.stages.size())
                         : selection.wires.size() > 1
                             ? tr("%1 wires are selected.").arg(selection.wires.size())
                             : tr("Select a stage to see its settings, or a wire to see its rows."));
        return;
    }
    const StageType* type = findStageType(stage->type);
    title_->setText(QString::fromStdString(type ? type->title : stage->type));
    summary_->setText(type ? QString::fromStdString(type->summary) : tr("This version has no such stage."));
    form_ = new StageForm(document_, *stage);
    connect(form_, &StageForm::windowAsked, kernels_, &KernelTab::openWindow);
    form_->setTopics(topics_);
    settings_->setWidget(form_);
    output_->showStatus(*stage, {});
    showStatus();
}

void Inspector::showKernels() {
    tabs_->setCurrentIndex(tabs_->count() - 1);
}

void Inspector::showStatus() {
    kernels_->showSnapshot(snapshot_);
    if (const StageSpec* from = document_->selectedWireStart())
        wire_->showWire(*from, document_->selection().wires.begin()->stage,
                        snapshot_ && document_->isCurrent(*snapshot_) ? snapshot_.get() : nullptr);
    const StageSpec* stage = document_->selectedStage();
    if (!form_ || !stage || !snapshot_ || !document_->isCurrent(*snapshot_))
        return;
    const auto status = snapshot_->stages.find(stage->id);
    if (status == snapshot_->stages.end())
        return;
    form_->showStatus(status->second);
    if (tabs_->currentIndex() == 1)
        output_->showStatus(*stage, status->second);
}

void Inspector::rename() {
    if (!form_ || !id_->isModified())
        return;
    id_->setModified(false);
    // The form stays, with whatever field the focus is on its way to.
    const std::string oldId = form_->stageId();
    const std::string newId = id_->text().trimmed().toStdString();
    form_->setStageId(newId);
    const std::optional<QString> refusal = document_->rename(oldId, newId);
    if (refusal)
        form_->setStageId(oldId);
    idError_->setText(refusal.value_or(QString()));
    idError_->setVisible(refusal.has_value());
}

} // namespace millrace
