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

HostTable rowsOf(const HostTable& table, int32_t begin, int32_t rows) {
    HostTable piece{rows};
    for (const HostColumn& column : table.columns) {
        HostColumn& copy = piece.columns.emplace_back(column.name, column.type, rows);
        for (int32_t row = begin; row < begin + rows; ++row) {
            if (column.type == Type::Null || column.isNull(row))
                copy.appendNull();
            else if (hasOffsets(column.type))
                copy.appendText(column.text(row));
            else if (column.type == Type::Bool)
                copy.appendBool(column.boolean(row));
            else
                copy.appendInteger(column.integer(row));
        }
    }
    return piece;
}

std::string sentences(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts)
        text.append(text.empty() || part.empty() ? "" : " ").append(part);
    return text;
}

/// A pipe whose reader has gone is then a failed write, and not the end of the program.
void blockBrokenPipes() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

} // namespace

Spooler::Spooler(std::string target, Open open, const Ending& ending, bool outlastsFaults)
    : target_(std::move(target)), roll_(ending.sinks),
      onStop_(ending.deadline.token(), [this, stop = ending.deadline] {
          deadline_.set(stop.end());
          const std::scoped_lock lock(mutex_);
          changed_.notify_all();
      }) {
    // The thread cannot end before it is on the roll, since ending takes the lock.
    const std::scoped_lock lock(mutex_);
    thread_ = std::jthread([this, open = std::move(open), outlastsFaults] { run(open, outlastsFaults); });
    roll_->noteOpening();
}

Spooler::~Spooler() {
    deadline_.setIn(Deadline::usual);
    const std::scoped_lock lock(mutex_);
    dropped_ = true;
    bell_ = nullptr;
    changed_.notify_all();
}

void Spooler::write(HostTable table) {
    const size_t bytes = bytesOf(table);
    std::unique_lock lock(mutex_);
    // One batch of very wide rows can be many tables. Only a target that has stalled is not waited for.
    changed_.wait(lock, [this] {
        return bytes_ <= 4 * mostQueuedBytes || ended_ || !status_.waitingFor.empty() || deadline_.isSet();
    });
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
        changed_.wait(lock, [this] { return ended_ || stalled_; });
        deadline_.setIn(Deadline::usual);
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
    std::string whereabouts;
    try {
        writer = open({deadline_, outlastsFaults, [this](const std::string& cause, bool stalled) {
                           const std::scoped_lock lock(mutex_);
                           status_.waitingFor = cause;
                           stalled_ = stalled;
                           changed_.notify_all();
                       }});
        serve(*writer);
    } catch (const std::exception& error) {
        failure = error.what();
        whereabouts = writer ? writer->salvage() : "";
    }
    if (writer) {
        const std::scoped_lock lock(mutex_);
        publish(*writer);
    }
    writer.reset();
    end(sentences({cutShort_, failure}), whereabouts);
}

void Spooler::serve(RowWriter& writer) {
    std::unique_lock lock(mutex_);
    for (publish(writer); !dropped_; publish(writer)) {
        if (jobs_.empty() && !closing_)
            changed_.wait_for(lock, longestSleep(writer));
        cutShort_ = whyToCutShort();
        Job* job = jobs_.empty() ? nullptr : &jobs_.front();
        const bool last = !cutShort_.empty() || (job == nullptr && closing_);
        lock.unlock();
        if (last)
            return writer.close();
        if (job != nullptr)
            work(writer, *job);
        writer.poll();
        lock.lock();
    }
}

std::chrono::milliseconds Spooler::longestSleep(const RowWriter& writer) const {
    // Confirmations come by themselves, but a writer has to be asked for them.
    if (deadline_.isSet() || status_.confirmed.value_or(status_.written) < status_.written)
        return 20ms;
    return writer.hasChores() ? 250ms : 1h;
}

/// Empty while there is time. A short queue is always written, since that takes only a moment.
std::string Spooler::whyToCutShort() const {
    if (bytes_ > mostQueuedBytes && deadline_.isWithin(Deadline::toEndWaits))
        return fmt::format("Stopped before all rows had been written to {}.", target_);
    if (jobs_.empty() && !closing_ && deadline_.isWithin(Deadline::toCloseSinks))
        return fmt::format("Stopped before the stages had finished, so {} may lack the last rows or totals.",
                           target_);
    return {};
}

/// Does the job, or a piece of a large one, so that a stop need not wait for all of it.
void Spooler::work(RowWriter& writer, Job& job) {
    const int32_t left = job.table.rows - job.rowsDone;
    const auto pieces =
        static_cast<int32_t>(std::min<size_t>(job.bytes / mostQueuedBytes + 1, std::max(left, 1)));
    const int32_t rows = left / pieces;
    if (job.delivered)
        writer.deliver();
    else if (rows == job.table.rows)
        writer.write(job.table);
    else
        writer.write(rowsOf(job.table, job.rowsDone, rows));
    if (job.delivered)
        job.delivered->set_value(true);

    const std::scoped_lock lock(mutex_);
    status_.written += rows;
    job.rowsDone += rows;
    bytes_ -= job.bytes / pieces;
    job.bytes -= job.bytes / pieces;
    if (pieces == 1)
        jobs_.pop_front();
    changed_.notify_all();
    ring();
}

void Spooler::publish(const RowWriter& writer) {
    status_.confirmed = writer.confirmed();
    status_.warning = writer.warning();
}

void Spooler::end(const std::string& failure, const std::string& whereabouts) {
    const std::scoped_lock lock(mutex_);
    failed_ = !failure.empty() || dropped_;
    int64_t left = 0;
    for (Job& job : std::exchange(jobs_, {})) {
        left += job.table.rows - job.rowsDone;
        if (job.delivered)
            job.delivered->set_value(!failed_);
    }
    // A writer that confirms says itself how far it came.
    const bool counts =
        failed_ && left > 0 && status_.written > 0 && !status_.confirmed && whereabouts.empty();
    untoldFailure_ = sentences(
        {failure, counts ? fmt::format("The first {} rows were written.", status_.written) : whereabouts});
    roll_->noteEnd(untoldFailure_);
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
