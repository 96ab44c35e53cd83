#include "tests/support/background_program.h"

#include <QCoreApplication>
#include <QDeadlineTimer>

#include <csignal>

namespace millrace::test {
namespace {

constexpr int patience = 180'000;

} // namespace

BackgroundProgram::BackgroundProgram(const QStringList& arguments, QStringList wrapper) {
    wrapper << QCoreApplication::applicationDirPath() + "/millrace" << arguments;
    process_.setStandardErrorFile(folder_.write("err", ""));
    process_.setStandardOutputFile(QProcess::nullDevice());
    process_.start(wrapper.front(), wrapper.mid(1));
    process_.waitForStarted();
}

void BackgroundProgram::awaitSaid(const QString& words, int times) {
    for (const QDeadlineTimer deadline(patience); said().count(words) < times;) {
        if (deadline.hasExpired() || process_.state() == QProcess::NotRunning)
            throw std::runtime_error(("It never said \"" + words + "\", only: " + said()).toStdString());
        process_.waitForFinished(50);
    }
}

int BackgroundProgram::awaitEnd() {
    process_.waitForFinished(patience);
    const bool exited =
        process_.state() == QProcess::NotRunning && process_.exitStatus() == QProcess::NormalExit;
    return exited ? process_.exitCode() : -1;
}

int BackgroundProgram::interrupt() {
    if (id() > 0)
        ::kill(static_cast<pid_t>(id()), SIGINT);
    return awaitEnd();
}

void BackgroundProgram::kill() {
    process_.kill();
    process_.waitForFinished();
}

} // namespace millrace::test
