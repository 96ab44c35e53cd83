// Some calls cannot be interrupted: a name lookup, a request for a token, a long step on a device. They get
// threads that nobody joins, and the program may exit while those are still at it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <memory>
#include <thread>

namespace millrace {

/// Of the process, since it is the process that they would outlive.
inline std::atomic<int> stragglerCount = 0;

/// `work` must own all that it uses.
template <class Work>
auto startAside(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    std::shared_ptr<void> counted(nullptr, [](void*) { --stragglerCount; });
    ++stragglerCount;
    std::thread([task = std::move(task), counted = std::move(counted)]() mutable {
        task();
        task = {};
    }).detach();
    return result;
}

/// Lets go of `owned`, but waits no longer than `limit` for its destructor.
inline void releaseAside(std::shared_ptr<void> owned, std::chrono::milliseconds limit) {
    startAside([owned = std::move(owned)]() mutable { owned.reset(); }).wait_for(limit);
}

/// For the end of main(). Gives `status` back, or exits with it at once if any are still left after `limit`:
/// the exit handlers would take the libraries apart beneath them.
inline int leaveStragglers(int status, std::chrono::milliseconds limit) {
    const auto end = std::chrono::steady_clock::now() + limit;
    while (stragglerCount > 0 && std::chrono::steady_clock::now() < end)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (stragglerCount == 0)
        return status;
    std::fflush(stdout);
    std::_Exit(status);
}

} // namespace millrace
