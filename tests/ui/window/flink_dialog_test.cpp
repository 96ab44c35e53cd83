#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"

#include <QAction>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace millrace;
using namespace millrace::test;

class FlinkDialogTest : public QObject {
    Q_OBJECT

    static QString exported(User& user) {
        user.window.findChild<QAction*>("exportFlink")->trigger();
        const auto* text = user.find<QPlainTextEdit>("flinkText");
        return QTest::qWaitFor([&] { return !text->toPlainText().isEmpty(); }, patience) ? text->toPlainText()
                                                                                         : "";
    }

private Q_SLOTS:
    void savesTheJobThatItShows() {
        const Folder folder;
        folder.write("in.jsonl", test::json("{'temp': 71.5, 'site': 'a'}\n"));
        User user;
        user.workbench.open(
            chain({test::json("file {'path': 'in.jsonl'}"), test::json("filter {'where': 'temp > 70'}"),
                   test::json("write_file {'path': 'out.jsonl'}")}),
            (folder.path() / "hot.json").c_str());
        const QString sql = exported(user);
        MILLRACE_CONTAINS(sql, "`temp` DOUBLE");
        user.whenAsked([](QWidget* dialog) { QMetaObject::invokeMethod(dialog, "accept"); });
        user.find<QPushButton>("saveFlink")->click();
        WAIT_UNTIL(!user.find("flinkDialog"));
        QCOMPARE(folder.read("hot.sql"), sql.toStdString());
    }

    void namesWhatCannotBeExported() {
        User user;
        user.workbench.open(chain({"numbers {}", test::json("odd=anomaly {'value': 'i'}"), "table {}"}));
        MILLRACE_CONTAINS(exported(user), "Stage odd: Anomaly has no equivalent");
        QVERIFY(!user.find("saveFlink")->isEnabled());
    }
};

MILLRACE_TEST(FlinkDialogTest)
#include "flink_dialog_test.moc"
