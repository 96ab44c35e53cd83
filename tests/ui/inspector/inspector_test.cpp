#include "tests/support/test.h"
#include "tests/ui/canvas/editing_rig.h"
#include "ui/inspector/code_edit.h"
#include "ui/inspector/suggestion_list.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSignalSpy>
#include <QTabBar>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>

using namespace millrace;

namespace {

constexpr int patience = 60'000;

const std::vector<Field> columns = {
    {"temp", Type::Float64}, {"site", Type::String}, {"site_id", Type::Int64}, {"odd name", Type::Bool}};

struct FormRig : test::EditingRig {
    explicit FormRig(const std::string& id, Pipeline pipeline = test::samplePipeline())
        : EditingRig(std::move(pipeline)) {
        click(stage(id));
        show(id, {.inputColumns = columns});
    }

    CodeEdit* field(const QString& name) const { return inspector->findChild<CodeEdit*>(name); }
    /// Clicks into the field and selects its text.
    CodeEdit* enter(const QString& name) {
        click(field(name));
        key(Qt::Key_A, Qt::ControlModifier);
        return field(name);
    }
    template <class Widget>
    Widget* showing(const QString& text) const {
        for (Widget* widget : inspector->findChildren<Widget*>())
            if (widget->isVisible() && widget->text() == text)
                return widget;
        return nullptr;
    }
    SuggestionList* suggestions() const {
        const auto lists = window.findChildren<SuggestionList*>();
        const auto found = std::ranges::find_if(lists, &QWidget::isVisible);
        return found == lists.end() ? nullptr : *found;
    }
    QString underlined(const QString& name) const {
        QStringList parts;
        for (const QTextEdit::ExtraSelection& mark : field(name)->extraSelections())
            parts << mark.cursor.selectedText();
        return parts.join('|');
    }
};

} // namespace

class InspectorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyParameterOfEveryStageHasAField() {
        for (const StageType& type : stageTypes()) {
            FormRig rig("s", {.stages = {{.id = "s", .type = type.name, .params = type.example}}});
            QVERIFY(rig.showing<QLabel>(QString::fromStdString(type.summary)));
            for (const ParamType& param : type.params) {
                auto* field = rig.inspector->findChild<QWidget*>(QString::fromStdString(param.name));
                QVERIFY2(field, param.name.c_str());
                if (!field->isVisible()) {
                    QVERIFY(param.advanced);
                    rig.click(rig.showing<QPushButton>("Advanced"));
                    QVERIFY(field->isVisible());
                }
                if (auto* edit = qobject_cast<CodeEdit*>(field))
                    for (const std::string& entry : rig.spec("s").list(param.name))
                        QVERIFY(edit->toPlainText().contains(QString::fromStdString(entry)));
            }
            rig.click(rig.ground());
            QVERIFY(!rig.document.isModified());
        }
    }

    void typingAppliesLiveAndKeepsItsPlace() {
        FormRig rig("hot");
        CodeEdit* where = rig.enter("where");
        rig.type(" 1 < 3 ");
        rig.key(Qt::Key_Left);
        rig.key(Qt::Key_Left);
        QTRY_COMPARE_WITH_TIMEOUT(rig.spec("hot").text("where"), "1 < 3", patience);
        rig.show("hot", {.diagnostics = {{.message = "Wrong.", .param = "where"}}});
        rig.type("2");
        QCOMPARE(where->toPlainText(), " 1 < 23 ");
        // Leaving for another stage loses nothing, however soon.
        rig.click(rig.stage("in"));
        QCOMPARE(rig.spec("hot").text("where"), "1 < 23");
        rig.key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(rig.field("where")->toPlainText(), "temp > 70");
        QVERIFY(!rig.document.isModified());
    }

    void undoInAFieldIsTheDocumentsUndo() {
        FormRig rig("hot");
        CodeEdit* where = rig.enter("where");
        rig.type("1\n2\n");
        rig.key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(where->toPlainText(), "1");
        rig.key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(rig.spec("hot").text("where"), "temp > 70");
        rig.key(Qt::Key_Y, Qt::ControlModifier);
        QCOMPARE(where->toPlainText(), "1");
        rig.key(Qt::Key_Backspace);
        QVERIFY(rig.document.pipeline().find("hot"));
    }

    void aProposalNeverReplacesTypedText() {
        FormRig rig("sum");
        rig.drag(rig.output("hot"), rig.input("sum"));
        rig.enter("by");
        rig.type("mine");
        rig.show("sum", {.inputColumns = columns, .proposals = {{"by", TextList{"site"}}}});
        rig.type("\n");
        QCOMPARE(rig.spec("sum").list("by"), TextList{"mine"});
    }

    void typingReplacesAProposalThatCameJustBefore() {
        FormRig rig("sum");
        rig.drag(rig.output("hot"), rig.input("sum"));
        rig.enter("by");
        rig.show("sum", {.inputColumns = columns, .proposals = {{"by", TextList{"site"}}}});
        QCOMPARE(rig.field("by")->toPlainText(), "site");
        rig.type("mine\n");
        QCOMPARE(rig.spec("sum").list("by"), TextList{"mine"});
    }

    void aSourceChangesOnlyWhenFinished() {
        FormRig rig("in");
        rig.inspector->setTopics({"payments", "sensors", "web-logs"});
        QSignalSpy sampled(&rig.document, &Document::sourceChanged);
        rig.enter("topic");
        rig.type("pay");
        QVERIFY(std::ranges::none_of(rig.field("topic")->findChildren<QTimer*>(), &QTimer::isActive));
        QCOMPARE(rig.suggestions()->suggestions().front().text, "payments");
        QCOMPARE(sampled.count(), 0);
        rig.type("\n");
        QCOMPARE(rig.spec("in").text("topic"), "pay");
        rig.type("m");
        rig.key(Qt::Key_Down);
        rig.type("\n");
        QCOMPARE(rig.spec("in").text("topic"), "payments");
        rig.type("zz");
        rig.key(Qt::Key_Escape);
        QCOMPARE(rig.field("topic")->toPlainText(), "payments");
        rig.type("2");
        rig.key(Qt::Key_Tab);
        QCOMPARE(rig.spec("in").text("topic"), "payments2");
        QCOMPARE(sampled.count(), 3);

        QVERIFY(rig.field("from")->hasFocus());
        rig.type("-5");
        const QTemporaryDir folder;
        rig.document.save(folder.filePath("p.json"));
        QCOMPARE(loadPipeline(folder.filePath("p.json").toStdString()).find("in")->text("from"), "-5");
    }

    void completes_data() {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<TextList>("select");
        QTest::newRow("function and column") << "stdd\tte\t) as s" << TextList{"stddev(temp) as s"};
        QTest::newRow("shortest first") << "a\t1)" << TextList{"avg(1)"};
        QTest::newRow("odd name") << "count_if(od\n)" << TextList{"count_if(\"odd name\")"};
        QTest::newRow("open quote") << "count_if(\"odd n\t)" << TextList{"count_if(\"odd name\")"};
        QTest::newRow("keyword") << "1 betw\t" << TextList{"1 between"};
        QTest::newRow("a whole word stays") << "site\n1" << TextList{"site", "1"};
        QTest::newRow("a new name stays") << "max(temp) as te\n1" << TextList{"max(temp) as te", "1"};
        QTest::newRow("a string stays") << "'a te\n1" << TextList{"'a te", "1"};
        QTest::newRow("commas") << "arg_max(site, temp), 'a,b' ,\n\n \"x,y\""
                                << TextList{"arg_max(site, temp)", "'a,b'", "\"x,y\""};
    }

    void completes() {
        QFETCH(QString, keys);
        QFETCH(TextList, select);
        FormRig rig("sum");
        rig.enter("select");
        rig.type(keys);
        rig.click(rig.ground());
        QCOMPARE(rig.spec("sum").list("select"), select);
    }

    void offersTheColumnsThatArrive() {
        FormRig rig("sum");
        for (const int row : {1, 3}) {
            rig.click(rig.field("by")->findChild<QToolButton*>());
            QCOMPARE(rig.suggestions()->suggestions().size(), columns.size());
            QCOMPARE(rig.suggestions()->suggestions().front().detail, "float64");
            rig.click(rig.at(rig.suggestions(), rig.suggestions()->rowRect(row).center()));
            QVERIFY(!rig.suggestions());
        }
        QTRY_COMPARE_WITH_TIMEOUT(rig.spec("sum").list("by"), TextList({"site", "\"odd name\""}), patience);
    }

    void marksThePlaceOfAnError() {
        FormRig rig("sum");
        rig.document.setParam("sum", "select", TextList{"count(*)", "max('é😀' || tmep) as peak"});
        const QString message = "No column <i>tmep</i>.";
        const StageStatus status{.diagnostics = {{.message = message.toStdString(),
                                                  .param = "select",
                                                  .item = 1,
                                                  .span = {16, 20}}},
                                 .runningOldSettings = true};
        rig.show("sum", status, 1);
        QCOMPARE(rig.underlined("select"), "");
        rig.show("sum", status);
        QCOMPARE(rig.underlined("select"), "tmep");
        QCOMPARE(rig.showing<QLabel>(message)->textFormat(), Qt::PlainText);
        QVERIFY(rig.showing<QLabel>("The last valid settings keep running."));

        rig.enter("select");
        rig.type("1, 2 + 3 + 4 + 5 + 6 + 7 + 8");
        QCOMPARE(rig.underlined("select"), "");
        rig.document.flush();
        rig.show("sum", {.diagnostics = {{.param = "select", .item = 1, .span = {99, 99}},
                                         {.param = "select", .item = 7}}});
        QCOMPARE(rig.underlined("select"), "8");
        QVERIFY(!rig.showing<QLabel>(message));
    }

    void fixesAndProposalsTakeOneClick() {
        FormRig rig("in");
        const Diagnostic warning{.severity = Diagnostic::Severity::Warning,
                                 .message = "No broker.",
                                 .param = "brokers",
                                 .fix = Diagnostic::Fix{"Start at the end", "from", "end"}};
        QVERIFY(!rig.field("brokers")->isVisible());
        rig.show("in", {.diagnostics = {warning}, .proposals = {{"until", "end"}}});
        QVERIFY(rig.field("brokers")->isVisible());
        for (const char* label : {"Start at the end", "Use end"}) {
            // With its advanced fields the form is longer than the inspector.
            QCoreApplication::processEvents();
            rig.inspector->findChild<QScrollArea*>()->ensureWidgetVisible(rig.showing<QPushButton>(label));
            rig.click(rig.showing<QPushButton>(label));
        }
        QCOMPARE(rig.field("from")->toPlainText(), "end");
        QCOMPARE(rig.spec("in").text("until"), "end");
        QCOMPARE(rig.document.undoStack()->count(), 2);
    }

    void aWrongValueIsOfferedABetterOne() {
        FormRig rig("hot");
        rig.show("hot", {.proposals = {{"where", "true"}}});
        QVERIFY(!rig.showing<QPushButton>("Use true"));
        rig.show("hot", {.diagnostics = {{.message = "No column temp.", .param = "where"}},
                         .proposals = {{"where", "true"}}});
        rig.click(rig.showing<QPushButton>("Use true"));
        QCOMPARE(rig.spec("hot").text("where"), "true");
    }

    void anErrorScrollsIntoView() {
        FormRig rig("in");
        rig.inspector->setFixedHeight(260);
        rig.doubleClick(rig.entry("window"));
        QVERIFY(rig.field("size")->hasFocus());
        rig.field("select")->setFocus();
        rig.show("window", {.diagnostics = {{.message = "Wrong.", .param = "select"}}});
        const QLabel* message = rig.showing<QLabel>("Wrong.");
        QTRY_VERIFY_WITH_TIMEOUT(message->visibleRegion() == QRegion(message->rect()), patience);
    }

    void aChoiceAppliesAtOnce() {
        FormRig rig(
            "s",
            {.stages = {{.id = "s", .type = "kafka", .params = {{"format", "xml"}, {"colour", "red"}}}}});
        auto* format = rig.inspector->findChild<QComboBox*>("format");
        QCOMPARE(format->currentText(), "xml");
        format->setFocus();
        rig.key(Qt::Key_Home);
        QCOMPARE(rig.spec("s").text("format"), "auto");
        // A parameter that the stage does not have shows too, so that it can be cleared.
        rig.enter("colour");
        rig.key(Qt::Key_Delete);
        rig.type("\n");
        QVERIFY(!rig.spec("s").params.contains("colour"));
    }

    void renames() {
        FormRig rig("hot");
        const auto rename = [&](const QString& id) {
            rig.click(rig.inspector->findChild<QLineEdit*>("stageId"));
            rig.key(Qt::Key_A, Qt::ControlModifier);
            rig.type(id);
            rig.click(rig.field("where"));
        };
        rename("rows");
        QVERIFY(rig.showing<QLabel>("Another stage has the id rows."));
        rename("a.b");
        QVERIFY(!rig.document.isModified());
        rename("warm");
        QCOMPARE(rig.spec("rows").inputs, TextList{"warm"});
        rig.key(Qt::Key_End);
        rig.type("0\n");
        QCOMPARE(rig.spec("warm").text("where"), "temp > 700");
    }

    void aDoubleClickGoesToTheFormAndOutputListsColumns() {
        FormRig rig("in");
        rig.doubleClick(rig.stage("hot"));
        QVERIFY(rig.field("where")->hasFocus());
        rig.show("hot", {.outputColumns = columns, .rowsIn = 120'000, .rowsOut = 212});
        auto* tabs = rig.inspector->findChild<QTabBar*>("inspectorTabs");
        rig.click(rig.at(tabs, tabs->tabRect(1).center()));
        QVERIFY(rig.showing<QLabel>("Rows: 120 k in · 212 out"));
        QList<QTreeWidget*> lists = tabs->parentWidget()->findChildren<QTreeWidget*>();
        lists.removeIf([](const QWidget* list) { return !list->isVisible(); });
        QCOMPARE(lists.size(), 1);
        const QTreeWidget* list = lists.front();
        QCOMPARE(list->topLevelItemCount(), 4);
        QCOMPARE(list->topLevelItem(3)->text(0) + ':' + list->topLevelItem(3)->text(1), "odd name:bool");
    }
};

MILLRACE_TEST(InspectorTest)
#include "inspector_test.moc"
