#pragma once

namespace millrace {

/// For the plan of a view that may show nothing but the last picture that reached it. History need then be
/// replayed only from a little before its end.
class LatestOnly {
public:
    virtual ~LatestOnly() = default;

    virtual bool showsOnlyLatest() const { return true; }
};

} // namespace millrace
