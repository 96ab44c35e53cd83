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

void retireEngine(std::shared_ptr<Engine> engine) {
    const bool failedBefore = engine->snapshot()->state == RunState::Failed;
    engine->stop();
    runBeforeExit([engine = std::move(engine), failedBefore]() mutable {
        const auto last = engine->awaitStop();
        if (last->state == RunState::Failed && !failedBefore) {
            std::cerr << "millrace: " << last->failure << '\n';
            QSettings().setValue(lastWordsKey, QString::fromStdString(last->failure));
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
