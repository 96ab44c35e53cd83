#pragma once

#include "pipeline/engine/intake/feed.h"
#include "pipeline/formats/decoder.h"
#include "pipeline/formats/problem_groups.h"

#include <deque>

namespace millrace {

/// What a run has to tell: the latest notices and problems, and how many there were in all.
class Journal {
public:
    void addNotice(std::string notice);
    int64_t noticeCount() const { return noticeCount_; }
    /// Returns how many they are.
    int64_t addProblems(const std::string& stage, Problems problems);
    void addProblem(Problem problem);
    void addMissed(int64_t offsets) { missed_ += offsets; }
    void describe(Snapshot& snapshot);

private:
    std::deque<std::string> notices_;
    int64_t noticeCount_ = 0;
    std::deque<Problem> problems_;
    int64_t problemCount_ = 0;
    int64_t problemsListed_ = 0;
    int64_t missed_ = 0;
    std::shared_ptr<const std::vector<Problem>> published_;
    ProblemGroups groups_;
    std::shared_ptr<const std::vector<ProblemGroup>> publishedGroups_;
};

/// The last messages of `batches` before the place `end` of history, in order of time.
std::shared_ptr<const std::vector<MessagePreview>> previewMessages(const std::deque<FedBatch>& batches,
                                                                   int64_t end = INT64_MAX);

} // namespace millrace
