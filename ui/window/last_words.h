#pragma once

#include <QString>

#include <memory>

namespace millrace {

class Engine;
struct Snapshot;

/// Stops the engine for good, without waiting. If its run fails in stopping, there is no window left to say
/// so: that goes to standard error, and is kept for the next start. `seen` is what the window showed last.
void retireEngine(std::shared_ptr<Engine> engine, std::shared_ptr<const Snapshot> seen);

/// What was so kept, as sentences, once. Empty if there is nothing.
QString takeLastWords();

} // namespace millrace
