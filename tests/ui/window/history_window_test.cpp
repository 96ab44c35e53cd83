#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/panels/labels.h"
#include "ui/plots/tiles/coverage_line.h"
#include "ui/window/file_actions.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

QString textOf(const User& user, const QString& label) {
    const auto* found = user.find<ElidedLabel>(label);
    return found != nullptr ? found->text() : QString();
}

/// What the table of counts draws.
int64_t counted(const User& user) {
    const QWidget* tile = user.find("view:table");
    const auto* table = tile != nullptr ? tile->findChild<QTableView*>() : nullptr;
    return table != nullptr
               ? table->model()->index(0, 0).data().toString().remove(QRegularExpression("\\D")).toLongLong()
               : -1;
}

void clickSliderAt(User& user, double share) {
    const QWidget* slider = user.find("historySlider");
    user.click(slider, {qRound(share * (slider->width() - 1)), slider->height() / 2});
}

} // namespace

class HistoryWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    void countFile(User& user) {
        user.workbench.open(
            chain({fmt::format(R"(file {{"path": "{}"}})", (folder_.path() / "in.jsonl").string()),
                   R"(filter {"where": "v < 800"})", "group", "table"}));
        user.click("runButton");
        WAIT_UNTIL(counted(user) == 800);
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        std::string text;
        for (int v = 0; v < 900; ++v)
            text += fmt::format("{{\"v\":{}}}\n", v);
        folder_.write("in.jsonl", text);
    }

    void theSliderScrubsAFinishedRunByMouseAndKeys() {
        User user;
        QVERIFY(!user.find("historySlider")->isEnabled() && !user.find("stepButton")->isEnabled());
        countFile(user);
        WAIT_UNTIL(textOf(user, "historyText") == "all 900 messages");
        QCOMPARE(textOf(user, "coverage"), "900 messages");
        clickSliderAt(user, 0.5);
        WAIT_UNTIL(std::abs(counted(user) - 450) < 20);
        user.press(Qt::Key_Home);
        user.press(Qt::Key_PageUp);
        WAIT_UNTIL(counted(user) == 90 && textOf(user, "historyText") == "810 messages back");
        QCOMPARE(textOf(user, "coverage"), "90 messages");
        QCOMPARE(user.find<QTableView>("messageTable")->model()->index(0, 2).data().toInt(), 90);
        user.press(Qt::Key_End);
        WAIT_UNTIL(counted(user) == 800);
    }

    void aLiveRunStepsWhileItGoesOnReading() {
        User user(2'000);
        user.workbench.open(chain({R"(kafka {"topic": "sensors", "from": "end"})", "group", "table"}));
        user.click("runButton");
        WAIT_UNTIL(counted(user) > 1'000 && textOf(user, "historyText").endsWith("live"));
        clickSliderAt(user, 0.3);
        WAIT_UNTIL(user.status().startsWith("Paused") && user.workbench.results()->rewound);
        const int64_t then = counted(user);
        const int64_t read = user.workbench.snapshot()->messages;
        QVERIFY(then < read / 2);
        const Snapshot& shown = *user.workbench.results();
        QCOMPARE(user.find<QTableView>("messageTable")->model()->index(0, 2).data().toLongLong(),
                 shown.latestMessages->back().offset);
        WAIT_UNTIL(user.workbench.snapshot()->messages > read + 1'000);
        QCOMPARE(counted(user), then);
        user.click("stepButton");
        WAIT_UNTIL(counted(user) > then);
        QVERIFY(counted(user) <= read);
        clickSliderAt(user, 1);
        WAIT_UNTIL(user.status().startsWith("Running") && counted(user) > read + 1'000);
    }

    void aViewThatHistoryCannotFillOffersToReadAgain() {
        User user(2'000);
        user.workbench.setHistoryLimit(100'000);
        user.workbench.open(chain({R"(kafka {"topic": "sensors", "from": "end"})",
                                   R"(filter {"where": "true"})", "group", "table"}));
        user.click("runButton");
        WAIT_UNTIL(user.workbench.snapshot()->historyStart > 3'000);
        QVERIFY(user.find("readAgain") == nullptr);
        user.workbench.document()->setParam("filter", "where", "1 = 1");
        WAIT_UNTIL(textOf(user, "coverage").startsWith("Last "));
        user.click("readAgain");
        WAIT_UNTIL(user.pipeline().find("kafka")->text("from").ends_with("Z"));
        WAIT_UNTIL(user.find("readAgain") == nullptr && counted(user) > 3'000);
    }

    void aStoppedRunsMessagesBelongToTheClusterThatItRead() {
        User user(2'000);
        user.workbench.open(chain({R"(kafka {"topic": "sensors"})", "group", "table"}));
        user.click("runButton");
        WAIT_UNTIL(counted(user) > 0);
        user.click("stopButton");
        WAIT_UNTIL(user.status().startsWith("Stopped"));
        QVERIFY(user.workbench.readFromToolbar(user.pipeline().stages[0]));
        user.workbench.link()->choose(*choiceNamed("not-saved", ""));
        QVERIFY(!user.workbench.readFromToolbar(user.pipeline().stages[0]));
    }

    void theSizeOfHistoryIsKept() {
        {
            const User user;
            user.find<QToolButton>("historySize")->menu()->actions().front()->trigger();
            WAIT_UNTIL(user.workbench.snapshot()->historyLimit == 32'000'000);
        }
        const User user;
        WAIT_UNTIL(user.workbench.snapshot()->historyLimit == 32'000'000);
        QVERIFY(user.find<QToolButton>("historySize")->menu()->actions().front()->isChecked());
    }

    void aNumberIsDraggedInOneStepOfUndo() {
        User user;
        countFile(user);
        user.workbench.document()->select({.stages = {"filter"}});
        WAIT_UNTIL(user.find("where") != nullptr);
        auto* field = user.find<QPlainTextEdit>("where");
        QTextCursor inNumber(field->document());
        inNumber.setPosition(5);
        const QPoint start = field->viewport()->mapTo(&user.window, field->cursorRect(inNumber).center());
        QWindow* window = user.window.windowHandle();
        QTest::mousePress(window, Qt::LeftButton, Qt::ControlModifier, start);
        QTest::mouseMove(window, start + QPoint(40, 0));
        WAIT_UNTIL(counted(user) == 810);
        QTest::mouseMove(window, start - QPoint(100, 0));
        QTest::mouseRelease(window, Qt::LeftButton, Qt::ControlModifier, start - QPoint(100, 0));
        WAIT_UNTIL(counted(user) == 775);
        QCOMPARE(user.workbench.document()->undoStack()->count(), 1);
        user.press(Qt::Key_Up, Qt::ControlModifier);
        WAIT_UNTIL(counted(user) == 776);
    }

    void aCaptureIsSavedAndOpensWithoutItsSource() {
        const QString path = QString::fromStdString(folder_.path() / "saved.millcap");
        {
            User user;
            auto* save = user.window.findChild<QAction*>("saveCapture");
            QVERIFY(!save->isEnabled());
            countFile(user);
            user.whenAsked([&](QWidget* dialog) {
                dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
                user.press(Qt::Key_Return);
            });
            save->trigger();
            WAIT_UNTIL(QFile::exists(path) && QApplication::activeModalWidget() == nullptr);
        }
        std::filesystem::remove(folder_.path() / "in.jsonl");
        User user;
        const std::string bytes = folder_.read("saved.millcap");
        user.window.files()->open(folder_.write("cut.millcap", bytes.substr(0, bytes.size() - 1)));
        WAIT_UNTIL(user.failure().endsWith("It is cut short."));
        user.window.files()->open(path);
        WAIT_UNTIL(counted(user) == 800 && user.find("captureBar") != nullptr);
        QVERIFY(user.window.windowTitle().startsWith("saved.millcap"));
        QVERIFY(user.workbench.document()->path().isEmpty());

        user.click("leaveCapture");
        WAIT_UNTIL(user.find("captureBar") == nullptr && counted(user) < 0);
        user.click("runButton");
        WAIT_UNTIL(user.failure().contains("in.jsonl"));
    }

    void coverageNamesTheDayUnlessItIsToday() {
        // 2027-01-15 08:00:00 UTC.
        constexpr int64_t from = 1'800'000'000'000'000;
        constexpr int64_t hour = 3'600'000'000;
        const QDate day(2027, 1, 15);
        QCOMPARE(coverageText({0, 2, from, from + hour}, day), "2 messages · 08:00:00 to 09:00:00 UTC");
        QCOMPARE(coverageText({8, 2, from, from + hour}, day.addDays(1)),
                 "Last 2 of 10 messages · 2027-01-15 08:00:00 to 09:00:00 UTC");
        QCOMPARE(coverageText({0, 1, from, from + 24 * hour}, day),
                 "1 message · 2027-01-15 08:00:00 to 2027-01-16 08:00:00 UTC");
    }
};

MILLRACE_TEST(HistoryWindowTest)
#include "history_window_test.moc"
