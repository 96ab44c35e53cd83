// What the window shows of faults, and what it keeps through a crash.
#include "pipeline/playground/mock_cluster.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/kafka/background.h"
#include "ui/panels/labels.h"
#include "ui/window/file_actions.h"
#include "ui/window/last_words.h"
#include "ui/window/status_line.h"
#include "ui/window/unsaved_work.h"

#include <QAbstractButton>
#include <QDir>
#include <QMessageBox>
#include <QProcess>
#include <librdkafka/rdkafka_mock.h>

#include <csignal>

#include <sys/resource.h>
#include <sys/stat.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr auto editedFile = "MILLRACE_TEST_EDITED_FILE";

QStringList drafts() {
    return QDir(UnsavedWork::folder()).entryList({"*.json"});
}

Pipeline counting(const std::string& path) {
    return chain(
        {test::json("numbers {'count': 5000000}"), test::json("out=write_file {'path': '" + path + "'}")});
}

void answer(User& user, const QString& text) {
    WAIT_UNTIL(user.find<QMessageBox>("unsavedWork"));
    for (QAbstractButton* button : user.find<QMessageBox>("unsavedWork")->buttons())
        if (button->text().remove('&') == text)
            button->click();
}

} // namespace

class FaultsWindowTest : public QObject {
    Q_OBJECT

    Folder folder_;

    /// Has another process edit the file, and kills that.
    static void crashWhileEditing(const QString& path) {
        QProcess editor;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(editedFile, path + '\n' + qEnvironmentVariable("XDG_DATA_HOME"));
        editor.setProcessEnvironment(environment);
        editor.start(QCoreApplication::applicationFilePath(), {"faults_window_test", "editsUntilKilled"});
        WAIT_UNTIL(drafts().size() == 1);
        {
            // A window that is still open keeps its own.
            User other;
            UnsavedWork unsaved(&other.workbench, &other.window);
            unsaved.offerLeftDrafts([] { return true; });
            QVERIFY(!QTest::qWaitFor([&] { return other.find("unsavedWork") != nullptr; }, 500));
        }
        editor.kill();
        editor.waitForFinished();
    }

private Q_SLOTS:
    /// Without the variable, it goes on to save.
    void editsUntilKilled() {
        const QStringList given = qEnvironmentVariable(editedFile).split('\n', Qt::SkipEmptyParts);
        if (!given.empty())
            qputenv("XDG_DATA_HOME", given[1].toUtf8());
        User user;
        const UnsavedWork unsaved(&user.workbench, &user.window);
        QVERIFY(user.window.files()->open(given.value(0, folder_.write("own.json", toJson(counting("a"))))));
        user.workbench.document()->setParam("numbers", "count", "77");
        WAIT_UNTIL(drafts().size() == 1);
        if (!given.empty())
            QTest::qWait(patience);
        QVERIFY(user.window.files()->save());
        WAIT_UNTIL(drafts().empty());
    }

    void unsavedWorkIsOfferedBackAfterAKill() {
        const QString path = folder_.write("job.json", toJson(counting("a")));
        crashWhileEditing(path);
        for (const QString choice : {"Not now", "Restore"}) {
            User user;
            const auto unsaved = std::make_unique<UnsavedWork>(&user.workbench, &user.window);
            unsaved->offerLeftDrafts([] { return true; });
            answer(user, choice);
            QCOMPARE(user.window.isWindowModified(), choice == "Restore");
            if (choice != "Restore")
                continue;
            QCOMPARE(user.workbench.document()->path(), path);
            QCOMPARE(loadPipeline(path.toStdString()).find("numbers")->text("count"), "5000000");
            QVERIFY(user.window.files()->save());
            QCOMPARE(loadPipeline(path.toStdString()).find("numbers")->text("count"), "77");
            QVERIFY(loadPipeline(path.toStdString()).extras.empty());
        }
        QCOMPARE(drafts(), QStringList());

        crashWhileEditing(folder_.write("other.json", toJson(counting("a"))));
        User user;
        UnsavedWork unsaved(&user.workbench, &user.window);
        unsaved.offerLeftDrafts([] { return true; });
        answer(user, "Discard");
        WAIT_UNTIL(drafts().empty());
        QVERIFY(user.pipeline().stages.empty());
    }

