#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/plots/plotted.h"
#include "tests/ui/window/user.h"
#include "ui/canvas/canvas_view.h"
#include "ui/panels/text_table.h"
#include "ui/plots/time_link.h"
#include "ui/window/examples.h"

#include <QtWidgets>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

bool showsText(const User& user, const QString& text) {
    return std::ranges::any_of(user.window.findChildren<QLabel*>(), [&](const QLabel* label) {
        return label->isVisible() && label->text() == text;
    });
}

QStringList highlighted(const User& user) {
    QStringList pieces;
    const QTextDocument* document = user.find("matchPreview")->findChild<QTextEdit*>()->document();
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next())
        for (auto part = block.begin(); !part.atEnd(); ++part)
            if (part.fragment().charFormat().background() != Qt::NoBrush)
                pieces << part.fragment().text();
    return pieces;
}

} // namespace

class AnalyticsWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    std::string fileStage(const std::string& name, const std::string& text) const {
        return fmt::format(R"(file {{"path": "{}"}})", folder_.write(name, text).toStdString());
    }

private Q_SLOTS:
    void anExampleTellsItsStory_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("stage");
        QTest::addColumn<QString>("note");
        QTest::newRow("factory: both kinds of alert") << "factory" << "watch" << "· [3-9] raised";
        QTest::newRow("factory: an anomaly") << "factory" << "odd" << "^[1-9] flagged";
        QTest::newRow("weblogs") << "weblogs" << "burst" << "· [1-9] raised";
        QTest::newRow("clickstream") << "clickstream" << "once" << "^[1-9]\\d\\d dropped";
        QTest::newRow("bearing") << "bearing" << "failing" << "^1 active";
        QTest::newRow("fraud: alerts reach their topic") << "fraud" << "alerts" << "^[1-9]\\d+ confirmed";
        QTest::newRow("fraud: it learns") << "fraud" << "learning" << "^AUC 0.9[5-9]";
        QTest::newRow("traffic") << "traffic" << "road" << "^\\d+ boxes";
        QTest::newRow("convolution") << "convolution" << "pooled" << "^2 of 64 × 36";
    }

    void anExampleTellsItsStory() {
        QFETCH(QString, name);
        QFETCH(QString, stage);
        QFETCH(QString, note);
        User user(1);
        user.workbench.open(loadExample(name.toStdString()));
        user.click("runButton");
        const auto stages = [&]() -> const auto& { return user.workbench.snapshot()->stages; };
        WAIT_UNTIL(
            stages().contains(stage.toStdString()) &&
            QString::fromStdString(stages().at(stage.toStdString()).note).contains(QRegularExpression(note)));
        for (const StageSpec& spec : user.pipeline().stages) {
            WAIT_UNTIL(stages().at(spec.id).rowsIn > 0);
            for (const Diagnostic& diagnostic : stages().at(spec.id).diagnostics)
                QFAIL(diagnostic.message.c_str());
        }
    }

    void anAlertIsListedAndMarked() {
        User user;
        user.workbench.open(
            chain({fileStage("heat.csv", "t,k,v\n1,<b>x</b>,1\n2,<b>x</b>,9\n5,<b>x</b>,1\n7,y,9\n"),
                   test::json("time_series {'value': 'v', 'time': 't'}"),
                   test::json("alert<file {'when': 'v > 5', 'by': ['k'], 'time': 't', 'title': 'Hot'}")}));
        user.click("runButton");
        const auto* list = user.window.findChild<TextTable*>("alertTable");
        WAIT_UNTIL(list->rows().count == 2);
        QCOMPARE(list->rows().cell(0, 1) + ' ' + list->rows().cell(0, 2), "active Hot: y");
        QCOMPARE(list->rows().cell(1, 1) + ' ' + list->rows().cell(1, 2), "cleared, lasted 3s Hot: <b>x</b>");
        QCOMPARE(user.window.findChild<TimeLink*>()->marks(),
                 (std::vector<TimeLink::Mark>{{2, "Alert: Hot: <b>x</b>"}, {7, "Alert: Hot: y"}}));
    }

    void aPatternShowsItsMatchesAsItIsTyped() {
        User user;
        user.workbench.open(
            chain({fileStage("app.log", "<b>GET</b> took 12ms\nstarting\nPUT took 7ms\n"), "extract"}));
        user.click("runButton");
        user.workbench.document()->select({.stages = {"extract"}});
        WAIT_UNTIL(showsText(user, "0 of 3 lines match"));
        user.fill("pattern", R"(took (?P<ms>\d+))");
        WAIT_UNTIL(showsText(user, "2 of 3 lines match"));
        QCOMPARE(highlighted(user), (QStringList{"12", "7"}));
        QVERIFY(user.find("matchPreview")->findChild<QTextEdit*>()->toPlainText().startsWith("<b>GET</b>"));
    }

    void totalsWireToTheTableOfAJoinButNotToItsStream() {
        User user;
        Pipeline pipeline = chain({fileStage("in.csv", "k,v\na,1\na,2\n"), test::json("group {'by': ['k']}"),
                                   test::json("join<file {'on': ['k']}")});
        user.workbench.open(pipeline);
        const auto* canvas = user.window.findChild<CanvasView*>();
        for (const int port : {0, 1})
            user.drag(canvas->viewport(), canvas->outputPoint("group"), canvas->viewport(),
                      canvas->inputPoint({"join", port}));
        QCOMPARE(user.pipeline().find("join")->inputs, (TextList{"file", "group"}));
    }

    void bothViewsShowAToneWhereItIs() {
        std::string samples = "v\n";
        for (int index = 0; index < 1'024; ++index)
            samples += fmt::format(
                "{}\n", 2 * std::sin(2 * std::numbers::pi * index * (index < 512 ? 10 : 40) / 128));
        User user;
        user.workbench.open(
            chain({fileStage("tone.csv", samples),
                   test::json("spectrum {'value': 'v', 'rate': 128, 'size': 128, 'overlap': 0}"),
                   test::json("spectrum_plot {'show': 'latest'}"), "spectrogram<spectrum"}));
        user.click("runButton");
        WAIT_UNTIL(user.workbench.results()->state == RunState::Finished &&
                   !plottedLines(user.find("view:spectrum_plot")).isEmpty());
        const QPointF peak =
            std::ranges::max(plottedLines(user.find("view:spectrum_plot")).first(), {},
                             [](QPointF point) { return std::isnan(point.y()) ? 0 : point.y(); });
        QCOMPARE(peak, QPointF(40, 2));

        const auto grid =
            std::get<GridData>(user.workbench.results()->stages.at("spectrogram").view->content);
        std::vector<double> loud;
        for (const GridData::Cell& cell : grid.cells)
            if (cell.level > 1.5)
                loud.push_back(cell.y * grid.y.width);
        QCOMPARE(loud, (std::vector<double>{10, 10, 10, 10, 40, 40, 40, 40}));
    }
};

MILLRACE_TEST(AnalyticsWindowTest)
#include "analytics_window_test.moc"
