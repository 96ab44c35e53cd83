#include "pipeline/stages/sink/spooler.h"

#include <fmt/format.h>

#include <csignal>
#include <utility>

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr size_t mostQueuedBytes = 8 << 20;
constexpr size_t mostQueuedJobs = 256;

size_t bytesOf(const HostTable& table) {
    size_t bytes = 0;
    for (const HostColumn& column : table.columns)
        bytes += column.bytes.size() + sizeof(int64_t) * table.rows;
    return bytes;
}

/// A pipe whose reader has gone is then a failed write, and not the end of the program.
void blockBrokenPipes() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

} // namespace

Spooler::Spooler(Open open, std::stop_token stop, bool outlastsFaults)
    : onStop_(std::move(stop), [this] { giveUp_.request_stop(); }),
      thread_([this, open = std::move(open), outlastsFaults] { run(open, outlastsFaults); }) {}

Spooler::~Spooler() {
    giveUp_.request_stop();
    const std::scoped_lock lock(mutex_);
    dropped_ = true;
    bell_ = nullptr;
    changed_.notify_all();
}

void Spooler::write(HostTable table) {
    const size_t bytes = bytesOf(table);
    std::unique_lock lock(mutex_);
    // One batch of very wide rows can be many tables. Only a target that has stalled is not waited for.
    changed_.wait(lock,
                  [this] { return bytes_ <= 4 * mostQueuedBytes || ended_ || !status_.waitingFor.empty(); });
    if (ended_)
        return;
    jobs_.push_back({std::move(table), bytes});
    bytes_ += bytes;
    changed_.notify_all();
}

std::future<bool> Spooler::deliver() {
    std::promise<bool> delivered;
    std::future<bool> outcome = delivered.get_future();
    const std::scoped_lock lock(mutex_);
    if (ended_)
        delivered.set_value(!failed_);
    else
        jobs_.push_back({.delivered = std::move(delivered)});
    changed_.notify_all();
    return outcome;
}

void Spooler::close() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
}

void Spooler::check() {
    const std::scoped_lock lock(mutex_);
    if (!untoldFailure_.empty())
        throw std::runtime_error(std::exchange(untoldFailure_, {}));
}

void Spooler::finish() {
    close();
    {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return ended_ || !status_.waitingFor.empty(); });
        giveUp_.request_stop();
        changed_.wait(lock, [this] { return ended_; });
    }
    check();
}

bool Spooler::busy(Doorbell& bell) {
    const std::scoped_lock lock(mutex_);
    const bool busy = !ended_ && (closing_ || bytes_ > mostQueuedBytes || jobs_.size() > mostQueuedJobs);
    bell_ = busy ? &bell : nullptr;
    return busy;
}

Spooler::Status Spooler::status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

void Spooler::run(const Open& open, bool outlastsFaults) {
    blockBrokenPipes();
    std::unique_ptr<RowWriter> writer;
    std::string failure;
    try {
        writer = open({giveUp_.get_token(), outlastsFaults, [this](const std::string& cause) {
                           const std::scoped_lock lock(mutex_);
                           status_.waitingFor = cause;
                           changed_.notify_all();
                       }});
        serve(*writer);
    } catch (const std::exception& error) {
        failure = error.what();
    }
    if (writer) {
        const std::scoped_lock lock(mutex_);
        publish(*writer);
    }
    writer.reset();
    end(failure);
}

void Spooler::serve(RowWriter& writer) {
    std::unique_lock lock(mutex_);
    for (publish(writer); !dropped_; publish(writer)) {
        // Confirmations come by themselves, but a writer has to be asked for them.
        const bool awaitsWord = status_.confirmed.value_or(status_.written) < status_.written;
        changed_.wait_for(lock, awaitsWord ? 20ms : 1h,
                          [this] { return !jobs_.empty() || closing_ || dropped_; });
        Job* job = jobs_.empty() ? nullptr : &jobs_.front();
        const bool last = job == nullptr && closing_;
        lock.unlock();
        if (last)
            return writer.close();
        if (job != nullptr && job->delivered)
            writer.deliver();
        else if (job != nullptr)
            writer.write(job->table);
        writer.poll();
        lock.lock();
        if (job == nullptr)
            continue;
        if (job->delivered)
            job->delivered->set_value(true);
        status_.written += job->table.rows;
        bytes_ -= job->bytes;
        jobs_.pop_front();
        changed_.notify_all();
        ring();
    }
}

void Spooler::publish(const RowWriter& writer) {
    status_.confirmed = writer.confirmed();
    status_.warning = writer.warning();
}

void Spooler::end(const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    failed_ = !failure.empty() || dropped_;
    int64_t left = 0;
    for (Job& job : std::exchange(jobs_, {})) {
        left += job.table.rows;
        if (job.delivered)
            job.delivered->set_value(!failed_);
    }
    untoldFailure_ = failure;
    // A writer that confirms says itself how far it came.
    if (failed_ && left > 0 && status_.written > 0 && !status_.confirmed)
        untoldFailure_ += fmt::format(" The first {} rows were written.", status_.written);
    status_.waitingFor.clear();
    ended_ = true;
    changed_.notify_all();
    ring();
}

void Spooler::ring() {
    if (Doorbell* bell = std::exchange(bell_, nullptr))
        bell->ring();
}

} // namespace millrace
