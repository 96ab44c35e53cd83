#pragma once

#include "pipeline/profile/profile.h"

namespace millrace {

/// A message's place among those of its topic that have fields.
struct Sighting {
    MessagePlace place;
    /// How many came before it. Nothing for one that was read out of order, being older than the rest.
    std::optional<int64_t> number;
    bool opensPartition = false; ///< None came before it in its partition.
};

/// When a field had a value, and of which kind: enough to tell a change from a field that is merely optional.
class FieldHistory {
public:
    /// A field must have been steady for this many messages before anything counts as a change.
    static constexpr int64_t steadyMessages = 20;
    /// An absence counts only if the field's usual share would have brought this many values meanwhile.
    static constexpr double missedValues = 10;

    /// Not for a null.
    void add(DatumKind kind, const Sighting& sighting);
    /// Comes before add(), for a message that follows one with a value in its partition.
    void expectIn(const MessagePlace& place) { firstMissed_ = firstMissed_.value_or(place); }

    /// `messages` is how many were numbered.
    std::vector<FieldChange> changes(int64_t messages) const;

private:
    struct Family {
        DatumKind kind = DatumKind::Null;
        MessagePlace first;
        int64_t count = 0;
        int64_t valuesBefore = 0;           ///< Of other families, among those that were numbered.
        std::vector<int64_t> oldestTimes{}; ///< The first few of those read out of order, ascending.
    };

    bool cameLater(const Family& family) const;
    void addTypeChanges(std::vector<FieldChange>& changes) const;

    std::vector<Family> families_; ///< In order of appearance.
    int64_t values_ = 0;           ///< In numbered messages.
    int64_t firstNumber_ = 0;
    int64_t lastNumber_ = 0;
    bool fromTheStart_ = false; ///< For all that is known, it was there before the first message.
    std::optional<MessagePlace> firstMissed_; ///< Since its last value.
};

} // namespace millrace
