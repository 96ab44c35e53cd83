#include "pipeline/profile/field_history.h"

#include "pipeline/profile/value_tally.h"

#include <algorithm>

namespace millrace {
namespace {

bool isEarlier(const MessagePlace& left, const MessagePlace& right) {
    return left.partition == right.partition ? left.offset < right.offset
                                             : left.time != noTime && left.time < right.time;
}

} // namespace

void FieldHistory::add(DatumKind kind, const Sighting& sighting) {
    auto family =
        std::ranges::find(families_, familyOf(kind), [](const Family& each) { return familyOf(each.kind); });
    if (family == families_.end())
        family = families_.insert(family, {kind, sighting.place, 0, sighting.number ? values_ : 0});
    ++family->count;
    if (isEarlier(sighting.place, family->first))
        family->first = sighting.place;
    if (!sighting.number) {
        family->valuesBefore = 0;
        fromTheStart_ = true;
        std::vector<int64_t>& times = family->oldestTimes;
        if (sighting.place.time != noTime)
            times.insert(std::ranges::upper_bound(times, sighting.place.time), sighting.place.time);
        if (std::ssize(times) > steadyMessages)
            times.pop_back();
        return;
    }
    if (values_++ == 0) {
        firstNumber_ = *sighting.number;
        fromTheStart_ = fromTheStart_ || sighting.opensPartition;
    }
    lastNumber_ = *sighting.number;
    firstMissed_.reset();
}

/// Whether the field had been steady before the first value of this family.
bool FieldHistory::cameLater(const Family& family) const {
    int64_t before = family.valuesBefore;
    for (const Family& other : families_)
        if (&other != &family)
            before +=
                std::ranges::lower_bound(other.oldestTimes, family.first.time) - other.oldestTimes.begin();
    return before >= steadyMessages;
}

void FieldHistory::addTypeChanges(std::vector<FieldChange>& changes) const {
    const Family* usual = &families_.front();
    for (const Family& family : families_)
        if (!cameLater(family) && (cameLater(*usual) || family.count > usual->count))
            usual = &family;
    for (const Family& family : families_)
        if (&family != usual)
            changes.push_back({cameLater(family) ? FieldChange::ChangesType : FieldChange::MixesTypes,
                               family.first, usual->kind, family.kind});
}

std::vector<FieldChange> FieldHistory::changes(int64_t messages) const {
    std::vector<FieldChange> changes;
    if (families_.empty())
        return changes;
    addTypeChanges(changes);
    if (values_ == 0)
        return changes;
    // Each share is taken over the messages on the far side of the absence that it judges.
    const auto missed = [this](int64_t absent, int64_t others) {
        return absent >= steadyMessages &&
               static_cast<double>(absent) * static_cast<double>(values_) / static_cast<double>(others) >=
                   missedValues;
    };
    if (firstMissed_ && values_ >= steadyMessages &&
        missed(messages - lastNumber_ - 1, lastNumber_ - firstNumber_ + 1))
        changes.push_back({FieldChange::Vanishes, *firstMissed_});
    const bool gone = !changes.empty() && changes.back().kind == FieldChange::Vanishes;
    if (!fromTheStart_ && missed(firstNumber_, (gone ? lastNumber_ + 1 : messages) - firstNumber_))
        changes.push_back({FieldChange::Appears, families_.front().first});
    return changes;
}

} // namespace millrace
