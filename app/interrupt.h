#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

namespace millrace::app {

/// While one lives, the first SIGINT or SIGTERM only asks for a clean stop. A second ends the program.
/// There may be one at a time.
class Interrupt {
public:
    Interrupt();
    ~Interrupt();

    bool requested() const { return stop_.stop_requested(); }
    std::stop_token token() const { return stop_.get_token(); }
    /// While the result lives, the program ends that long after the first signal, whatever it is doing. If
    /// `mayExit` says no then, it ends a moment after that has changed.
    std::jthread exitAfter(std::chrono::milliseconds span, int status, std::string lastWords = {},
                           std::function<bool()> mayExit = {}) const;

private:
    std::stop_source stop_;
    std::thread watcher_;
};

} // namespace millrace::app
