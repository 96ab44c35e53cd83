// Input with no end of keys or fields meets a stated limit, in bounded memory.
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <fmt/format.h>

#include <sys/resource.h>

using namespace millrace;
using namespace millrace::test;

namespace {

/// Of this process and of every program that it has run. A sanitizer's own memory would count too.
bool stayedUnderAGigabyte() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return true;
#else
    return std::ranges::all_of(std::array{RUSAGE_SELF, RUSAGE_CHILDREN}, [](auto who) {
        rusage usage{};
        return getrusage(who, &usage) == 0 && usage.ru_maxrss < 1'000'000;
    });
#endif
}

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

    Folder folder_;

    static std::vector<std::string> millionKeys(const std::vector<std::string>& below) {
        std::vector stages{test::json("numbers {'count': 1000000}"),
                           test::json("keys=compute {'select': ['cast(i as varchar) as k']}")};
        for (const std::string& stage : below)
            stages.push_back(test::json(stage));
        return stages;
    }
    ProgramResult run(const std::vector<std::string>& stages) const {
        return runMillrace({"run", folder_.write("job.json", toJson(chain(stages))), "--device", "cpu"});
    }

private Q_SLOTS:
    void cleanup() { QVERIFY(stayedUnderAGigabyte()); }

    void aMillionKeysFitOrNameTheLimit() {
        const std::string out = "write_file {'path': '-'}";
        const ProgramResult fits = run(millionKeys({"group {'by': ['k']}", out}));
        QCOMPARE(std::ranges::count(fits.out, '\n'), 1'000'000);
        const ProgramResult lowered = run(millionKeys({"group {'by': ['k'], 'max_state': 500000}", out}));
        QCOMPARE(lowered.exitCode, 1);
        MILLRACE_CONTAINS(lowered.err, "its limit is 500000");
        const ProgramResult costly = run(millionKeys({"anomaly {'value': 'i', 'by': ['k']}", out}));
        QCOMPARE(costly.exitCode, 1);
        MILLRACE_CONTAINS(costly.err, "its limit is 20000");
    }

    void inTheWindowOnlyTheStageAtItsLimitStops() {
        Engine engine({.device = "cpu"});
        const auto end =
            runToEnd(engine,
                     chain(millionKeys({"anomaly {'value': 'i', 'by': ['k']}", "bar<keys {'label': 'k'}",
                                        "time_series<keys {'value': 'i', 'time': 'i', 'by': 'k'}"})),
                     folder_.path());
        QCOMPARE(end->state, RunState::Finished);
        MILLRACE_CONTAINS(end->stages.at("anomaly").diagnostics.at(0).message.c_str(), "its limit is 20000");
        QVERIFY(end->stages.at("bar").view && end->stages.at("time_series").view);
        QCOMPARE(end->stages.at("bar").rowsIn, 1'000'000);
    }

    void tenThousandFields_data() {
        QTest::addColumn<int>("inEach");
        QTest::newRow("in every message") << 10'000;
        QTest::newRow("two in each") << 2;
    }
    void tenThousandFields() {
        QFETCH(int, inEach);
        std::string text;
        for (int field = 0; field < std::max(10'000, 50 * inEach); ++field)
            text += fmt::format("{}\"f{}\":1{}", field % inEach == 0 ? "{" : ",", field % 10'000,
                                (field + 1) % inEach == 0 ? "}\n" : "");
        folder_.write("wide.jsonl", text);
        const std::string source = test::json("file {'path': 'wide.jsonl'}");
        const ProgramResult all = run({source, test::json("write_file {'path': '/dev/null'}")});
        QCOMPARE(all.exitCode, 0);
        MILLRACE_CONTAINS(all.err, "is left out: there are already 2000 fields. Name it to read it.");
        const ProgramResult named = run({source, test::json("group {'select': ['sum(f9999) as n']}"),
                                         test::json("write_file {'path': '-'}")});
        QCOMPARE(named.out, inEach == 2 ? "{\"n\":1}\n" : "{\"n\":50}\n");
    }
};

MILLRACE_TEST(LimitsTest)
#include "limits_test.moc"
