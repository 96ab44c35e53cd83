#include "ui/learn/kernel/kernel_window.h"

#include "pipeline/inspect/inspection.h"
#include "pipeline/kernel/templates.h"
#include "ui/browser/controls.h"
#include "ui/document/document.h"
#include "ui/learn/kernel/inspection_pane.h"
#include "ui/learn/kernel/inspection_text.h"
#include "ui/learn/kernel/source_edit.h"
#include "ui/learn/kernel/value_sliders.h"
#include "ui/panels/labels.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QTabWidget>

namespace millrace {
namespace {

constexpr std::chrono::milliseconds typingPause(600);

const HostTable* sampleIn(const StageStatus& status) {
    return status.view ? &std::get<TableData>(status.view->content).rows : nullptr;
}

std::map<std::string, double> valuesOf(const StageSpec& stage) {
    return launchSettings(stage).value_or(KernelLaunch()).values;
}

} // namespace

KernelWindow::KernelWindow(Document* document, std::string id, QWidget* parent)
    : QWidget(parent), document_(document), id_(std::move(id)), source_(new SourceEdit("kernelSource")),
      ptx_(new SourceEdit("kernelPtx")), templates_(new QComboBox), block_(new QComboBox),
      sliders_(new ValueSliders), verdict_(wrappingLabel("kernelVerdict", TextStyle::Body)),
      pane_(new InspectionPane) {
    setObjectName("kernelWindow");
    setWindowTitle(tr("Kernel %1").arg(QString::fromStdString(id_)));
    arrangeKernelWindow(this, makeEditor(), pane_);
    connect(document, &Document::meaningChanged, pane_, &InspectionPane::markOutdated);
    connect(pane_, &InspectionPane::inspectAsked, this, &KernelWindow::inspect);

    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &KernelWindow::compile);
    connect(document, &Document::meaningChanged, this, &KernelWindow::followDocument);
    connect(document, &Document::flushRequested, this, &KernelWindow::apply);
    connect(document, &Document::replaced, this, [this] {
        // What was typed belongs to the document that has gone.
        typed_ = false;
        id_.clear();
        close();
    });
    followDocument();
    showVerdict();
    source_->setFocus();
}

QWidget* KernelWindow::makeEditor() {
    source_->setAccessibleName(tr("Source"));
    source_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    ptx_->setAccessibleName(tr("PTX"));
    ptx_->setReadOnly(true);
    templates_->setObjectName("kernelTemplate");
    templates_->setAccessibleName(tr("Template"));
    templates_->setPlaceholderText(tr("Templates"));
    templates_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    templates_->setMinimumContentsLength(static_cast<int>(templates_->placeholderText().size()) - 3);
    for (const KernelTemplate& start : kernelTemplates())
        templates_->addItem(start.name, start.source);
    templates_->view()->setMinimumWidth(templates_->view()->sizeHintForColumn(0) + 2 * spacing::large);
    connect(templates_, &QComboBox::activated, this, [this] {
        // As an edit, so that it can be undone.
        source_->selectAll();
        source_->insertPlainText(templates_->currentData().toString());
        document_->setParam(id_, "values", TextList());
        templates_->setCurrentIndex(-1);
        source_->setFocus();
        compile();
    });
    connect(source_, &QPlainTextEdit::textChanged, this, [this] {
        if (showing_)
            return;
        typed_ = source_->toPlainText().toStdString() != shown_;
        compiling_.cancel();
        pause_.start(typingPause);
    });
    connect(sliders_, &ValueSliders::moved, this, &KernelWindow::setValue);
    connect(sliders_, &ValueSliders::released, document_, &Document::endStep);

    block_->setObjectName("kernelBlock");
    block_->setAccessibleName(tr("Block"));
    block_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(block_, &QComboBox::activated, this, [this] {
        document_->endStep();
        document_->setParam(id_, "block", block_->currentData().toString().toStdString());
    });
    auto* choosers = new QHBoxLayout;
    choosers->addWidget(block_);
    choosers->addWidget(templates_);
    choosers->addStretch();

    auto* tabs = new QTabWidget;
    tabs->addTab(source_, tr("Source"));
    tabs->addTab(ptx_, tr("PTX"));
    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->addWidget(tabs, 1);
    column->addLayout(choosers);
    column->addWidget(sliders_);
    column->addWidget(verdict_);
    return side;
}

void KernelWindow::followDocument() {
    const StageSpec* stage = document_->pipeline().find(id_);
    if (stage == nullptr) {
        close();
        return;
    }
    if (const std::string text = stage->text("source"); !typed_ && std::exchange(shown_, text) != text) {
        // The editor changes line ends and some spaces, which must not make the kernel the user's own.
        const QScopedValueRollback showing(showing_, true);
        source_->setPlainText(QString::fromStdString(text));
        // It may be from elsewhere. The next status says.
        allowed_ = false;
        pause_.stop();
        compiling_.cancel();
    }
    const ParamType& block = *findStageType(stage->type)->param("block");
    const QString threads =
        QString::fromStdString(stage->text("block").empty() ? block.fallback : stage->text("block"));
    if (block_->currentData() != threads) {
        block_->clear();
        for (const std::string& choice : block.choices)
            block_->addItem(tr("Blocks of %1").arg(choice.c_str()), choice.c_str());
        if (block_->findData(threads) < 0)
            block_->addItem(tr("Blocks of %1").arg(threads), threads);
        block_->setCurrentIndex(block_->findData(threads));
    }
    if (kernel_ && kernel_->errors.empty())
        sliders_->showValues(kernel_->params, valuesOf(*stage));
}

