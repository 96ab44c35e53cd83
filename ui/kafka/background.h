#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace millrace {

/// Runs `work`, which may block, on another thread.
void runInBackground(std::function<void()> work);
/// The same for work that bounds its own time, and that no exit may cut short.
void runBeforeExit(std::function<void()> work);
/// Waits for both kinds, but no longer than `limit` for the first. False if some is left: it then counts as
/// a straggler, and the application must not be destroyed.
bool awaitBackground(std::chrono::milliseconds limit);

/// Lets go of `owned` there, because its destructor joins threads of its own.
void releaseInBackground(std::shared_ptr<void> owned);

} // namespace millrace
