#include "pipeline/engine/run/meters.h"
#include "tests/support/test.h"

using namespace millrace;

namespace {

/// After 30 seconds in which 300 rows came at each of those.
double rateAfterBurstsAt(const std::vector<int>& seconds) {
    RateMeter meter;
    for (int quarter = 0; quarter < 120; ++quarter)
        meter.sample(quarter / 4.0, 300.0 * static_cast<double>(std::ranges::count_if(
                                                seconds, [&](int at) { return at * 4 <= quarter; })));
    return meter.steadyRate();
}

} // namespace

class MetersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBacklogThatHasBeenReadLeavesNoRate() { QCOMPARE(rateAfterBurstsAt({10}), 0); }
    void rareBurstsAreAveraged() { QVERIFY(std::abs(rateAfterBurstsAt({3, 13, 23}) - 30) < 2); }
};

MILLRACE_TEST(MetersTest)
#include "meters_test.moc"