void KernelWindow::showStatus(const StageStatus& status) {
    status_ = status;
    const bool allowed = std::ranges::count(status.diagnostics, withheldMessage, &Diagnostic::message) == 0;
    if (std::exchange(allowed_, allowed) != allowed)
        compile();
    showVerdict();
}

std::optional<KernelLaunch> KernelWindow::launch() const {
    const StageSpec* stage = document_->pipeline().find(id_);
    std::optional<KernelLaunch> settings = stage != nullptr ? launchSettings(*stage) : std::nullopt;
    if (settings)
        settings->kernel = kernel_;
    return settings;
}

/// The engine gets the source only once it is compiled and tried, so that the stream never waits for that.
void KernelWindow::compile() {
    pause_.stop();
    if (!allowed_)
        return;
    const Errand::Work work = [this, text = source_->toPlainText().toStdString(),
                               settings = launch()](const std::stop_token&) -> Errand::Finish {
        const std::shared_ptr<const UserKernel> kernel = UserKernel::compile(text);
        if (settings && kernel->errors.empty())
            KernelLaunch{kernel, settings->threads, settings->values}.tryOut();
        return [this, kernel] {
            kernel_ = kernel;
            if (kernel->errors.empty())
                ptx_->setPlainText(plainPtx(kernel->ptx));
            apply();
            followDocument();
            showVerdict();
        };
    };
    compiling_.start(work, [this](const QString& cause) { verdict_->setText(cause); });
}

void KernelWindow::apply() {
    if (!std::exchange(typed_, false))
        return;
    status_.diagnostics.clear();
    shown_ = source_->toPlainText().toStdString();
    document_->setParam(id_, "source", shown_);
}

void KernelWindow::setValue(const std::string& name, double value) {
    std::map<std::string, double> values = valuesOf(*document_->pipeline().find(id_));
    values[name] = value;
    TextList entries;
    for (const auto& [key, number] : values)
        entries.push_back(key + " = " + QString::number(number, 'g', 10).toStdString());
    document_->setParam(id_, "values", entries);
}

void KernelWindow::showVerdict() {
    static const QRegularExpression lined(R"(Line (\d+): (.*))");
    std::map<int, SourceEdit::Note> notes;
    const auto note = [&](const QString& text, bool error) {
        if (const QRegularExpressionMatch found = lined.match(text); found.hasMatch())
            notes.try_emplace(found.captured(1).toInt(), SourceEdit::Note{found.captured(2), error});
    };
    const auto worst = std::ranges::max_element(status_.diagnostics, {}, &Diagnostic::severity);
    const bool wrong = worst != status_.diagnostics.end() && worst->severity == Diagnostic::Severity::Error;
    QString verdict = worst != status_.diagnostics.end() ? QString::fromStdString(worst->message) : QString();
    note(verdict, wrong);
    if (kernel_)
        for (const bool errors : {true, false})
            for (const KernelError& entry : errors ? kernel_->errors : kernel_->warnings)
                note(entry.what(), errors);
    if (wrong && status_.runningOldSettings)
        verdict += ' ' + tr("The last good kernel keeps running.");
    setRole(verdict_, wrong ? "error" : verdict.isEmpty() ? "muted" : "warning");
    verdict_->setText(!verdict.isEmpty()       ? verdict
                      : status_.ranOn.empty()  ? tr("It has not run yet.")
                      : status_.ranOn == "GPU" ? tr("It runs on the GPU.")
                                               : tr("It runs on the simulator."));
    source_->setNotes(std::move(notes));
    source_->setReadOnly(!allowed_);
    templates_->setEnabled(allowed_);
    pane_->setCanInspect(allowed_ && kernel_ && kernel_->errors.empty() && sampleIn(status_) != nullptr);
    pane_->advise(wrong ? tr("Once this kernel runs, its warps can be inspected here.")
                  : sampleIn(status_) == nullptr
                      ? tr("Run the pipeline, and then inspect the rows that reach this kernel.")
                      : tr("See which thread takes which message, where a warp's lanes part ways, and "
                           "what memory they touch."));
}

void KernelWindow::inspect() {
    const std::optional<KernelLaunch> settings = launch();
    if (!settings || sampleIn(status_) == nullptr)
        return;
    // Two variants can be compared only on the same rows.
    HostTable rows = pane_->kept() != nullptr ? pane_->kept()->rows : *sampleIn(status_);
    if (pane_->kept() != nullptr)
        rows.columns.resize(rows.columns.size() -
                            std::ranges::count(pane_->kept()->memory, true, &Inspection::Memory::output));
    for (const KernelParam& param : kernel_->params)
        if (param.role == KernelParam::Role::Input && rows.find(param.name) == nullptr)
            return verdict_->setText(
                tr("The rows to inspect have no %1, since they came from another kernel.")
                    .arg(QString::fromStdString(param.name)));
    inspecting_.start(
        [this, settings, rows](const std::stop_token&) -> Errand::Finish {
            return [this, result = std::make_shared<const Inspection>(inspectKernel(*settings, rows))] {
                pane_->showInspection(result);
            };
        },
        [this](const QString& cause) { verdict_->setText(cause); });
}

void KernelWindow::closeEvent(QCloseEvent* /*event*/) {
    pause_.stop();
    compiling_.cancel();
    apply();
    document_->endStep();
}

} // namespace millrace
