#include "pipeline/kernel/templates.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/support/views.h"
#include "tests/ui/window/user.h"
#include "ui/learn/kernel/source_edit.h"
#include "ui/panels/labels.h"

#include <QtWidgets>

using namespace millrace;
using namespace millrace::test;

class KernelWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    void open(User& user, const std::string& source) const {
        std::string csv = "x\n";
        for (int row = 1; row <= 256; ++row)
            csv += std::to_string(row) + '\n';
        Pipeline pipeline =
            chain({test::json("file {'path': '" + folder_.write("in.csv", csv).toStdString() + "'}"),
                   "kernel", test::json("number {'value': 'max(y)'}")});
        pipeline.find("kernel")->params["source"] = source;
        user.workbench.open(pipeline);
        user.click("runButton");
        user.workbench.document()->select({.stages = {"kernel"}});
        user.click("source");
    }

    static std::string greatest(User& user) { return viewText(*user.workbench.snapshot(), "number"); }

    static void replace(SourceEdit* edit, const QString& old, const QString& text) {
        edit->moveCursor(QTextCursor::Start);
        QVERIFY(edit->find(old));
        QTest::keyClicks(edit, text);
    }

private Q_SLOTS:
    void editsAreSwappedInAndErrorsStandOnTheirLines() {
        User user;
        open(user, kernelTemplates()[0].source);
        QVERIFY(!user.find("kernelBar"));
        WAIT_UNTIL(greatest(user) == "512\n" && user.find("value:gain"));
        user.find<QSlider>("value:gain")->setValue(300);
        WAIT_UNTIL(greatest(user) == "768\n");
        QCOMPARE(user.pipeline().find("kernel")->text("values"), "gain = 3");

        auto* edit = user.find<SourceEdit>("kernelSource");
        replace(edit, "gain * x", "gian * x");
        WAIT_UNTIL(
            user.find<QLabel>("kernelVerdict")->text().contains("The last good kernel keeps running."));
        MILLRACE_CONTAINS(edit->notes().at(6).text, "gian");
        QCOMPARE(greatest(user), "768\n");
        replace(edit, "gian * x", "gain + x");
        WAIT_UNTIL(greatest(user) == "259\n" && edit->notes().empty());
        MILLRACE_CONTAINS(user.window.findChild<SourceEdit*>("kernelPtx")->toPlainText(), ".entry");

        // Closing loses nothing, however soon.
        replace(edit, "gain + x", "x");
        user.find("kernelWindow")->close();
        WAIT_UNTIL(greatest(user) == "256\n");
    }

    void aTemplateStartsWithItsOwnValues() {
        User user;
        open(user, kernelTemplates()[0].source);
        WAIT_UNTIL(user.find("value:gain"));
        user.find<QSlider>("value:gain")->setValue(300);
        WAIT_UNTIL(greatest(user) == "768\n");
        QTest::keyClick(user.find("kernelTemplate"), Qt::Key_End);
        // The second block's sum, of 129 to 256.
        WAIT_UNTIL(greatest(user) == "24640\n");
        QVERIFY(user.workbench.snapshot()->stages.at("kernel").diagnostics.empty());
    }

    void twoVariantsAreInspectedSideBySide() {
        User user;
        open(user, kernelTemplates()[2].source);
        WAIT_UNTIL(user.find("inspect")->isEnabled() && user.find("value:stride"));
        user.find<QPushButton>("inspect")->click();
        WAIT_UNTIL(user.find("stepper"));
        MILLRACE_CONTAINS(user.find<QLabel>("inspectionSummary")->text(),
                          "256 rows in 2 × 128 threads · occupancy at most 100%");
        // A file's offsets are its line numbers, and the header is line 1.
        QCOMPARE(user.find<ElidedLabel>("threadText")->text(),
                 "Block 0, thread 0: row 0, partition 0, offset 2, x = 1, y = 1");
        for (int step = 0; step < 20 && !user.find<ElidedLabel>("accessText")->text().startsWith("Reads");
             ++step)
            user.find<QPushButton>("stepOn")->click();
        QCOMPARE(user.find<ElidedLabel>("accessText")->text(),
                 "Reads x: 128 bytes from 4 of its 32-byte sectors.");

        user.find<QPushButton>("keepInspection")->click();
        user.find<QSlider>("value:stride")->setValue(7);
        user.find<QPushButton>("inspect")->click();
        const auto summaries = user.window.findChildren<QLabel*>("inspectionSummary");
        // Reads of 32 sectors and writes of 4.
        WAIT_UNTIL(summaries.at(1)->text().contains("18.0 sectors a request"));
        QVERIFY(summaries.at(0)->isVisible() && summaries.at(0)->text().contains("4.0 sectors a request"));
        const auto textOf = [&](const char* name, int side) {
            return user.window.findChildren<ElidedLabel*>(name).at(side)->text();
        };
        QCOMPARE(textOf("inspectionHeading", 0), "Kept, stride = 1");
        QCOMPARE(textOf("inspectionHeading", 1), "On the simulator, stride = 8");
        QCOMPARE(textOf("accessText", 0), "Reads x: 128 bytes from 4 of its 32-byte sectors.");
        QCOMPARE(textOf("accessText", 1), "Reads x: 128 bytes from 32 of its 32-byte sectors.");
    }

    void theKernelsOfAnOpenedFileWaitToBeAllowed() {
        User user;
        open(user, std::string("// Not ours.\n") + kernelTemplates()[0].source);
        WAIT_UNTIL(user.workbench.snapshot()->state == RunState::Finished &&
                   user.find<QLabel>("kernelVerdict")->text().contains("only once you allow it"));
        QVERIFY(greatest(user).empty() && user.find<SourceEdit>("kernelSource")->isReadOnly() &&
                !user.find("inspect")->isEnabled());
        user.find<QPushButton>("allowKernels")->click();
        WAIT_UNTIL(greatest(user) == "512\n");
        QVERIFY(!user.find("kernelBar") && user.pipeline().find("kernel")->extras.empty());

        user.workbench.open(Pipeline(user.pipeline()));
        QVERIFY(user.find("kernelBar") && !user.find("kernelWindow"));
    }

    void readingAWithheldKernelDoesNotAllowIt() {
        User user;
        const std::string source =
            std::string("// Saved\xC2\xA0somewhere.\r\n") + kernelTemplates()[0].source;
        open(user, source);
        user.find("kernelWindow")->close();
        user.workbench.run();
        QVERIFY(user.pipeline().find("kernel")->text("source") == source && user.find("kernelBar"));
    }

    void aPastedKernelWaitsTooUnlessItHasRunHere() {
        User user;
        open(user, std::string("// Allowed.\n") + kernelTemplates()[0].source);
        user.find<QPushButton>("allowKernels")->click();
        WAIT_UNTIL(greatest(user) == "512\n");
        Pipeline copied{.stages = {*user.pipeline().find("kernel")}};
        user.workbench.document()->paste(copied);
        QVERIFY(!user.find("kernelBar"));

        copied.stages[0].id = "pasted";
        copied.stages[0].params["source"] = std::string("// Pasted.\n") + kernelTemplates()[0].source;
        user.workbench.document()->paste(copied);
        WAIT_UNTIL(user.workbench.document()->isCurrent(*user.workbench.snapshot()));
        QVERIFY(user.find("kernelBar"));
        MILLRACE_CONTAINS(user.workbench.snapshot()->stages.at("pasted").diagnostics.at(0).message.c_str(),
                          "once you allow it");
        QCOMPARE(greatest(user), "512\n");

        user.workbench.document()->undoStack()->undo();
        user.workbench.allowKernels();
        user.workbench.document()->undoStack()->redo();
        QVERIFY(user.find("kernelBar"));
    }
};

MILLRACE_TEST(KernelWindowTest)
#include "kernel_window_test.moc"
