#include "ui/kafka/background.h"

#include "pipeline/stopping/stragglers.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QThreadPool>

namespace millrace {
namespace {

constexpr auto ordinary = "millraceBackground";
constexpr auto essential = "millraceBeforeExit";

/// Not the global pool: Qt paints on that one, and the UI thread waits for it.
QThreadPool* poolNamed(const char* name) {
    QCoreApplication* application = QCoreApplication::instance();
    auto* pool = application->findChild<QThreadPool*>(name, Qt::FindDirectChildrenOnly);
    if (pool == nullptr) {
        pool = new QThreadPool(application);
        pool->setObjectName(name);
        pool->setMaxThreadCount(8);
    }
    return pool;
}

} // namespace

void runInBackground(std::function<void()> work) {
    poolNamed(ordinary)->start(std::move(work));
}

void runBeforeExit(std::function<void()> work) {
    poolNamed(essential)->start(std::move(work));
}

bool awaitBackground(std::chrono::milliseconds limit) {
    const QDeadlineTimer deadline(limit);
    poolNamed(essential)->waitForDone();
    QThreadPool* pool = poolNamed(ordinary);
    if (pool->waitForDone(static_cast<int>(deadline.remainingTime())))
        return true;
    startAside([pool] { pool->waitForDone(); });
    return false;
}

void releaseInBackground(std::shared_ptr<void> owned) {
    if (owned)
        runInBackground([owned = std::move(owned)]() mutable { owned.reset(); });
}

} // namespace millrace
