#include "ui/window/file_actions.h"

#include "pipeline/capture/capture.h"
#include "ui/window/capture_actions.h"
#include "ui/window/examples.h"
#include "ui/window/flink_dialog.h"
#include "ui/window/workbench.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>

namespace millrace {
namespace {

QString menuText(QString text) {
    return text.replace('&', "&&");
}

} // namespace

FileActions::FileActions(Workbench* workbench, QWidget* window)
    : QObject(window), workbench_(workbench), window_(window),
      captures_(new CaptureActions(workbench, window)) {
    connect(captures_, &CaptureActions::failed, this, &FileActions::failed);
    connect(captures_, &CaptureActions::used, this, &FileActions::remember);
}

void FileActions::fill(QMenu* menu) {
    menu->addAction(tr("&New"), QKeySequence::New, this, &FileActions::createNew)->setObjectName("new");
    menu->addAction(tr("&Open…"), QKeySequence::Open, this, &FileActions::askToOpen)->setObjectName("open");
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    recent->setObjectName("recentFiles");
    connect(menu, &QMenu::aboutToShow, this, [this, recent] { listRecent(recent); });
    QMenu* examples = menu->addMenu(tr("Run an &example"));
    for (const std::string& name : exampleNames())
        examples->addAction(menuText(QString::fromStdString(loadExample(name).title)), this,
                            [this, name] { runExample(name); });
    menu->addSeparator();
    menu->addAction(tr("&Save"), QKeySequence::Save, this, &FileActions::save)->setObjectName("save");
    menu->addAction(tr("Save &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, &FileActions::saveAs);
    QAction* capture = menu->addAction(tr("Save a &capture…"), captures_, &CaptureActions::askToSave);
    capture->setObjectName("saveCapture");
    capture->setEnabled(false);
    connect(workbench_, &Workbench::resultsChanged, capture,
            [this, capture] { capture->setEnabled(workbench_->snapshot()->historyMessages > 0); });
    menu->addAction(tr("Export to &Flink…"), this, [this] { (new FlinkDialog(workbench_, window_))->open(); })
        ->setObjectName("exportFlink");
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, window_, &QWidget::close);
}

void FileActions::listRecent(QMenu* menu) {
    menu->clear();
    for (const QString& path : recent_.entries())
        menu->addAction(menuText(QDir::toNativeSeparators(path)), this, [this, path] { open(path); });
    menu->setEnabled(!menu->isEmpty());
    menu->addSeparator();
    menu->addAction(tr("Clear this list"), this, [this] {
        recent_.clear();
        Q_EMIT recentChanged();
    });
}

void FileActions::remember(const QString& path) {
    recent_.add(path);
    Q_EMIT recentChanged();
}

void FileActions::createNew() {
    if (mayDiscard())
        workbench_->open({});
}

void FileActions::askToOpen() {
    if (const QString path = askForPath(tr("Open a pipeline or a capture"), false); !path.isEmpty())
        open(path);
}

bool FileActions::open(const QString& path) {
    if (!mayDiscard())
        return false;
    if (isCaptureFile(path.toStdString())) {
        captures_->open(path);
        return true;
    }
    try {
        workbench_->open(loadPipeline(path.toStdString()), path);
    } catch (const PipelineError& error) {
        Q_EMIT failed(QString::fromUtf8(error.what()));
        return false;
    }
    remember(workbench_->document()->path());
    return true;
}

void FileActions::runExample(const std::string& name) {
    if (!mayDiscard())
        return;
    workbench_->open(loadExample(name));
    workbench_->run();
}

bool FileActions::save() {
    const QString path = workbench_->document()->path();
    return path.isEmpty() ? saveAs() : saveTo(path);
}

bool FileActions::saveAs() {
    const QString path = askForPath(tr("Save the pipeline"), true);
    return !path.isEmpty() && saveTo(path);
}

bool FileActions::saveTo(const QString& path) {
    try {
        workbench_->save(path);
    } catch (const PipelineError& error) {
        Q_EMIT failed(QString::fromUtf8(error.what()));
        return false;
    }
    remember(workbench_->document()->path());
    return true;
}

QString FileActions::askForPath(const QString& title, bool saving) const {
    const Document* document = workbench_->document();
    QFileDialog dialog(window_, title, QString::fromStdString(document->folder().string()));
    dialog.setNameFilters({saving ? tr("Pipelines (*.json)")
                                  : tr("Pipelines and captures (*.json *.%1)").arg(CaptureActions::suffix),
                           tr("All files (*)")});
    if (saving) {
        dialog.setAcceptMode(QFileDialog::AcceptSave);
        dialog.setDefaultSuffix("json");
        dialog.selectFile(document->path().isEmpty() ? "pipeline.json" : document->path());
    } else {
        dialog.setFileMode(QFileDialog::ExistingFile);
    }
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool FileActions::mayDiscard() {
    workbench_->document()->flush();
    if (!workbench_->document()->isModified())
        return true;
    QMessageBox question(QMessageBox::NoIcon, tr("Unsaved changes"), tr("Save the changes to this pipeline?"),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace millrace