    void aSaveThatFailsHalfWayLeavesTheOldFile() {
        const std::string before = toJson(counting("a"));
        User user;
        QVERIFY(user.window.files()->open(folder_.write("kept.json", before)));
        user.workbench.document()->setNote("out", std::string(100'000, 'x'));
        rlimit limit{};
        getrlimit(RLIMIT_FSIZE, &limit);
        const rlimit small{50'000, limit.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        const bool saved = user.window.files()->save();
        setrlimit(RLIMIT_FSIZE, &limit);
        QVERIFY(!saved && user.window.isWindowModified());
        MILLRACE_CONTAINS(user.failure(), "kept.json. File too large.");
        QCOMPARE(folder_.read("kept.json"), before);
        QCOMPARE(QDir(folder_.path().c_str()).entryList({"kept*"}), QStringList{"kept.json"});
    }

    void aBadFileIsExplainedAndALoopOpensToBeMended() {
        User user;
        const std::string whole = toJson(counting("a"));
        QVERIFY(!user.window.files()->open(folder_.write("cut.json", whole.substr(0, whole.size() / 2))));
        MILLRACE_CONTAINS(user.failure(), "cut.json. It is not valid JSON");
        QVERIFY(!user.window.files()->open(
            folder_.write("new.json", test::json("{'millrace': 2, 'stages': []}"))));
        MILLRACE_CONTAINS(user.failure(),
                          "format version 2, and this Millrace reads version 1. Open it with a newer");
        Pipeline huge;
        while (huge.stages.size() <= 1'000)
            huge.stages.push_back({std::to_string(huge.stages.size()), "filter"});
        QVERIFY(!user.window.files()->open(folder_.write("huge.json", toJson(huge))));
        MILLRACE_CONTAINS(user.failure(), "1001 stages, and the limit is 1000");

        const Pipeline loop =
            chain({test::json("a=filter<b {'where': 'true'}"), test::json("b=filter<a {'where': 'true'}")});
        QVERIFY(user.window.files()->open(folder_.write("loop.json", toJson(loop))));
        user.click("runButton");
        WAIT_UNTIL(user.failure().contains("loop"));
    }

    void aStalledSinkShowsUntilItIsStopped() {
        QCOMPARE(mkfifo((folder_.path() / "pipe").c_str(), 0600), 0);
        User user;
        QVERIFY(user.window.files()->open(folder_.write("stalled.json", toJson(counting("pipe")))));
        user.click("runButton");
        WAIT_UNTIL(user.find<ElidedLabel>("statusNotice")
                       ->text()
                       .contains("Stage out: Nothing has opened the pipe"));
        QVERIFY(user.status().startsWith("Running"));
        // It is there with no notice too, as after the notice's time is up.
        Snapshot later = *user.workbench.snapshot();
        later.notices.clear();
        later.deviceReason.clear();
        StatusLine line;
        line.showSnapshot(later);
        MILLRACE_CONTAINS(line.findChild<ElidedLabel*>("statusNotice")->text(),
                          "Nothing has opened the pipe");
        user.click("stopButton");
        WAIT_UNTIL(user.failure().startsWith("Stopped while waiting."));
    }

    void rowsLostAsARunMakesWayAreToldOf() {
        QCOMPARE(mkfifo((folder_.path() / "unread").c_str(), 0600), 0);
        const QString path = folder_.write("unread.json", toJson(counting("unread")));
        const auto stall = [&](User& user) {
            QVERIFY(user.window.files()->open(path));
            user.click("runButton");
            WAIT_UNTIL(isLive(user.workbench.snapshot()->state) && user.workbench.snapshot()->messages > 0);
        };
        for (const bool stopsFirst : {false, true}) {
            User user;
            stall(user);
            if (stopsFirst)
                user.workbench.stop();
            user.workbench.open({});
            WAIT_UNTIL(
                user.failure().startsWith("The run before this did not end cleanly. Stopped while waiting."));
        }
        awaitBackground(std::chrono::minutes(1));
        QCOMPARE(takeLastWords(), "");
        {
            User user;
            stall(user);
        }
        awaitBackground(std::chrono::minutes(1));
        MILLRACE_CONTAINS(takeLastWords(), "its run did not end cleanly. Stopped while waiting.");
        QCOMPARE(takeLastWords(), "");
    }

    void aLostBrokerShowsOnItsSourceUntilItIsBack() {
        playground::MockCluster cluster(1);
        cluster.createTopic("t", 2);
        produce(cluster.connection(), "t", {{"{\"n\":1}"}});
        User user;
        user.workbench.open(
            chain({test::json("kafka {'topic': 't', 'brokers': '" + cluster.connection().brokers + "'}"),
                   "table {}"}));
        user.click("runButton");
        WAIT_UNTIL(user.workbench.snapshot()->messages == 1);
        const auto warnings = [&] { return user.workbench.snapshot()->stages.at("kafka").diagnostics; };
        rd_kafka_mock_broker_set_down(cluster.get(), 1);
        WAIT_UNTIL(!warnings().empty() && user.find<ElidedLabel>("statusNotice")->text().contains("offline"));
        rd_kafka_mock_broker_set_up(cluster.get(), 1);
        produce(cluster.connection(), "t", {{"{\"n\":2}"}});
        WAIT_UNTIL(warnings().empty() && user.workbench.snapshot()->messages == 2);
    }
};

MILLRACE_TEST(FaultsWindowTest)
#include "faults_window_test.moc"
