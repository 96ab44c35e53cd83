#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/plots/plotted.h"
#include "tests/ui/window/user.h"
#include "ui/browser/table/message_table.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr double origin = 1'800'000'000;

QString textOf(const User& user, const QString& name) {
    const auto* label = user.find<QLabel>(name);
    return label != nullptr ? label->text() : QString();
}

QWidget* plotOf(const User& user, const QString& id) {
    QWidget* tile = user.find("view:" + id);
    for (QWidget* child : tile != nullptr ? tile->findChildren<QWidget*>() : QWidgetList())
        if (child->inherits("QCustomPlot"))
            return child;
    return nullptr;
}

} // namespace

class DrillDownTest : public QObject {
    Q_OBJECT

    Folder folder_;

    /// A minute with ten messages a second: seven of site a, with v = 10, and three of b, with v = 20.
    void run(User& user) {
        Pipeline pipeline = chain(
            {fmt::format(R"(file {{"path": "{}"}})", (folder_.path() / "in.jsonl").string()),
             test::json("window {'time': 'ts', 'size': '10s', 'by': ['site'], 'select': ['avg(v) as mean']}"),
             test::json("series=time_series {'value': 'mean', 'by': 'site'}")});
        pipeline.stages.push_back({"bars", "bar", {"file"}, {{"label", "site"}, {"value", "count(*)"}}});
        pipeline.stages.push_back({"bins", "histogram", {"file"}, {{"value", "v"}}});
        pipeline.stages.push_back({"rows", "table", {"window"}});
        user.workbench.open(pipeline);
        user.click("runButton");
        WAIT_UNTIL(plotOf(user, "series") && plotOf(user, "bars") && plotOf(user, "bins") &&
                   user.workbench.results()->state == RunState::Finished);
    }

private Q_SLOTS:
    void initTestCase() {
        std::string text;
        for (int i = 0; i < 600; ++i)
            text += fmt::format("{{\"ts\":{:.0f},\"site\":\"{}\",\"v\":{}}}\n", origin * 1'000 + i * 100,
                                i % 10 < 7 ? 'a' : 'b', i % 10 < 7 ? 10 : 20);
        folder_.write("in.jsonl", text);
    }
    void init() { QSettings().clear(); }

    void aPointOpensItsMessagesAndBecomesAFilter() {
        User user;
        run(user);
        QWidget* plot = plotOf(user, "series");
        user.click(plot, pixelOf(plot, {origin + 20, 20}));
        WAIT_UNTIL(textOf(user, "traceHeading") == "30 messages behind mean by site");
        const QString condition = "site = 'b' and window_start = timestamp '2027-01-15T08:00:20Z'";
        QCOMPARE(textOf(user, "traceCondition"), condition);
        const auto list = user.find("tracePage")->findChild<MessageTable*>()->list();
        QCOMPARE(list->at(0).record().offset, 300);
        QCOMPARE(list->at(29).record().offset, 208);
        QVERIFY(user.find("traceShortfall") == nullptr);

        user.click("traceFilter");
        QCOMPARE(user.pipeline().find("filter")->text("where"), condition.toStdString());
        QCOMPARE(user.pipeline().find("series")->inputs, TextList{"filter"});
        WAIT_UNTIL(user.find("view:series") &&
                   plottedLines(user.find("view:series")).keys() == QStringList{"b"});
    }

    void aBrushABarABinAndARowOpenTheirs() {
        User user;
        run(user);
        const auto expect = [&](const QString& start) {
            WAIT_UNTIL(textOf(user, "traceHeading").startsWith(start + " messages behind"));
            user.press(Qt::Key_PageUp, Qt::ControlModifier);
            WAIT_UNTIL(user.find("view:series") != nullptr);
        };
        QWidget* plot = plotOf(user, "series");
        user.drag(plot, pixelOf(plot, {origin + 35, 15}), plot, pixelOf(plot, {origin + 5, 15}));
        expect("300");
        plot = plotOf(user, "bars");
        user.click(plot, pixelOf(plot, {100, 0}));
        expect("420");
        plot = plotOf(user, "bins");
        user.click(plot, pixelOf(plot, {20.1, 10}));
        expect("180");
        auto* table = user.find("view:rows")->findChild<QTableView*>();
        user.click(table->viewport(), table->visualRect(table->model()->index(1, 0)).center());
        user.press(Qt::Key_Return);
        expect("70");
    }

    void whatHistoryHasDroppedIsSaid() {
        User user(2'000);
        user.workbench.setHistoryLimit(100'000);
        user.workbench.open(chain({test::json("kafka {'topic': 'sensors'}"),
                                   test::json("bars=bar {'label': 'site', 'value': 'count(*)'}")}));
        user.click("runButton");
        WAIT_UNTIL(plotOf(user, "bars") && user.workbench.results()->historyStart > 1'000);
        user.click(plotOf(user, "bars"), pixelOf(plotOf(user, "bars"), {1, 0}));
        WAIT_UNTIL(textOf(user, "traceShortfall").startsWith("History holds only the last"));
        user.workbench.setHistoryLimit(100'000'000);
        user.click("traceReadAgain");
        WAIT_UNTIL(user.workbench.results()->historyStart == 0 && plotOf(user, "bars"));
        user.click(plotOf(user, "bars"), pixelOf(plotOf(user, "bars"), {1, 0}));
        WAIT_UNTIL(textOf(user, "traceHeading").contains(" messages behind"));
        QVERIFY(user.find("traceShortfall") == nullptr);
    }

    void aWireShowsItsLatestRowsAndColumns() {
        User user;
        run(user);
        user.workbench.document()->select({.wires = {{"series"}}});
        WAIT_UNTIL(user.find<QTableView>("wireRows") != nullptr);
        const QAbstractItemModel* rows = user.find<QTableView>("wireRows")->model();
        QCOMPARE(rows->rowCount(), 12);
        QStringList newest;
        for (int column = 0; column < rows->columnCount(); ++column)
            newest << rows->headerData(column, Qt::Horizontal).toString() + '=' +
                          rows->index(0, column).data().toString();
        newest.sort();
        QCOMPARE(newest.join(' '),
                 "mean=20 site=b window_end=2027-01-15T08:01:00Z window_start=2027-01-15T08:00:50Z");
        // A selected row holds its own wire's rows, but not the next wire's.
        user.find<QTableView>("wireRows")->selectRow(0);
        user.workbench.document()->select({.wires = {{"bars"}}});
        WAIT_UNTIL(rows->columnCount() == 3);
        user.workbench.document()->select({.wires = {{"series"}}});
        const auto* tabs = user.find<QTabBar>("wireTabs");
        user.click(tabs, tabs->tabRect(1).center());
        QCOMPARE(user.find<QTreeWidget>("outputColumns")->topLevelItemCount(), 4);
    }
};

MILLRACE_TEST(DrillDownTest)
#include "drill_down_test.moc"
