#pragma once

#include "pipeline/plan/planning.h"

namespace millrace {

/// A row whose value a stage cannot use.
struct Reject {
    int32_t row = 0;
    std::string kind; ///< A sentence that is the same for every row with this fault.
    std::string cause;
};

/// Counts them, and lists each among the run's problems with its partition and offset.
class Rejects {
public:
    /// Has the columns that say where a row came from decoded, if there are any.
    static void plan(Planning& planning);

    void add(std::span<const Reject> rejects, const std::string& field, const Table& rows,
             const StageContext& context);
    /// `what` is a singular noun that takes an s.
    void report(StageStatus& status, const std::string& what) const;

private:
    int64_t count_ = 0;
    std::string first_;
};

} // namespace millrace
