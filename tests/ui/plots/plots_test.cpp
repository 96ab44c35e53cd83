#include "tests/support/test.h"
#include "tests/ui/plots/plotted.h"
#include "ui/panels/placeholder.h"
#include "ui/panels/records_panel.h"
#include "ui/panels/text_table.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/metrics_panel.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/plots/tiles/view_tile.h"
#include "ui/theme/theme.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QGuiApplication>
#include <QPointer>
#include <QTabBar>
#include <QTextDocumentFragment>
#include <QTreeView>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr double noon = 1'577'880'000; // 2020-01-01T12:00:00Z

void showOnScreen(QWidget& widget, QSize size = {700, 300}) {
    widget.resize(size);
    widget.show();
    if (!QTest::qWaitForWindowExposed(&widget, 60'000))
        qFatal("The window did not open");
}

struct Tile : ViewTile {
    explicit Tile(QSize size = {700, 300}) : ViewTile("View") { showOnScreen(*this, size); }

    void draw(decltype(ViewData::content) content) {
        StageStatus status;
        status.view = std::make_shared<const ViewData>(ViewData{"Title", "temp", std::move(content)});
        showStatus(&status, RunState::Running);
        QCoreApplication::processEvents();
    }
    const Legend& legend() const { return *findChild<Legend*>(); }
    QString explanation() const { return findChild<Placeholder*>()->explanation(); }
};

TableData numbers(int count, bool snapshot) {
    TableData table{.totalRows = 100, .snapshot = snapshot};
    table.rows.rows = count;
    HostColumn& column = table.rows.columns.emplace_back("n", Type::Int64);
    for (int i = 0; i < count; ++i)
        column.appendInteger(i);
    return table;
}

QStringList columnOf(const QAbstractItemView* view, int column) {
    QStringList cells;
    for (int row = 0; row < view->model()->rowCount(); ++row)
        cells << view->model()->index(row, column).data().toString();
    return cells;
}

} // namespace

class PlotsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { Theme::instance().setMode(Theme::Mode::Dark); }

    void writesNumbersAndTimes_data() {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("expected");
        const std::pair<QString, const char*> rows[] = {
            {tickText(150'000, 50'000), "150 k"},
            {tickText(1'500'000, 500'000), "1.5 M"},
            {tickText(1'000'002, 2), "1000002"},
            {tickText(0.1 + 0.2, 0.1), "0.3"},
            {tickText(5.5e-17, 0.1), "0"},
            {readingText(82.61349), "82.613"},
            {readingText(-123'456'789), "-123 456 789"},
            {elapsedText(0.25), "0.25 s"},
            {elapsedText(-125), "-2:05"},
            {elapsedText(3725.5), "1:02:05.5"},
            {momentText(noon + 1.5), "2020-01-01 12:00:01.500 UTC"},
        };
        for (const auto& [written, expected] : rows)
            QTest::newRow(expected) << written << expected;
    }
    void writesNumbersAndTimes() {
        QFETCH(QString, written);
        QTEST(written, "expected");
    }

    void drawsLinesWithGapsAndCountsTheRest() {
        Tile tile;
        tile.draw(
            TimeSeriesData{{{"a", {noon, noon + 30, noon + 60}, {1, INFINITY, 3}}, {"b", {noon}, {7}}}, 5});
        const auto lines = plottedLines(&tile);
        QCOMPARE(lines.keys(), QStringList({"a", "b"}));
        QVERIFY(std::isnan(lines["a"][1].y()));
        QCOMPARE(lines["a"][2].y(), 3);
        QCOMPARE(tile.legend().note(), "5 more not drawn · 2020-01-01 UTC");
        QVERIFY(tickLabels(&tile, Qt::BottomEdge).contains("12:00:30"));

        tile.draw(TimeSeriesData{.lines = {{"", {0, 20}, {1, 2}}}, .elapsed = true});
        QCOMPARE(plottedLines(&tile).keys(), QStringList("temp"));
        QVERIFY(tickLabels(&tile, Qt::BottomEdge).contains("10 s"));
    }

    void markupInALegendIsPlainText() {
        Tile tile;
        const auto inkOf = [&](const std::string& key) {
            tile.draw(TimeSeriesData{.lines = {{key, {1}, {1}}, {"z", {1}, {2}}}, .elapsed = true});
            plottedLines(&tile);
            return tile.findChild<Legend*>()->grab().toImage();
        };
        // As rich text, the two would look the same.
        const QImage plain = inkOf("hi");
        QVERIFY(inkOf("<a>hi</a>") != plain);
        QCOMPARE(QTextDocumentFragment::fromHtml(tile.legend().toolTip()).toPlainText(), "<a>hi</a>\nz");
    }

    void timeLabelsAreEvenlySpaced() {
        Tile tile;
        for (const double span : {8.0, 12.0, 700.0, 4'000.0, 50'000.0}) {
            tile.draw(TimeSeriesData{{{"a", {noon - span / 2, noon + span / 2}, {1, 2}}}});
            QList<QTime> times;
            for (const QString& label : tickLabels(&tile, Qt::BottomEdge))
                times << QTime::fromString(label, Qt::ISODateWithMs);
            QVERIFY(times.size() >= 3 && times[0] < times[1]);
            QCOMPARE(times[1].msecsTo(times[2]), times[0].msecsTo(times[1]));
        }
    }

    void axesFollowFlatAndExtremeValues_data() {
        QTest::addColumn<double>("value");
        for (const double value : {0.0, 500.0, -3e9, 1e300})
            QTest::addRow("%g", value) << value;
    }
    void axesFollowFlatAndExtremeValues() {
        QFETCH(double, value);
        Tile tile;
        tile.draw(TimeSeriesData{{{"a", {noon, noon + 9}, {70, 80}}}});
        const QStringList before = tickLabels(&tile, Qt::LeftEdge);
        tile.draw(TimeSeriesData{{{"a", {noon}, {value}}}});
        QStringList after = tickLabels(&tile, Qt::LeftEdge);
        QVERIFY(after.size() >= 2 && after != before);
        QCOMPARE(after.removeDuplicates(), 0);
    }

    void aKeyKeepsItsColour() {
        Tile tile;
        tile.draw(TimeSeriesData{{{"m", {1}, {1}}}});
        tile.draw(TimeSeriesData{{{"a", {1}, {1}}, {"m", {1}, {1}}}});
        plottedLines(&tile);
        QVERIFY((tile.legend().entries() == std::vector<Legend::Entry>{{"a", 1}, {"m", 0}}));
    }

    void hoverDrawsAReadoutWithoutReplotting() {
        Tile tile;
        tile.draw(TimeSeriesData{{{"a", {noon, noon + 1, noon + 2}, {1, 2, 3}}}});
        const int before = replots(&tile);
        const QImage plain = tile.grab().toImage();
        QTest::mouseMove(tile.windowHandle(), {350, 150});
        QVERIFY(tile.grab().toImage() != plain);
        QCOMPARE(replots(&tile), before);
    }

    void hiddenPlotsAreNotDrawn() {
        MetricsPanel panel;
        showOnScreen(panel);
        auto* lag = panel.findChild<QWidget*>("lagPlot");
        replots(lag);
        panel.showSnapshot(
            {.metrics = {{.seconds = 1, .lag = 9}, {.seconds = 70, .lag = 5}, {.seconds = 72, .lag = 7}}});
        QCOMPARE(replots(lag), 0);
        panel.tabs()->setCurrentIndex(2);
        QCOMPARE(plottedLines(lag).first(), Points({{-2, 5}, {0, 7}}));
        QCOMPARE(replots(lag), 1);
    }

    void drawsBins() {
        Tile tile;
        tile.draw(HistogramData{.start = 10, .width = 2, .counts = {4, 0, 6}, .below = 1, .above = 12});
        QCOMPARE(plottedBars(&tile), Points({{11, 4}, {13, 0}, {15, 6}}));
        QCOMPARE(tile.legend().note(), "1 below · 12 above");
    }

    void countsBarsThatDoNotFit() {
        BarData bars{.hiddenBars = 60};
        for (int i = 0; i < 40; ++i) {
            bars.labels.push_back("k" + std::to_string(i));
            bars.values.push_back(40 - i);
        }
        Tile tile({500, 200});
        tile.draw(bars);
        const Points drawn = plottedBars(&tile);
        QVERIFY(drawn.size() > 3 && drawn.size() < 40);
        QCOMPARE(drawn[2], QPointF(2, 38));
        QCOMPARE(tickLabels(&tile, Qt::LeftEdge).value(2), "k2");
        QCOMPARE(tile.legend().note(), QString("%1 more not drawn").arg(100 - drawn.size()));
    }

    void aTableHoldsStillWhileSelected() {
        Tile tile;
        tile.draw(numbers(3, true));
        auto* table = tile.findChild<TextTable*>();
        const QAbstractItemModelTester tester(table->model());
        QCOMPARE(columnOf(table, 0), QStringList({"0", "1", "2"}));
        tile.draw(numbers(2, false));
        QCOMPARE(columnOf(table, 0), QStringList({"1", "0"}));
        QCOMPARE(tile.legend().note(), "the latest 2 of 100 rows");

        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(0, 0)).center());
        tile.draw(numbers(4, false));
        QTest::keyClick(table, Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QGuiApplication::clipboard()->text(), "1");
        QTest::keyClick(table, Qt::Key_Escape);
        QCOMPARE(columnOf(table, 0), QStringList({"3", "2", "1", "0"}));
    }

    void messagesLeaveOutColumnsThatSayNothing() {
        RecordsPanel panel;
        const auto hiddenWith = [&](std::vector<MessagePreview> messages) {
            Snapshot snapshot;
            snapshot.latestMessages =
                std::make_shared<const std::vector<MessagePreview>>(std::move(messages));
            panel.showSnapshot(snapshot);
            QList<int> hidden;
            for (int column = 0; column < 6; ++column)
                if (panel.findChild<TextTable*>("messageTable")->isColumnHidden(column))
                    hidden << column;
            return hidden;
        };
        MessagePreview plain{.time = 1};
        plain.topic = "a";
        MessagePreview keyed{.time = 2, .key = Value::text("k")};
        keyed.topic = "b";
        QCOMPARE(hiddenWith({plain}), QList({0, 4}));
        QCOMPARE(hiddenWith({keyed}), QList<int>());
        QCOMPARE(hiddenWith({plain}), QList<int>());
        hiddenWith({});
        QCOMPARE(hiddenWith({keyed}), QList({0}));
    }

    void messagesAndProblemsArePlainText() {
        RecordsPanel panel;
        showOnScreen(panel);
        auto* messages = panel.findChild<TextTable*>("messageTable");
        auto* problems = panel.findChild<QTreeView*>("problemTree");
        const QAbstractItemModelTester messageTester(messages->model());
        const QAbstractItemModelTester problemTester(problems->model());
        Snapshot snapshot{.problemCount = 3};
        snapshot.latestMessages = std::make_shared<const std::vector<MessagePreview>>(
            std::vector<MessagePreview>{{.value = Value::text("cut"), .size = 900},
                                        {.value = Value::text("<b>x</b>\ny"), .size = 10}});
        snapshot.problemGroups = std::make_shared<const std::vector<ProblemGroup>>(
            1, ProblemGroup{3, {{"in", "", 2, 41, "It ends early", "{\"a\":", "It ends early", "orders"}}});
        panel.showSnapshot(snapshot);
        QCOMPARE(columnOf(messages, 5), QStringList({"<b>x</b> y", "cut…"}));
        const QString tip = messages->model()->index(0, 5).data(Qt::ToolTipRole).toString();
        QCOMPARE(QTextDocumentFragment::fromHtml(tip).toPlainText(), "<b>x</b>\ny");
        const QModelIndex cause = problems->model()->index(0, 0);
        QCOMPARE(cause.data(), "3 × It ends early · orders");
        QCOMPARE(problems->model()->index(0, 0, cause).data(), "partition 2, offset 41");
        QCOMPARE(panel.tabs()->tabText(2), "Problems (3)");

        panel.showSnapshot({});
        QCOMPARE(messages->model()->rowCount(), 0);
        QCOMPARE(panel.tabs()->tabText(2), "Problems");
    }

    void aTileSaysWhyItIsEmpty() {
        Tile tile;
        QVERIFY(tile.explanation().contains("Run"));
        tile.draw(TimeSeriesData());
        QVERIFY(tile.explanation().contains("Waiting"));
        tile.draw(numbers(1, true));
        QCOMPARE(tile.explanation(), "");
        const StageStatus broken{.diagnostics = {{.message = "No column tmep."}}};
        tile.showStatus(&broken, RunState::Running);
        QCOMPARE(tile.explanation(), "No column tmep.");
    }

    void thereIsATileForEachView() {
        PlotArea area;
        showOnScreen(area, {900, 400});
        Pipeline pipeline{.stages = {{"f", "filter"}, {"a", "bar"}, {"b", "table"}, {"c", "histogram"}}};
        area.showPipeline(pipeline);
        const auto tile = [&](const char* id) { return area.findChild<ViewTile*>(QString("view:") + id); };
        QCOMPARE(area.findChildren<ViewTile*>().size(), 3);
        const auto top = [&](const char* id) { return tile(id)->mapTo(&area, QPoint()).y(); };
        QTRY_VERIFY(top("a") == top("b") && top("c") > top("a"));

        const QPointer<ViewTile> kept = tile("c");
        pipeline.stages.erase(pipeline.stages.begin() + 1);
        area.showPipeline(pipeline);
        QVERIFY(tile("a") == nullptr && kept == tile("c"));
        QTRY_COMPARE(top("c"), top("b"));
    }

    void plotsFollowTheTheme() {
        Tile tile;
        tile.draw(HistogramData{.counts = {1}});
        for (const auto mode : {Theme::Mode::Light, Theme::Mode::Dark}) {
            Theme::instance().setMode(mode);
            QCoreApplication::processEvents();
            const QImage picture = tile.grab().toImage();
            for (const QPoint point : {QPoint(2, 2), QPoint(2, 150)})
                QCOMPARE(picture.pixelColor(point).lightness() > 128, mode == Theme::Mode::Light);
        }
    }
};

MILLRACE_TEST(PlotsTest)
#include "plots_test.moc"
