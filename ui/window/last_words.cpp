#include "ui/window/last_words.h"

#include "pipeline/engine/engine.h"
#include "pipeline/stopping/stragglers.h"
#include "ui/kafka/background.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>

#include <iostream>

namespace millrace {
namespace {

/// Not in the settings, whose saving waits for the disk.
QString lastWordsPath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/millrace/last-run.txt";
}

void keep(const std::string& words) {
    QDir().mkpath(QFileInfo(lastWordsPath()).path());
    if (QFile file(lastWordsPath()); file.open(QIODevice::WriteOnly))
        file.write(QByteArray::fromStdString(words));
}

} // namespace

void retireEngine(std::shared_ptr<Engine> engine, std::shared_ptr<const Snapshot> seen) {
    engine->stop();
    runBeforeExit([engine = std::move(engine), seen = std::move(seen)]() mutable {
        const auto last = engine->awaitStop();
        const std::string& failure =
            last->stopFailure != seen->stopFailure ? *last->stopFailure : last->failure;
        if (seen->failure.find(failure) == std::string::npos) {
            std::cerr << "millrace: " << failure << '\n';
            keep(failure);
        }
        releaseAside(std::move(engine), std::chrono::milliseconds(last->finishing ? 0 : 100));
    });
}

QString takeLastWords() {
    QFile file(lastWordsPath());
    if (!file.open(QIODevice::ReadOnly))
        return {};
    const QString words = QString::fromUtf8(file.readAll());
    file.remove();
    return QObject::tr("When Millrace last quit, its run did not end cleanly. %1").arg(words);
}

} // namespace millrace
