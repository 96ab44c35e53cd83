#pragma once

#include "pipeline/playground/lab/lab.h"
#include "pipeline/playground/playground.h"

#include <mutex>

namespace millrace {

/// The window's one playground, started by whichever thread needs it first. Thread-safe.
class PlaygroundHost : public std::enable_shared_from_this<PlaygroundHost> {
public:
    explicit PlaygroundHost(double rate) : rate_(rate) {}

    /// Waits for it to start, so not for the UI thread. Throws if it cannot.
    Connection connection();

    /// These never wait.
    double rate() const;
    void setRate(double messagesASecond);
    /// The lab runs while anyone holds it. After that its brokers are up again, and it is silent.
    std::shared_ptr<Lab> useLab();

private:
    std::mutex starting_;
    mutable std::mutex mutex_;
    double rate_;
    std::shared_ptr<Playground> playground_;
    std::weak_ptr<Lab> labInUse_;
    std::optional<Lab> lab_;
};

} // namespace millrace
