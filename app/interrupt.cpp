#include "app/interrupt.h"

#include "pipeline/kafka/client/waiting.h"

#include <semaphore.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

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

std::jthread Interrupt::exitAfter(std::chrono::milliseconds span, int status, std::string lastWords) const {
    return std::jthread([this, span, status, lastWords = std::move(lastWords)](const std::stop_token& ended) {
        std::stop_source either;
        const std::stop_callback onSignal(token(), [&] { either.request_stop(); });
        const std::stop_callback onEnd(ended, [&] { either.request_stop(); });
        while (kafka::sleepFor(std::chrono::hours(1), either.get_token())) {
        }
        if (!kafka::sleepFor(span, ended))
            return;
        std::fputs(lastWords.c_str(), stderr);
        std::_Exit(status);
    });
}

} // namespace millrace::app
