// Zooming, arranging, sorting and saving views, in the whole window.
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/plots/plotted.h"
#include "tests/ui/window/user.h"
#include "ui/panels/labels.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/tiles/tile_layout.h"
#include "ui/plots/tiles/view_tile.h"
#include "ui/theme/large_type.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr double origin = 1'800'000'000;

ViewTile* tile(const User& user, const QString& id) {
    return user.find<ViewTile>("view:" + id);
}

QWidget* plotIn(const QWidget* tile) {
    const auto children = tile->findChildren<QWidget*>();
    const auto found =
        std::ranges::find_if(children, [](const QWidget* child) { return child->inherits("QCustomPlot"); });
    return found == children.end() ? nullptr : *found;
}

QRect placeOf(const User& user, const QString& id) {
    return {tile(user, id)->mapTo(&user.window, QPoint()), tile(user, id)->size()};
}

void turnWheel(QWidget* plot, int notches, Qt::KeyboardModifiers keys) {
    const QPoint at = plot->rect().center();
    QWheelEvent turn(at, plot->mapToGlobal(at), {}, {0, 120 * notches}, Qt::NoButton, keys, Qt::NoScrollPhase,
                     false);
    QApplication::sendEvent(plot, &turn);
}

void dropOn(QWidget& window, const QString& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QDropEvent drop({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &drop);
}

} // namespace

class ViewsWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    /// A hundred seconds, with one message each and v counting from 1.
    void run(User& user, const std::vector<std::string>& views) {
        Pipeline pipeline{.stages = {fileStage(QString::fromStdString(folder_.path() / "in.jsonl"))}};
        for (const std::string& view : views)
            pipeline.stages.emplace_back(chain({test::json(view)}).stages[0]).inputs = {"in"};
        user.workbench.open(pipeline);
        user.click("runButton");
        WAIT_UNTIL(user.workbench.results()->state == RunState::Finished);
    }

