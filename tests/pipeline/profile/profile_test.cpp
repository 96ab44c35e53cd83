#include "pipeline/formats/schema.h"
#include "pipeline/profile/message_tally.h"
#include "pipeline/profile/profiler.h"
#include "tests/support/test.h"

#include <fmt/format.h>

#include <numeric>
#include <random>
#include <set>

using namespace millrace;

namespace {

using Batches = std::vector<std::shared_ptr<const RawBatch>>;
using Changes = std::vector<FieldChange>;
using Make = std::function<std::string(int)>;

/// Message `i` is written at time `i`, to partition `i % partitions`. Each partition is a batch, as when
/// fetched.
Batches topicOf(int begin, int end, int partitions, const Make& make) {
    std::vector<RawBatch> batches(partitions, {.topic = "t"});
    for (int index = begin; index < end; ++index)
        batches[index % partitions].add(index % partitions, index / partitions, index, {}, make(index));
    Batches shared;
    for (RawBatch& batch : batches)
        shared.push_back(std::make_shared<const RawBatch>(std::move(batch)));
    return shared;
}

Profile profileOf(int count, int partitions, const Make& make) {
    MessageTally tally;
    tally.add(topicOf(0, count, partitions, make));
    return tally.profile();
}

FieldProfile fieldOf(const Profile& profile, const std::string& name) {
    const auto found = std::ranges::find(profile.fields, name, &FieldProfile::name);
    if (found == profile.fields.end())
        throw std::runtime_error("No field " + name);
    return *found;
}

/// `{"v":…}`, or `{}` for no text.
std::string withV(const std::string& text) {
    return text.empty() ? "{}" : "{\"v\":" + text + "}";
}

Changes changesOfV(int count, int partitions, const Make& make) {
    return fieldOf(profileOf(count, partitions, [&](int index) { return withV(make(index)); }), "v").changes;
}

std::string quoted(const std::string& text) {
    return '"' + text + '"';
}

const std::vector<std::string> oddValues{"1",   "null",  "", "3.50", "9007199254740993", "9007199254740992",
                                         "NaN", "\"x\"", "1"};

} // namespace

class ProfileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void countsTypesNullsRangeAndTopValues() {
        const FieldProfile v =
            fieldOf(profileOf(9, 1, [](int index) { return withV(oddValues[index]); }), "v");
        QCOMPARE(v.messages, 9);
        QCOMPARE(v.nulls, 2);
        QCOMPARE(v.kinds.size(), 3);
        QVERIFY(v.kinds[0].kind == DatumKind::Integer && v.kinds[0].count == 4);
        QVERIFY(v.kinds[1].kind == DatumKind::Real && v.kinds[1].count == 2);
        QVERIFY(v.kinds[2].kind == DatumKind::String && v.kinds[2].count == 1);
        QCOMPARE(v.least, "1");
        QCOMPARE(v.greatest, "9007199254740993");
        QCOMPARE(v.distinct, 6);
        QVERIFY(v.distinctExact && v.topExact);
        QVERIFY(v.top.front() == TopValues::Entry("1", 2));
        QCOMPARE(std::reduce(v.histogram.begin(), v.histogram.end()), 5);
    }

    void aFewWholeNumbersGetABinEach() {
        const Profile profile = profileOf(100, 2, [](int index) {
            return withV(index < 70 ? "5" : index < 90 ? "6" : "8");
        });
        QCOMPARE(fieldOf(profile, "v").histogram, std::vector<int32_t>({70, 20, 0, 10}));
    }

    void stringsAreMeasuredByLengthAndLongOnesStayApart() {
        const std::string start(500, 'x');
        const FieldProfile v = fieldOf(
            profileOf(10, 1,
                      [&](int index) { return withV(quoted(index < 7 ? start + "a" : start + "bb")); }),
            "v");
        QVERIFY(v.measuresLength);
        QCOMPARE(v.least + " " + v.greatest, "501 502");
        QCOMPARE(v.distinct, 2);
        QVERIFY(v.top.size() == 2 && v.top[0].count == 7 && v.top[1].count == 3);
        QVERIFY(v.top[0].text.size() < 130 && v.top[0].text.ends_with("…"));
    }

    void distinctCountsStayWithinTheirError() {
        for (const int count : {0, 1, 1'023, 1'024, 5'000, 200'000}) {
            DistinctCount distinct;
            for (int index = 0; index < 2 * count; ++index)
                distinct.add(std::hash<std::string>()(std::to_string(index % count)));
            QCOMPARE(distinct.exact(), count < 1'024);
            QVERIFY(std::abs(distinct.count() - count) <= (distinct.exact() ? 0 : count / 10));
        }
    }

    void topCountsAreLowerBoundsWithinTheUndercount() {
        std::mt19937 random(7);
        std::map<std::string, int64_t> exact;
        TopValues top(20);
        for (int index = 0; index < 20'000; ++index) {
            const std::string text =
                std::to_string(1'000 / (1 + random() % 1'000) + (index % 3 == 0 ? index : 0));
            ++exact[text];
            top.add(text);
        }
        QVERIFY(top.undercount() > 0 && top.undercount() <= 20'000 / 20);
        const auto entries = top.top(20);
        for (const auto& [text, count] : exact) {
            const auto entry = std::ranges::find(entries, text, &TopValues::Entry::text);
            const int64_t counted = entry == entries.end() ? 0 : entry->count;
            QVERIFY(counted <= count && counted >= count - top.undercount());
        }
    }

    void flagsAChangeAtItsFirstMessage() {
        // Message 601 is offset 200 of partition 1.
        const MessagePlace first{1, 200, 601};
        QVERIFY(changesOfV(900, 3, [](int index) { return index < 601 ? "" : "1"; }) ==
                Changes({{FieldChange::Appears, first}}));
        QVERIFY(changesOfV(602, 3, [](int index) { return index < 601 ? "" : "1"; }) ==
                Changes({{FieldChange::Appears, first}}));
        QVERIFY(changesOfV(900, 3, [](int index) { return index < 601 ? "1" : ""; }) ==
                Changes({{FieldChange::Vanishes, first}}));
        QVERIFY(changesOfV(900, 3, [](int index) { return index < 601 ? "1" : "null"; }) ==
                Changes({{FieldChange::Vanishes, first}}));
        // The old type may end up the rarer one.
        QVERIFY(changesOfV(3'000, 3, [](int index) {
                    return index < 601 || index % 5 == 0 ? "1" : quoted("1");
                }) == Changes({{FieldChange::ChangesType, first, DatumKind::Integer, DatumKind::String}}));
    }

    void aFieldThatCameAndWentHasBothFlags() {
        QVERIFY(changesOfV(5'000, 1, [](int index) { return index >= 100 && index < 200 ? "1" : ""; }) ==
                Changes({{FieldChange::Vanishes, {0, 200, 200}}, {FieldChange::Appears, {0, 100, 100}}}));
    }

    void anOddFirstMessageIsTheExceptionNotTheRule() {
        QVERIFY(changesOfV(500, 2, [](int index) { return index % 50 == 0 ? "true" : "1"; }) ==
                Changes({{FieldChange::MixesTypes, {0, 0, 0}, DatumKind::Integer, DatumKind::Bool}}));
    }

    void optionalFieldsAndWholeFloatsAreNoChange() {
        std::mt19937 random(3);
        for (const unsigned oneIn : {2U, 10U, 100U})
            for (const int partitions : {1, 6, 50})
                QVERIFY(changesOfV(2'000, partitions, [&](int) {
                            return random() % oneIn == 0 ? "1" : "";
                        }).empty());
        QVERIFY(changesOfV(500, 2, [](int index) { return index < 300 ? "1" : "1.5"; }).empty());
    }

    void aFieldOfOnePartitionIsNoChangeWhenPartitionsArriveInTurn() {
        MessageTally tally;
        for (const auto& batch :
             topicOf(0, 900, 3, [](int index) { return withV(index % 3 == 1 ? "1" : ""); }))
            tally.add({&batch, 1});
        QVERIFY(fieldOf(tally.profile(), "v").changes.empty());
    }

    void olderMessagesCorrectWhatNewerOnesSuggested() {
        const Make make = [](int index) { return withV(index < 500 || index >= 800 ? "1" : ""); };
        MessageTally tally;
        tally.add(topicOf(500, 1'000, 2, make));
        QCOMPARE(fieldOf(tally.profile(), "v").changes.size(), 1);
        tally.add(topicOf(0, 500, 2, make));
        QVERIFY(fieldOf(tally.profile(), "v").changes.empty());
        QCOMPARE(fieldOf(tally.profile(), "v").nulls, 300);
    }

    void olderMessagesShowWhereATypeChanged() {
        // The new type is the more usual among the newest, so that it is first taken for the rule.
        const Make make = [](int index) { return withV(index < 601 || index % 5 == 0 ? "1" : quoted("1")); };
        MessageTally tally;
        tally.add(topicOf(801, 3'000, 3, make));
        QCOMPARE(fieldOf(tally.profile(), "v").changes.at(0).kind, FieldChange::MixesTypes);
        tally.add(topicOf(0, 801, 3, make));
        QVERIFY(fieldOf(tally.profile(), "v").changes ==
                Changes({{FieldChange::ChangesType, {1, 200, 601}, DatumKind::Integer, DatumKind::String}}));
    }

    void aMessageThatIsReadAgainCountsOnce() {
        std::mt19937 random(5);
        std::set<int> read;
        MessageTally tally;
        for (int round = 0; round < 60; ++round) {
            const int begin = static_cast<int>(random() % 1'000);
            const int end = begin + 1 + static_cast<int>(random() % 40);
            for (int index = begin; index < end; ++index)
                read.insert(index);
            tally.add(topicOf(begin, end, 2, [](int) { return withV("1"); }));
            QCOMPARE(tally.profile().messages, std::ssize(read));
        }
    }

    void groupsProblemsAndLeavesThemAndTombstonesOutOfTheFields() {
        auto batch = std::make_shared<RawBatch>(RawBatch{.topic = "t"});
        for (int offset = 0; offset < 100; ++offset)
            batch->add(4, offset, offset, "k",
                       offset % 2 == 0 ? withV("1") : withV(offset == 51 ? quoted("\\u12") : "1,"));
        batch->add(4, 100, 100, "k", std::nullopt);
        MessageTally tally;
        tally.add(Batches{batch});
        const Profile profile = tally.profile();
        QCOMPARE(profile.messages, 101);
        QCOMPARE(profile.encodings.at(Encoding::Tombstone), 1);
        QCOMPARE(fieldOf(profile, "v").messages, 50);
        QCOMPARE(fieldOf(profile, "_key").distinct, 1);
        QCOMPARE(profile.problems.size(), 2);
        QCOMPARE(profile.problems[0].count, 49);
        std::vector<int64_t> offsets;
        for (const Problem& example : profile.problems[0].examples)
            offsets.push_back(example.offset);
        QCOMPARE(offsets, std::vector<int64_t>({1, 3, 5, 91, 93, 95, 97, 99}));
        QCOMPARE(profile.problems[1].examples.at(0).offset, 51);
    }

    void fieldsAndCausesEndAtAStatedLimit() {
        const Profile profile =
            profileOf(3'000, 1, [](int index) { return "{" + quoted(fmt::format("id{}", index)) + ":1}"; });
        QCOMPARE(profile.fields.size(), Schema::maxListed);
        QVERIFY(profile.fieldsLeftOut);
        ProblemGroups groups;
        for (int index = 0; index < 1'000; ++index)
            groups.add({.kind = std::to_string(index)});
        QCOMPARE(groups.groups().size(), ProblemGroups::mostGroups + 1);
        QCOMPARE(groups.groups().back().count, 1'000 - ProblemGroups::mostGroups);
    }

    void aSleepingProfilerKeepsTheNewestAndCountsTheRest() {
        const auto hundredFrom = [](int begin) {
            return topicOf(begin, begin + 100, 1, [](int index) { return withV(std::to_string(index)); })
                .front();
        };
        Profiler profiler(hundredFrom(1'000)->memoryBytes() * 5 / 2);
        profiler.setAwake(false);
        for (int begin = 1'000; begin < 2'000; begin += 100)
            profiler.add(hundredFrom(begin));
        profiler.setAwake(true);
        QTRY_COMPARE_WITH_TIMEOUT(profiler.profile()->messages, 200, 60'000);
        QCOMPARE(profiler.profile()->skipped, 800);
        QCOMPARE(fieldOf(*profiler.profile(), "v").least, "1800");

        profiler.restart();
        profiler.add(hundredFrom(0));
        QTRY_COMPARE_WITH_TIMEOUT(profiler.profile()->messages, 100, 60'000);
        QCOMPARE(profiler.profile()->skipped, 0);
    }
};

MILLRACE_TEST(ProfileTest)
#include "profile_test.moc"
