#pragma once

#include "pipeline/engine/doorbell.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/stopping/ending.h"

#include <deque>
#include <future>
#include <thread>

namespace millrace {

/// Opens, feeds and closes a RowWriter on a thread of its own, so that a target that stalls holds up only the
/// reading. The writer's failure is thrown, once, by the next check() or finish(). As a stop's deadline
/// nears it closes the writer by itself, and what is then missing is a failure.
class Spooler {
public:
    using Open = std::function<std::unique_ptr<RowWriter>(const Patience&)>;

    struct Status {
        int64_t written = 0;
        std::optional<int64_t> confirmed; ///< See RowWriter.
        std::string warning;
        std::string waitingFor; ///< A sentence, while the target has taken nothing for some time.
    };

    /// `target` is how errors name it. For `outlastsFaults`, see Patience.
    Spooler(std::string target, Open open, const Ending& ending, bool outlastsFaults);
    /// Drops what is not written yet.
    ~Spooler();

    // These queue work. write() waits only while the writer is far behind and getting on, and until a stop.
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
        int32_t rowsDone = 0;
    };

    void run(const Open& open, bool outlastsFaults);
    void serve(RowWriter& writer);
    std::chrono::milliseconds longestSleep(const RowWriter& writer) const;
    std::string whyToCutShort() const;
    void work(RowWriter& writer, Job& job);
    void publish(const RowWriter& writer);
    void end(const std::string& failure, const std::string& whereabouts);
    void ring();

    std::string target_;
    std::shared_ptr<SinkRoll> roll_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_; ///< The first stays until it is done.
    size_t bytes_ = 0;
    Status status_;
    Doorbell* bell_ = nullptr;
    bool stalled_ = false;
    bool closing_ = false;
    bool dropped_ = false;
    bool ended_ = false;
    bool failed_ = false;
    std::string untoldFailure_;
    std::string cutShort_; ///< Why the writer is being closed before all rows have come.
    Deadline deadline_;    ///< The run's, or else its own.
    std::stop_callback<std::function<void()>> onStop_;
    std::jthread thread_;
};

} // namespace millrace
