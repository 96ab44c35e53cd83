#include "app/interrupt.h"

#include "pipeline/kafka/client/waiting.h"

#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <tuple>

namespace millrace::app {
namespace {

constexpr std::array stopSignals{SIGINT, SIGTERM};

// A handler can reach only globals, and may post a semaphore but not run a stop token's callbacks.
sem_t wakeUp;
volatile std::sig_atomic_t signalled = 0;

void handleWith(void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (const int number : stopSignals)
        sigaction(number, &action, nullptr);
}

void onSignal(int) {
    handleWith(SIG_DFL);
    signalled = 1;
    sem_post(&wakeUp);
}

} // namespace

Interrupt::Interrupt() {
    signalled = 0;
    sem_init(&wakeUp, 0, 0);
    watcher_ = std::thread([this] {
        while (sem_wait(&wakeUp) != 0) {
        }
        if (signalled != 0)
            stop_.request_stop();
    });
    handleWith(onSignal);
}

Interrupt::~Interrupt() {
    handleWith(SIG_DFL);
    sem_post(&wakeUp);
    watcher_.join();
    sem_destroy(&wakeUp);
}

std::jthread Interrupt::exitAfter(std::chrono::milliseconds span, int status, std::string lastWords,
                                  std::function<bool()> mayExit) const {
    return std::jthread([this, span, status, lastWords = std::move(lastWords),
                         mayExit = std::move(mayExit)](const std::stop_token& ended) {
        std::stop_source either;
        const std::stop_callback onSignal(token(), [&] { either.request_stop(); });
        const std::stop_callback onEnd(ended, [&] { either.request_stop(); });
        while (kafka::sleepFor(std::chrono::hours(1), either.get_token())) {
        }
        if (!kafka::sleepFor(span, ended))
            return;
        for (bool held = mayExit && !mayExit(); held;) {
            held = !mayExit();
            if (!kafka::sleepFor(std::chrono::milliseconds(150), ended))
                return;
        }
        // Standard error may be what has stalled.
        if (pollfd room{STDERR_FILENO, POLLOUT, 0}; poll(&room, 1, 0) > 0)
            std::ignore = write(STDERR_FILENO, lastWords.data(), lastWords.size());
        std::_Exit(status);
    });
}

} // namespace millrace::app
