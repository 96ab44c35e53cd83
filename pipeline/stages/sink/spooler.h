#pragma once

#include "pipeline/engine/doorbell.h"
#include "pipeline/formats/writing/row_writer.h"

#include <deque>
#include <future>
#include <thread>

namespace millrace {

/// Opens, feeds and closes a RowWriter on a thread of its own, so that a target that stalls holds up only the
/// reading. The writer's failure is thrown, once, by the next check() or finish().
class Spooler {
public:
    using Open = std::function<std::unique_ptr<RowWriter>(const Patience&)>;

    struct Status {
        int64_t written = 0;
        std::optional<int64_t> confirmed; ///< See RowWriter.
        std::string warning;
        std::string waitingFor; ///< A sentence, while the target has taken nothing for some time.
    };

    /// `stop` and `outlastsFaults` are the writer's Patience.
    Spooler(Open open, std::stop_token stop, bool outlastsFaults);
    /// Drops what is not written yet.
    ~Spooler();

    // These queue work. write() waits only while the writer is both far behind and getting on.
    void write(HostTable table);
    /// Comes true once all rows so far are delivered, or false if they never will be.
    std::future<bool> deliver();
    void close();

    void check();
    /// Closes the writer and waits for that, but only some seconds for a target that has stalled.
    void finish();

    /// Whether no more should be written for now, or closing is under way. If so, `bell` rings at a change.
    bool busy(Doorbell& bell);
    Status status() const;

private:
    struct Job {
        HostTable table{};
        size_t bytes = 0;
        std::optional<std::promise<bool>> delivered{};
    };

    void run(const Open& open, bool outlastsFaults);
    void serve(RowWriter& writer);
    void publish(const RowWriter& writer);
    void end(const std::string& failure);
    void ring();

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_; ///< The first stays until it is done.
    size_t bytes_ = 0;
    Status status_;
    Doorbell* bell_ = nullptr;
    bool closing_ = false;
    bool dropped_ = false;
    bool ended_ = false;
    bool failed_ = false;
    std::string untoldFailure_;
    std::stop_source giveUp_;
    std::stop_callback<std::function<void()>> onStop_;
    std::jthread thread_;
};

} // namespace millrace
