#include "ui/learn/kernel_window.h"

#include "pipeline/kernel/templates.h"
#include "ui/browser/controls.h"
#include "ui/document/document.h"
#include "ui/learn/inspection_view.h"
#include "ui/learn/source_edit.h"
#include "ui/learn/value_sliders.h"
#include "ui/panels/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QScreen>
#include <QSplitter>
#include <QTabWidget>

namespace millrace {
namespace {

constexpr std::chrono::milliseconds typingPause(600);
constexpr QSize roomySize(1'240, 700);
constexpr QMargins margins(spacing::medium, spacing::small, spacing::medium, spacing::medium);

const HostTable* sampleIn(const StageStatus& status) {
    return status.view ? &std::get<TableData>(status.view->content).rows : nullptr;
}

std::map<std::string, double> valuesOf(const StageSpec& stage) {
    try {
        return parseKernelValues(stage.list("values"));
    } catch (const std::invalid_argument&) {
        // The stage's own error says what is wrong with them.
        return {};
    }
}

} // namespace

KernelWindow::KernelWindow(Document* document, std::string id, QWidget* parent)
    : QWidget(parent, Qt::Window), document_(document), id_(std::move(id)),
      source_(new SourceEdit("kernelSource")), ptx_(new SourceEdit("kernelPtx")), templates_(new QComboBox),
      sliders_(new ValueSliders), verdict_(wrappingLabel("kernelVerdict", TextStyle::Body)),
      inspect_(textButton("inspect", tr("Inspect the latest rows"),
                          tr("Runs them on the simulator, and follows every warp"), "primary")),
      keep_(
          textButton("keepInspection", tr("Keep to compare"), tr("Keeps this result beside the next ones"))),
      advice_(wrappingLabel("inspectionAdvice", TextStyle::Body, "muted")),
      kept_(new InspectionView(tr("Kept"))), latest_(new InspectionView(tr("On the simulator"))) {
    setObjectName("kernelWindow");
    setWindowTitle(tr("Kernel %1").arg(QString::fromStdString(id_)));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* sides = new QSplitter;
    sides->addWidget(makeEditor());
    sides->addWidget(makeInspector());
    sides->setChildrenCollapsible(false);
    sides->setSizes({roomySize.width() / 2, roomySize.width() / 2});
    connect(keep_, &QPushButton::toggled, sides, [sides](bool on) {
        const int editor = sides->width() / (on ? 3 : 2);
        sides->setSizes({editor, sides->width() - editor});
    });
    tightColumn(this)->addWidget(sides);
    resize(roomySize.boundedTo(screen()->availableSize()));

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
    ptx_->setAccessibleName(tr("PTX"));
    ptx_->setReadOnly(true);
    templates_->setObjectName("kernelTemplate");
    templates_->setAccessibleName(tr("Template"));
    templates_->setPlaceholderText(tr("Start from a template"));
    for (const KernelTemplate& start : kernelTemplates())
        templates_->addItem(start.name, start.source);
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
        const StageSpec* stage = document_->pipeline().find(id_);
        typed_ = stage != nullptr && source_->toPlainText().toStdString() != stage->text("source");
        compiling_.cancel();
        pause_.start(typingPause);
    });
    connect(sliders_, &ValueSliders::moved, this, &KernelWindow::setValue);
    connect(sliders_, &ValueSliders::released, document_, &Document::endStep);

    auto* tabs = new QTabWidget;
    tabs->addTab(source_, tr("Source"));
    tabs->addTab(ptx_, tr("PTX"));
    tabs->setCornerWidget(templates_);
    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(margins);
    column->addWidget(tabs, 1);
    column->addWidget(sliders_);
    column->addWidget(verdict_);
    return side;
}

QWidget* KernelWindow::makeInspector() {
    keep_->setCheckable(true);
    keep_->setEnabled(false);
    advice_->setAlignment(Qt::AlignCenter);
    connect(inspect_, &QPushButton::clicked, this, &KernelWindow::inspect);
    connect(keep_, &QPushButton::toggled, this, [this](bool on) {
        keep_->setText(on ? tr("Stop comparing") : tr("Keep to compare"));
        if (on)
            kept_->showSameAs(*latest_);
        kept_->setVisible(on);
    });
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(inspect_);
    buttons->addWidget(keep_);
    buttons->addStretch();
    auto* results = new QHBoxLayout;
    results->setSpacing(spacing::large);
    for (QWidget* widget : std::initializer_list<QWidget*>{advice_, kept_, latest_})
        results->addWidget(widget, 1);
    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(margins);
    column->addLayout(buttons);
    column->addLayout(results, 1);
    return side;
}

void KernelWindow::followDocument() {
    const StageSpec* stage = document_->pipeline().find(id_);
    if (stage == nullptr) {
        close();
        return;
    }
    if (const QString text = QString::fromStdString(stage->text("source"));
        !typed_ && text != source_->toPlainText())
        source_->setPlainText(text);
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
    if (stage == nullptr)
        return std::nullopt;
    const QString block = QString::fromStdString(stage->text("block"));
    const unsigned threads = block.isEmpty() ? KernelLaunch().threads : block.toUInt();
    return threads >= 1 && threads <= 1'024 ? std::optional(KernelLaunch{kernel_, threads, valuesOf(*stage)})
                                            : std::nullopt;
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
                ptx_->setPlainText(QString::fromStdString(kernel->ptx));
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
    document_->setParam(id_, "source", source_->toPlainText().toStdString());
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
    inspect_->setEnabled(allowed_ && kernel_ && kernel_->errors.empty() && sampleIn(status_) != nullptr);
    if (!latest_->inspection() && !inspecting_.isRunning())
        advice_->setText(sampleIn(status_) == nullptr
                             ? tr("Run the pipeline, and then inspect the rows that reach this kernel.")
                             : tr("See which thread takes which message, where a warp's lanes part ways, and "
                                  "what memory they touch."));
}

void KernelWindow::inspect() {
    const std::optional<KernelLaunch> settings = launch();
    if (!settings || sampleIn(status_) == nullptr)
        return;
    // Two variants can be compared only on the same rows.
    HostTable rows = keep_->isChecked() ? kept_->inspection()->rows : *sampleIn(status_);
    for (const KernelParam& param : kernel_->params)
        if (param.role == KernelParam::Role::Input && rows.find(param.name) == nullptr)
            return verdict_->setText(
                tr("The rows to inspect have no %1, since they came from another kernel.")
                    .arg(QString::fromStdString(param.name)));
    inspecting_.start(
        [this, settings, rows](const std::stop_token&) -> Errand::Finish {
            return [this, result = std::make_shared<const Inspection>(*settings, rows)] {
                advice_->hide();
                keep_->setEnabled(true);
                latest_->showInspection(result);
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
