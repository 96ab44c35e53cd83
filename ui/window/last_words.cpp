#include "ui/window/last_words.h"

#include "pipeline/engine/engine.h"
#include "pipeline/stopping/stragglers.h"
#include "ui/kafka/background.h"

#include <QObject>
#include <QSettings>

#include <iostream>

namespace millrace {
namespace {

constexpr auto lastWordsKey = "run/lastWords";

} // namespace

void retireEngine(std::shared_ptr<Engine> engine, std::shared_ptr<const Snapshot> seen) {
    engine->stop();
    runBeforeExit([engine = std::move(engine), seen = std::move(seen)]() mutable {
        const auto last = engine->awaitStop();
        const std::string& failure =
            last->stopFailure != seen->stopFailure ? *last->stopFailure : last->failure;
        if (seen->failure.find(failure) == std::string::npos) {
            std::cerr << "millrace: " << failure << '\n';
            QSettings().setValue(lastWordsKey, QString::fromStdString(failure));
        }
        releaseAside(std::move(engine), std::chrono::milliseconds(last->finishing ? 0 : 100));
    });
}

QString takeLastWords() {
    QSettings settings;
    const QString words = settings.value(lastWordsKey).toString();
    if (words.isEmpty())
        return {};
    settings.remove(lastWordsKey);
    return QObject::tr("When Millrace last quit, its run did not end cleanly. %1").arg(words);
}

} // namespace millrace
