// The welcome page, the command palette, and views made from fields.
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/support/views.h"
#include "tests/ui/window/user.h"
#include "ui/window/file_actions.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

QModelIndex rowOf(const User& user, const QString& field) {
    const auto* table = user.find<QTableView>("fieldTable");
    return table == nullptr
               ? QModelIndex()
               : table->model()
                     ->match(table->model()->index(0, 0), Qt::DisplayRole, field, 1, Qt::MatchExactly)
                     .value(0);
}

void dragField(User& user, const QString& field) {
    WAIT_UNTIL(rowOf(user, field).isValid());
    auto* table = user.find<QTableView>("fieldTable");
    table->scrollTo(rowOf(user, field));
    const QWidget* plots = user.find("plotArea");
    user.drag(table->viewport(), table->visualRect(rowOf(user, field)).center(), plots,
              plots->rect().center());
}

} // namespace

class StartingTest : public QObject {
    Q_OBJECT

    Folder folder_;

    /// Two seconds of a hundred messages each.
    void runFile(User& user, bool withTime) {
        std::string text;
        for (int i = 0; i < 200; ++i)
            text +=
                fmt::format("{{{}\"air temp\":{}.5,\"code\":{},\"site\":\"{}\",\"tags\":[1]}}\n",
                            withTime ? fmt::format("\"ts\":{},", 1'800'000'000'000 + i * int64_t{10}) : "", i,
                            i % 4 == 0 ? 500 : 200, i < 150 ? 'a' : 'b');
        user.workbench.open({.stages = {fileStage(folder_.write("in.jsonl", text))}});
        user.click("runButton");
    }

private Q_SLOTS:
    void init() { QSettings().clear(); }

    void aDraggedFieldGetsTheViewThatSuitsIt_data() {
        QTest::addColumn<QString>("field");
        QTest::addColumn<QString>("view");
        QTest::addColumn<QString>("shown");
        QTest::newRow("a measurement") << "air temp" << "time_series" << " 1800000000 50\n 1800000001 150\n";
        QTest::newRow("the time") << "ts" << "time_series" << " 1800000000 100\n 1800000001 100\n";
        QTest::newRow("a category") << "site" << "bar" << "a 150\nb 50\n";
        QTest::newRow("a code") << "code" << "bar" << "200 150\n500 50\n";
    }

    void aDraggedFieldGetsTheViewThatSuitsIt() {
        QFETCH(const QString, field);
        QFETCH(const QString, view);
        QFETCH(const QString, shown);
        User user;
        runFile(user, true);
        dragField(user, field);
        QTRY_COMPARE_WITH_TIMEOUT(viewText(*user.workbench.results(), view.toStdString()),
                                  shown.toStdString(), patience);
        QVERIFY(user.find("view:" + view) != nullptr && user.find("plotDropCue") == nullptr);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(user.pipeline().stages.size(), 1U);
    }

    void withNoTimeANumberGetsAHistogramAndAListGetsNothing() {
        User user;
        runFile(user, false);
        dragField(user, "tags");
        QCOMPARE(user.pipeline().stages.size(), 1U);
        dragField(user, "air temp");
        WAIT_UNTIL(!viewText(*user.workbench.results(), "histogram").empty());
    }

    void theCommandPaletteBuildsWiresAndRunsAPipeline() {
        User user;
        user.workbench.open(
            {.stages = {fileStage(folder_.write("in.jsonl", "{\"v\":7}\n")), {"rows", "table"}}});
        for (const char* command : {"go to in", "wire rows", "run pipeline"}) {
            user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
            WAIT_UNTIL(user.find("quickPick") != nullptr);
            user.type(command + QString('\n'));
        }
        WAIT_UNTIL(viewText(*user.workbench.results(), "rows") == "7\n");
    }

    void theWelcomeOffersRecentFilesAndACluster() {
        User user;
        QVERIFY(user.find("welcome") != nullptr && user.find("recent:job.json") == nullptr);
        QVERIFY(user.window.files()->open(folder_.write("job.json", toJson(chain({"filter"})))));
        QVERIFY(user.find("welcome") == nullptr);
        user.press(Qt::Key_N, Qt::ControlModifier);

        bool asked = false;
        user.whenAsked([&](QWidget* /*dialog*/) {
            asked = true;
            user.press(Qt::Key_Escape);
        });
        user.click("welcomeConnect");
        WAIT_UNTIL(asked);
        user.click("recent:job.json");
        QCOMPARE(user.pipeline().stages.size(), 1U);
    }
};

MILLRACE_TEST(StartingTest)
#include "starting_test.moc"