private Q_SLOTS:
    void initTestCase() {
        std::string text;
        for (int i = 0; i < 100; ++i)
            text += fmt::format("{{\"ts\":{:.0f},\"v\":{},\"w\":{}}}\n", origin + i, i + 1, i * 7 % 10);
        folder_.write("in.jsonl", text);
    }
    void init() { QSettings().clear(); }

    void plotsOverTimeZoomTogetherAndShareACursor() {
        User user;
        run(user, {"a=time_series {'value': 'v', 'time': 'ts'}", "b=heat_map {'value': 'w', 'time': 'ts'}",
                   "c=histogram {'value': 'v'}"});
        QWidget* series = plotIn(tile(user, "a"));
        QWidget* heat = plotIn(tile(user, "b"));
        const auto tenSeconds = [](QWidget* plot) {
            return pixelOf(plot, {origin + 55, 0}).x() - pixelOf(plot, {origin + 45, 0}).x();
        };
        const int whole = tenSeconds(heat);
        const QStringList bins = tickLabels(tile(user, "c"), Qt::BottomEdge);
        turnWheel(series, 5, Qt::ControlModifier);
        QVERIFY(tenSeconds(heat) > 2.5 * whole);
        QVERIFY(!tickLabels(series, Qt::LeftEdge).contains("100"));
        QCOMPARE(tickLabels(tile(user, "c"), Qt::BottomEdge), bins);
        const int before = pixelOf(heat, {origin + 50, 0}).x();
        turnWheel(series, -1, Qt::ShiftModifier);
        QVERIFY(pixelOf(heat, {origin + 50, 0}).x() < before);

        const QImage plain = heat->grab().toImage();
        QTest::mouseMove(user.window.windowHandle(), series->mapTo(&user.window, series->rect().center()));
        WAIT_UNTIL(heat->grab().toImage() != plain);
        user.click("followLive");
        QCOMPARE(tenSeconds(heat), whole);
        QVERIFY(user.find("followLive") == nullptr);
    }

    void aLogAxisHasDecadesEvenlyApart() {
        User user;
        run(user, {"a=time_series {'value': 'v', 'time': 'ts', 'scale': 'log'}"});
        QWidget* plot = plotIn(tile(user, "a"));
        const auto height = [&](double value) { return pixelOf(plot, {origin, value}).y(); };
        QVERIFY(height(1) > height(10) + 20 && std::abs(height(1) + height(100) - 2 * height(10)) <= 2);
        QVERIFY(tickLabels(plot, Qt::LeftEdge).contains("10"));
    }

    void aRightClickOnAPlotOffersItsScale() {
        User user;
        run(user, {"a=histogram {'value': 'v'}"});
        QWidget* plot = plotIn(tile(user, "a"));
        QContextMenuEvent asked(QContextMenuEvent::Mouse, {50, 50}, plot->mapToGlobal(QPoint(50, 50)));
        QApplication::sendEvent(plot, &asked);
        WAIT_UNTIL(QApplication::activePopupWidget() != nullptr);
        user.press(Qt::Key_G);
        QCOMPARE(user.pipeline().find("a")->text("scale"), "log");
    }

    void localTimeMovesTheLabels() {
        qputenv("TZ", "XYZ-5:30");
        tzset();
        const auto restore = qScopeGuard([] {
            setViewTimeSpec(Qt::UTC);
            qunsetenv("TZ");
            tzset();
        });
        User user;
        run(user, {"a=time_series {'value': 'v', 'time': 'ts'}"});
        QVERIFY(tickLabels(tile(user, "a"), Qt::BottomEdge).contains("08:01:00"));
        user.window.findChild<QAction*>("localTime")->trigger();
        QVERIFY(tickLabels(tile(user, "a"), Qt::BottomEdge).contains("13:31:00"));
    }

    void aBoxOnAScatterOpensItsMessages() {
        User user;
        run(user, {"a=scatter {'x': 'v', 'y': 'w'}"});
        QWidget* plot = plotIn(tile(user, "a"));
        // Each w comes once in ten messages.
        user.drag(plot, pixelOf(plot, {20.5, 1.5}), plot, pixelOf(plot, {50.5, 5.5}));
        WAIT_UNTIL(user.find<QLabel>("traceHeading") &&
                   user.find<QLabel>("traceHeading")->text().startsWith("12 messages"));
    }

    void aHeadingSortsAndARowIsTheOneThatShows() {
        User user;
        run(user, {"a=table"});
        auto* table = tile(user, "a")->findChild<QTableView*>();
        const auto clickHeading = [&] {
            const QHeaderView* heading = table->horizontalHeader();
            user.click(heading->viewport(),
                       {heading->sectionViewportPosition(2) + heading->sectionSize(2) / 2, 5});
        };
        clickHeading();
        WAIT_UNTIL(table->model()->index(0, 2).data() == "9");
        QCOMPARE(user.pipeline().find("a")->text("sort"), "w desc");
        user.workbench.rewindTo(3);
        WAIT_UNTIL(table->model()->rowCount() == 3);
        Q_EMIT table->activated(table->model()->index(0, 0));
        QCOMPARE(user.find<QLabel>("traceCondition")->text(), "ts = 1800000001 and v = 2 and w = 7");
    }

    void tilesDockMaximiseAndKeepTheirPlaces() {
        const QString path = QString::fromStdString(folder_.path() / "arranged.json");
        {
            User user;
            run(user, {"a=number", "b=number", "c=number"});
            QVERIFY(placeOf(user, "a").x() < placeOf(user, "c").x());
            user.drag(tile(user, "c"), {30, 15}, tile(user, "a"), {5, tile(user, "a")->height() / 2});
            WAIT_UNTIL(placeOf(user, "c").x() < placeOf(user, "a").x());
            user.drag(tile(user, "b"), {30, 15}, tile(user, "a"), {tile(user, "a")->width() / 2, 3});
            WAIT_UNTIL(placeOf(user, "b").bottom() < placeOf(user, "a").top());

            user.click(tile(user, "b")->findChild<QWidget*>("maximiseView"), {5, 5});
            WAIT_UNTIL(!tile(user, "a") && !user.find("canvas") &&
                       tile(user, "b")->height() > user.window.height() / 2);
            user.click("maximiseView");
            WAIT_UNTIL(tile(user, "a") && user.find("canvas"));
            user.workbench.save(path);
        }
        User user;
        dropOn(user.window, path);
        WAIT_UNTIL(tile(user, "c") && placeOf(user, "b").bottom() < placeOf(user, "c").top());
        QVERIFY(placeOf(user, "c").right() < placeOf(user, "a").left());
        dropOn(user.window, QString::fromStdString(folder_.path() / "in.jsonl"));
        WAIT_UNTIL(user.pipeline().stages.size() == 5 && user.pipeline().stages.back().type == "file");
    }

    void aClickOnATileMayRenameItsStage() {
        User user;
        run(user, {"a=table"});
        user.workbench.document()->select({.stages = {"a"}});
        user.click("stageId");
        user.type("b");
        const auto* table = tile(user, "a")->findChild<QTableView*>();
        user.click(table->viewport(), {20, 10});
        WAIT_UNTIL(tile(user, "a") == nullptr &&
                   tile(user, QString::fromStdString(user.pipeline().stages[1].id)) != nullptr);
    }

    void aTileMovesByOnePlace() {
        TileLayout layout = layoutOf({{"a"}, {"b"}, {"c"}, {"d"}}, 3);
        QCOMPARE(layout.ids(), (std::vector<TextList>{{"a", "b"}, {"c", "d"}}));
        layout.nudge("a", Qt::RightEdge);
        layout.nudge("a", Qt::RightEdge);
        layout.nudge("c", Qt::TopEdge);
        layout.nudge("b", Qt::TopEdge);
        layout.nudge("d", Qt::BottomEdge);
        QCOMPARE(layout.ids(), (std::vector<TextList>{{"b"}, {"a", "c"}, {"d"}}));
    }

    void aViewIsSavedAsAPictureOrAsItsData() {
        User user;
        run(user, {"a=bar {'label': 'v > 70 as late', 'value': 'count(*) as n'}"});
        const auto saved = [&](const std::string& name) {
            tile(user, "a")->exportTo(QString::fromStdString(folder_.path() / name));
            return folder_.read(name);
        };
        QCOMPARE(saved("v.csv"), "\xEF\xBB\xBFlabel,n\nfalse,70.0\ntrue,30.0\n");
        const std::string pdf = saved("v.pdf");
        QVERIFY(pdf.starts_with("%PDF-") && pdf.find("/Subtype /Image") == std::string::npos);
        const QImage picture = QImage::fromData(QByteArray::fromStdString(saved("v.png")));
        QCOMPARE(picture.size(), tile(user, "a")->size() * 2);
        QWidget* plot = plotIn(tile(user, "a"));
        const QPoint inBar = plot->mapTo(tile(user, "a"), pixelOf(plot, {35, 0}));
        QCOMPARE(picture.pixelColor(inBar * 2), tile(user, "a")->grab().toImage().pixelColor(inBar));
        QVERIFY(picture.pixelColor(inBar * 2) != picture.pixelColor(1, 1));
        QTest::mouseMove(user.window.windowHandle(), tile(user, "a")->mapTo(&user.window, inBar));
        QCOMPARE(QImage::fromData(QByteArray::fromStdString(saved("v.png"))), picture);
        saved("nowhere/v.png");
        QVERIFY(user.failure().contains("nowhere/v.png"));
    }

    void aTableIsSavedAsParquetAndSaysWhatItLeftOut() {
        MILLRACE_REQUIRE_DUCKDB();
        User user;
        run(user, {"a=table {'columns': ['v', 'w'], 'rows': '30'}"});
        const std::string path = folder_.path() / "t.parquet";
        tile(user, "a")->exportTo(QString::fromStdString(path));
        QCOMPARE(duckdb("from '" + path + "' order by v"),
                 duckdb("select v, w from '" + (folder_.path() / "in.jsonl").string() +
                        "' where v > 70 order by v"));
        QVERIFY(user.find<ElidedLabel>("statusNotice")->text().contains("30 rows shown, of 100"));
    }

    void viewsGiveBackTheRoomThatTheyTook() {
        User user;
        const QWidget* canvas = user.find("editorRow");
        const int height = canvas->height();
        std::vector<std::string> views;
        for (const char id : std::string("abcdefgh"))
            views.push_back(id + std::string("=histogram {'value': 'v'}"));
        run(user, views);
        WAIT_UNTIL(canvas->height() < height);
        const int lent = canvas->height();
        run(user, views);
        QTRY_COMPARE_WITH_TIMEOUT(canvas->height(), lent, patience);
        run(user, {views[0]});
        QCOMPARE(canvas->height(), height);
    }

    void aProjectorHasNoEmptyInspector() {
        User user;
        run(user, {"a=table {}"});
        const int width = user.find("inspector")->width();
        const auto usual = qScopeGuard([] { setLargeType(false); });
        for (const bool large : {true, false}) {
            setLargeType(large);
            QCoreApplication::processEvents();
        }
        QVERIFY(std::abs(user.find("inspector")->width() - width) <= 2);
        setLargeType(true);
        QVERIFY(user.find("inspector") == nullptr);
        const auto* table = tile(user, "a")->findChild<QTableView*>();
        QVERIFY(table->columnWidth(0) > table->fontMetrics().horizontalAdvance("1800000099"));
        user.workbench.document()->select({.stages = {"a"}});
        WAIT_UNTIL(user.find("inspector") != nullptr);
    }

    void aViewKeepsItsTitleWhileItsInputIsWrong() {
        User user;
        run(user, {"c=compute {'select': ['v as kept']}", "a=histogram {'value': 'v', 'title': 'Spread'}"});
        Pipeline pipeline = user.pipeline();
        pipeline.stages[2].inputs = {"c"};
        pipeline.stages[2].params["value"] = "kept";
        user.workbench.open(pipeline);
        user.click("runButton");
        WAIT_UNTIL(tile(user, "a") != nullptr && plotIn(tile(user, "a")) != nullptr);
        user.workbench.document()->setParam("c", "keep", TextList{"w"});
        WAIT_UNTIL(plotIn(tile(user, "a")) == nullptr);
        QVERIFY(std::ranges::any_of(tile(user, "a")->findChildren<ElidedLabel*>(),
                                    [](const ElidedLabel* label) { return label->text() == "Spread"; }));
    }
};

MILLRACE_TEST(ViewsWindowTest)
#include "views_window_test.moc"
