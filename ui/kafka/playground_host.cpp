#include "ui/kafka/playground_host.h"

#include "ui/kafka/background.h"

namespace millrace {

Connection PlaygroundHost::connection() {
    const std::scoped_lock starting(starting_);
    if (!playground_) {
        auto playground = std::make_shared<Playground>(PlaygroundOptions{.rate = rate()});
        const std::scoped_lock lock(mutex_);
        playground_ = std::move(playground);
        playground_->setRate(rate_);
    }
    return playground_->connection();
}

std::shared_ptr<Lab> PlaygroundHost::useLab() {
    const std::scoped_lock lock(mutex_);
    if (auto lab = labInUse_.lock())
        return lab;
    if (lab_)
        lab_->reset(LabSettings());
    else
        lab_.emplace([this] {
            connection();
            return playground_;
        });
    std::shared_ptr<Lab> lab(&*lab_, [host = shared_from_this()](Lab* unused) mutable {
        unused->reset(LabSettings{.rate = 0, .consumers = 0});
        releaseInBackground(std::move(host));
    });
    labInUse_ = lab;
    return lab;
}

double PlaygroundHost::rate() const {
    const std::scoped_lock lock(mutex_);
    return rate_;
}

void PlaygroundHost::setRate(double messagesASecond) {
    const std::scoped_lock lock(mutex_);
    rate_ = messagesASecond;
    if (playground_)
        playground_->setRate(rate_);
}

} // namespace millrace
