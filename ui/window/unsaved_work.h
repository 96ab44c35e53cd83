#pragma once

#include <QLockFile>
#include <QThreadPool>
#include <QTimer>

class QWidget;

namespace millrace {

class Workbench;

/// Keeps a draft of the document on disk while it has unsaved changes, and offers back the drafts of windows
/// that were never closed. A draft belongs to the process that holds its lock.
class UnsavedWork : public QObject {
    Q_OBJECT

public:
    UnsavedWork(Workbench* workbench, QWidget* window);
    /// Removes the draft, unless the window ends unasked with changes in it.
    ~UnsavedWork() override;

    static QString folder();
    /// Looks for drafts in the background, and asks about the newest. `mayReplace` is asked before restoring.
    void offerLeftDrafts(std::function<bool()> mayReplace);

private:
    struct Left;

    void keepDraft();
    void ask(const Left& left);
    static std::optional<Left> findLeft();

    Workbench* workbench_;
    QWidget* window_;
    std::function<bool()> mayReplace_;
    QString path_;
    QLockFile lock_;
    bool kept_ = false;
    QTimer pause_;
    QThreadPool files_; ///< One thread, so that changes reach the disk in order.
};

} // namespace millrace
