#include "ui/window/unsaved_work.h"

#include "ui/kafka/clusters/errand.h"
#include "ui/window/workbench.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QMessageBox>
#include <QPushButton>
#include <QStandardPaths>
#include <QUuid>

namespace millrace {
namespace {

/// A draft is a pipeline file with this one key more: a list that holds the document's path.
constexpr auto originKey = "draft_of";
constexpr std::chrono::milliseconds pauseBeforeKeeping{300};

QString lockOf(const QString& draft) {
    return draft + ".lock";
}

} // namespace

struct UnsavedWork::Left {
    QString path;
    std::shared_ptr<QLockFile> lock;
    Pipeline pipeline{};
    QString origin{};
    QDateTime changed{};
};

UnsavedWork::UnsavedWork(Workbench* workbench, QWidget* window)
    : workbench_(workbench), window_(window),
      path_(folder() + '/' + QUuid::createUuid().toString(QUuid::Id128) + ".json"), lock_(lockOf(path_)) {
    lock_.setStaleLockTime(0);
    files_.setMaxThreadCount(1);
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &UnsavedWork::keepDraft);
    // Not restarted, so that a long drag is kept as it goes.
    const auto soon = [this] {
        if (!pause_.isActive())
            pause_.start(pauseBeforeKeeping);
    };
    connect(workbench->document(), &Document::changed, this, soon);
    connect(workbench->document(), &Document::fileStateChanged, this, soon);
    connect(workbench->link(), &ClusterLink::choiceChanged, this, soon);
}

UnsavedWork::~UnsavedWork() {
    if (window_->isVisible())
        keepDraft();
    else
        files_.start([path = path_] { QFile::remove(path); });
    files_.waitForDone();
}

QString UnsavedWork::folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/millrace/drafts";
}

void UnsavedWork::keepDraft() {
    const Document* document = workbench_->document();
    const bool hadOne = std::exchange(kept_, document->isModified());
    if (!kept_) {
        if (hadOne)
            files_.start([path = path_] { QFile::remove(path); });
        return;
    }
    Pipeline draft = withCluster(document->pipeline(), workbench_->link()->choice());
    draft.extras[originKey] =
        QJsonDocument(QJsonArray{document->path()}).toJson(QJsonDocument::Compact).toStdString();
    files_.start([this, draft = std::move(draft), workbench = QPointer(workbench_)] {
        try {
            QDir().mkpath(folder());
            QFile::setPermissions(folder(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
            if (!lock_.isLocked())
                lock_.tryLock();
            savePipeline(draft, path_.toStdString());
        } catch (const PipelineError& error) {
            tell(workbench.data(), [workbench, cause = QString(error.what())] {
                Q_EMIT workbench->noticed(tr("Unsaved changes would not outlast a crash. %1").arg(cause));
            });
        }
    });
}

std::optional<UnsavedWork::Left> UnsavedWork::findLeft() {
    for (const QFileInfo& file : QDir(folder()).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        Left left{file.filePath(), std::make_shared<QLockFile>(lockOf(file.filePath()))};
        left.lock->setStaleLockTime(0);
        if (!left.lock->tryLock())
            continue;
        try {
            left.pipeline = loadPipeline(left.path.toStdString());
        } catch (const PipelineError&) {
            continue; // It may be a newer version's.
        }
        left.origin =
            QJsonDocument::fromJson(QByteArray::fromStdString(left.pipeline.extras[originKey]))[0].toString();
        left.pipeline.extras.erase(originKey);
        left.changed = file.lastModified();
        return left;
    }
    return std::nullopt;
}

void UnsavedWork::offerLeftDrafts(std::function<bool()> mayReplace) {
    mayReplace_ = std::move(mayReplace);
    files_.start([self = QPointer(this)] {
        if (const std::optional<Left> left = findLeft())
            tell(self.data(), [self, left = *left] { self->ask(left); });
    });
}

void UnsavedWork::ask(const Left& left) {
    auto* question = new QMessageBox(window_);
    question->setObjectName("unsavedWork");
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setWindowTitle(tr("Unsaved work"));
    question->setTextFormat(Qt::PlainText);
    const auto stages = static_cast<int>(left.pipeline.stages.size());
    question->setText(
        tr("Millrace ended with unsaved changes to %1.\n\nThey are from %2, and the pipeline has %3.")
            .arg(left.origin.isEmpty() ? tr("an untitled pipeline") : QFileInfo(left.origin).fileName(),
                 left.changed.toString("d MMMM, HH:mm"),
                 stages == 1 ? tr("one stage") : tr("%1 stages").arg(stages)));
    QPushButton* restore = question->addButton(tr("&Restore"), QMessageBox::AcceptRole);
    const QPushButton* discard = question->addButton(tr("&Discard"), QMessageBox::DestructiveRole);
    question->setEscapeButton(question->addButton(tr("&Not now"), QMessageBox::RejectRole));
    question->setDefaultButton(restore);
    connect(question, &QDialog::finished, this, [this, question, restore, discard, left] {
        if (question->clickedButton() == discard) {
            files_.start([left] { QFile::remove(left.path); });
            offerLeftDrafts(mayReplace_);
        } else if (question->clickedButton() == restore && mayReplace_()) {
            workbench_->open(left.pipeline, left.origin);
            workbench_->document()->undoStack()->resetClean();
            keepDraft();
            files_.start([left, own = path_] {
                if (QFile::exists(own))
                    QFile::remove(left.path);
            });
        }
    });
    question->open();
}

} // namespace millrace
