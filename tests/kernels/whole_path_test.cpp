// The parts of the kernel benchmark that only a GPU reaches, on the simulator.
#include "kernels/open_device.h"
#include "kernels/selftest/trial.h"
#include "kernels/selftest/whole_path.h"
#include "kernels/transfer_log.h"
#include "tests/kernels/simulator_control.h"
#include "tests/support/test.h"

#include <map>

using namespace millrace;

class WholePathTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { test::simulator().configure({.seed = 1}); }

    void givesTheTotalsOfAPlainLoop_data() {
        QTest::addColumn<QString>("device");
        QTest::newRow("cpu") << "cpu";
        QTest::newRow("sim") << "sim";
    }
    void givesTheTotalsOfAPlainLoop() {
        QFETCH(QString, device);
        // More batches than the threads take at once.
        std::vector<selftest::JsonMessages> batches(70);
        std::map<std::pair<int64_t, std::string>, std::pair<int64_t, double>> expected;
        for (int number = 0; number < 70 * 40; ++number) {
            const int64_t time = 1'767'225'600'000 + int64_t{number} * 100;
            const std::string sensor = "s" + std::to_string(number % 7);
            const int temp = 50 + number * 13 % 41;
            batches[number / 40].add("{\"ts\":" + std::to_string(time) + ",\"sensor\":\"" + sensor +
                                     "\",\"temp\":" + std::to_string(temp) + "}");
            if (temp <= 70)
                continue;
            auto& [count, sum] = expected[{time / 60'000, sensor}];
            ++count;
            sum += temp;
        }
        const HostTable totals = selftest::wholePath(*openDevice(device.toStdString()).device, batches);
        QCOMPARE(totals.rows, std::ssize(expected));
        int32_t row = 0;
        for (const auto& [key, total] : expected) {
            QCOMPARE(totals.columns[0].integer(row), key.first);
            QCOMPARE(totals.columns[1].text(row), key.second);
            QCOMPARE(totals.columns[2].integer(row), total.first);
            QCOMPARE(totals.columns[3].real(row++), total.second / static_cast<double>(total.first));
        }
    }

    void aRoundTripIsOneCopyEachWay() {
        const auto device = openDevice("sim").device;
        auto& log = dynamic_cast<TransferLog&>(*device);
        log.takeTransfers(true);
        device->download(device->upload(selftest::tableOf({selftest::Inputs(1).integers(1'000, 1'000)})));
        const std::vector<Transfer> copies = log.takeTransfers(false);
        QCOMPARE(copies.size(), 2);
        QVERIFY(copies[0].toDevice && !copies[1].toDevice);
        for (const Transfer& copy : copies)
            QCOMPARE(copy.bytes, 8'000);
    }
};

MILLRACE_TEST(WholePathTest)
#include "whole_path_test.moc"
