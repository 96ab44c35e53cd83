#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/document/stages.h"
#include "ui/window/examples.h"

#include <QtWidgets>

using namespace millrace;
using namespace millrace::test;

namespace {

template <class Widget>
Widget* showing(const User& user, const QString& text) {
    for (Widget* widget : user.window.findChildren<Widget*>())
        if (widget->isVisible() && widget->text().contains(text))
            return widget;
    return nullptr;
}

} // namespace

class ModelsWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    void open(User& user, const std::string& csv, const std::string& stage) const {
        user.workbench.open(
            chain({test::json("file {'path': '" + folder_.write("in.csv", csv).toStdString() + "'}"),
                   test::json(stage)}));
        user.click("runButton");
    }

private Q_SLOTS:
    void choosingAModelShowsItsPortsAndProposesAMapping() {
        User user;
        open(user, "online,amount,hour,distance_km,new_device,recent\n1,2,3,4,0,1\n", "onnx");
        user.workbench.document()->select({.stages = {"onnx"}});
        user.fill("model", "demo:fraud\n");
        WAIT_UNTIL(showing<QLabel>(user, "Takes X: float32[?, 6]"));
        QVERIFY(showing<QLabel>(user, "Gives probabilities: float32[?, 2]") &&
                showing<QLabel>(user, "A demo model."));
        WAIT_UNTIL(showing<QPushButton>(user, "Use amount"));
        showing<QPushButton>(user, "Use amount")->click();
        QCOMPARE(user.pipeline().find("onnx")->list("features"),
                 (TextList{"amount", "distance_km", "hour", "recent", "online", "new_device"}));
        WAIT_UNTIL(showing<QPushButton>(user, "Use probabilities[1] as score"));
    }

    void aDroppedModelBecomesItsStage() {
        const StageSpec stage = fileStage("nets/Fraud.ONNX");
        QCOMPARE(stage.type + " " + stage.text("model"), "onnx nets/Fraud.ONNX");
    }

    void theGridEditsAFilterWhileTheMapsShow() {
        User user(1);
        user.workbench.open(loadExample("convolution"));
        user.click("runButton");
        user.workbench.document()->select({.stages = {"edges"}});
        const auto note = [&] {
            return user.workbench.snapshot()->stages.contains("raw")
                       ? user.workbench.snapshot()->stages.at("raw").note
                       : "";
        };
        const auto filters = [&] { return user.pipeline().find("edges")->list("filters"); };
        WAIT_UNTIL(note() == "2 of 256 × 144" && user.find("featureMaps"));
        user.click("filterWeight");
        user.press(Qt::Key_A, Qt::ControlModifier);
        user.type("1/");
        QCOMPARE(user.find("filterWeight")->property("role"), "invalid");
        user.type("4\n");
        QCOMPARE(filters(), (TextList{"1/4 0 1; -2 0 2; -1 0 1", "down: -1 -2 -1; 0 0 0; 1 2 1"}));
        user.click("addFilter");
        WAIT_UNTIL(note() == "3 of 256 × 144");
        user.choose("filterSize", "5");
        QCOMPARE(filters().at(2), "0 0 0 0 0; 0 0 0 0 0; 0 0 1 0 0; 0 0 0 0 0; 0 0 0 0 0");
        user.choose("filterPreset", "edges");
        WAIT_UNTIL(note() == "8 of 256 × 144");
        user.workbench.document()->undoStack()->undo();
        QCOMPARE(filters().size(), 3);
        QCOMPARE(user.find<QLineEdit>("filterWeight")->text(), "1/4");
    }

    void draggingTheThresholdChangesTheMatrix() {
        User user;
        open(user, "score,y\n0.1,0\n0.3,1\n0.4,0\n0.7,1\n", "evaluation {'label': 'y'}");
        WAIT_UNTIL(user.find("evaluation"));
        const QWidget* view = user.find("evaluation");
        QCOMPARE(view->accessibleDescription(),
                 "At 0.5: 1 found, 1 missed, 0 false alarms, 2 cleared; precision 100.0%, recall 50.0%");
        user.drag(view, {view->width() / 2, 10}, view, {view->width() / 5, 10});
        MILLRACE_CONTAINS(view->accessibleDescription(),
                          "2 found, 0 missed, 1 false alarms, 1 cleared; precision 66.7%, recall 100.0%");
        const double dragged = std::stod(user.pipeline().find("evaluation")->text("threshold"));
        QVERIFY(dragged > 0.15 && dragged < 0.25);
        user.press(Qt::Key_Right);
        QCOMPARE(std::stod(user.pipeline().find("evaluation")->text("threshold")), dragged + 0.01);
        user.click(view, {view->width() * 3 / 4, view->height() - 30});
        WAIT_UNTIL(showing<QLabel>(user, "1 message"));
    }
};

MILLRACE_TEST(ModelsWindowTest)
#include "models_window_test.moc"
