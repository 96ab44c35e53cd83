#pragma once

#include <QString>

#include <memory>

namespace millrace {

class Engine;

/// Stops the engine for good, without waiting. If its run fails in stopping, there is no window left to say
/// so: that goes to standard error, and is kept for the next start.
void retireEngine(std::shared_ptr<Engine> engine);

/// What was so kept, as sentences, once. Empty if there is nothing.
QString takeLastWords();

} // namespace millrace
