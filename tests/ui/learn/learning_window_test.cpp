// The Kernel tab, the timeline, the comparison of devices and the lab, through the window.
#include "pipeline/playground/lab/lab.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/learn/kernel/source_edit.h"
#include "ui/panels/labels.h"

#include <QtWidgets>

using namespace millrace;
using namespace millrace::test;

namespace {

void runNumbers(User& user, const std::string& count) {
    user.workbench.open(chain({test::json("numbers {'count': " + count + "}"),
                               test::json("filter {'where': 'i % 3 = 0'}"), "number"}));
    user.click("runButton");
    WAIT_UNTIL(user.status().startsWith("Finished"));
}

void trigger(User& user, const char* action) {
    user.window.findChild<QAction*>(action)->trigger();
}

} // namespace

class LearningWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theKernelTabShowsSourcePtxAndWarps() {
        User user;
        runNumbers(user, "1000");
        Q_EMIT user.workbench.navigator()->showKernels("filter");
        WAIT_UNTIL(user.find("launches"));
        const auto* tab = user.find<QTreeWidget>("launches");
        QCOMPARE(tab->topLevelItem(0)->text(0), "evaluate");
        // 256 rows and one thread more.
        QCOMPARE(tab->topLevelItem(0)->text(1), "3 × 128");
        user.click("inspectStage");
        MILLRACE_CONTAINS(user.find<SourceEdit>("launchSource")->toPlainText(), "__global__ void evaluate");
        MILLRACE_CONTAINS(user.window.findChild<SourceEdit*>("launchPtx")->toPlainText(), "%ctaid.x");
        MILLRACE_CONTAINS(user.find<ElidedLabel>("threadText")->text(), "offset 744");
        const auto access = [&] { return user.find<ElidedLabel>("accessText")->text(); };
        for (int step = 0; step < 10 && !access().startsWith("Reads i"); ++step)
            user.find<QPushButton>("stepAhead")->click();
        QCOMPARE(access(), "Reads i: 256 bytes from 8 of its 32-byte sectors.");
        MILLRACE_CONTAINS(user.find<SourceEdit>("inspectedSource")->textCursor().block().text(), "__ldg");

        auto* launches = user.find<QTreeWidget>("inspectedLaunches");
        launches->setCurrentItem(launches->topLevelItem(launches->topLevelItemCount() - 1));
        const QString source = user.find<SourceEdit>("launchSource")->toPlainText();
        QVERIFY(source.contains("__global__ void " + launches->currentItem()->text(0).section('<', 0, 0)));

        Q_EMIT user.workbench.navigator()->showKernels("numbers");
        MILLRACE_CONTAINS(user.find<QLabel>("kernelsNote")->text(), "runs on the CPU");
        user.workbench.document()->remove({.stages = {"filter"}});
        QVERIFY(!user.find("stageKernelsWindow"));
    }

    void theTimelineGivesNoTimeForSimulatedWork() {
        User user;
        trigger(user, "showTimeline");
        const auto lanes = [&] { return user.find("timeline")->accessibleDescription(); };
        const auto shows = [&](const char* pattern) {
            QTRY_VERIFY2_WITH_TIMEOUT(lanes().contains(QRegularExpression(pattern)), qPrintable(lanes()),
                                      patience);
        };
        runNumbers(user, "1000");
        shows("Copy in: not needed, Stages: [0-9.]+ .s, Copy out");
        QVERIFY(!lanes().contains("Simulator"));
        user.workbench.setDevice("sim");
        user.click("runButton");
        shows("Copy in: \\d+, not timed, Kernels: \\d+, not timed, Copy out: \\d+, not timed, Simulator: ");
    }

    void devicesAreComparedOnHistory() {
        User user;
        trigger(user, "compareDevices");
        WAIT_UNTIL(user.find<QPushButton>("measureDevices")->text() == "Measure again");
        QVERIFY(!user.find("racePlot"));
        runNumbers(user, "300");
        trigger(user, "compareDevices");
        user.click("measureDevices");
        WAIT_UNTIL(
            user.find<QLabel>("compareVerdict")->text().contains("The CPU is fastest with batches of"));
        QVERIFY(user.find("racePlot"));
    }

    void theLabsControlsActAndClosingItMendsTheBrokers() {
        User user;
        trigger(user, "kafkaLab");
        const Lab* lab = user.workbench.link()->useLab().get();
        user.click("labBroker3");
        user.click("labAdd");
        user.click("labPoison");
        user.find<QSlider>("labSkew")->setValue(5);
        const LabSettings wanted{.skew = 0.5, .consumers = 3, .stopped = {3}};
        WAIT_UNTIL(lab->state()->settings == wanted &&
                   user.find<QPushButton>("labBroker3")->text() == "Start 3");
        user.click("labElect");
        WAIT_UNTIL(user.find("labDiagram") &&
                   user.find("labDiagram")->accessibleDescription().contains("1 broken and skipped"));
        user.press(Qt::Key_W, Qt::ControlModifier);
        WAIT_UNTIL(lab->state()->settings == LabSettings({.rate = 0, .consumers = 0}));
    }
};

MILLRACE_TEST(LearningWindowTest)
#include "learning_window_test.moc"
