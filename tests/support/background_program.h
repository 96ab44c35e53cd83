#pragma once

#include "tests/support/pipelines.h"

#include <QProcess>

namespace millrace::test {

/// build/millrace, running beside the test. It is killed with this.
class BackgroundProgram {
public:
    /// `wrapper` is a command that ends by executing its arguments.
    explicit BackgroundProgram(const QStringList& arguments, QStringList wrapper = {});
    ~BackgroundProgram() { kill(); }

    /// Its standard error so far.
    QString said() const { return QString::fromStdString(folder_.read("err")); }
    /// Throws, with what it has said, if it ends or takes minutes first.
    void awaitSaid(const QString& words, int times = 1);
    /// Its exit status, or -1 if it crashed or has not ended after minutes.
    int awaitEnd();
    /// As Ctrl+C, and then awaitEnd().
    int interrupt();
    void kill();
    qint64 id() const { return process_.processId(); }

private:
    Folder folder_;
    QProcess process_;
};

} // namespace millrace::test

#define MILLRACE_EVENTUALLY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 120'000)
