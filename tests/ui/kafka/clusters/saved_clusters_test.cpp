#include "pipeline/playground/playground.h"
#include "tests/support/kafka_dead_port.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/test.h"
#include "tests/ui/kafka/clusters/cluster_user.h"
#include "ui/kafka/clusters/cluster_colors.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QTemporaryDir>

#include <future>

using namespace millrace;
using namespace millrace::test;

class SavedClustersTest : public QObject {
    Q_OBJECT

    const Playground cluster{{.rate = 0}};
    const std::string brokers = cluster.connection().brokers;
    const SavedCluster prod{.connection = {.brokers = brokers, .name = "prod", .readOnly = true},
                            .color = "red"};
    const SavedCluster dev{.connection = {.brokers = brokers, .name = "dev"}};
    const SavedCluster asking{.connection = {.brokers = brokers, .name = "asking"},
                              .secrets = {{"sasl.password", {}}}};

private Q_SLOTS:
    void init() { saveClusters({prod, dev, asking}); }

    void theToolbarTakesTheClustersColour() {
        ClusterUser user;
        const auto band = [&] {
            const QImage bar = user.find("runBar")->grab().toImage();
            return bar.pixelColor(bar.width() / 2, bar.height() - 2);
        };
        user.choose("clusterChooser", "prod");
        WAIT_UNTIL(user.topic("sensors").isValid());
        QCOMPARE(band(), clusterColor("red"));
        user.choose("clusterChooser", "Playground");
        QVERIFY(band() != clusterColor("red"));
    }

    void onlyWhatIsUnlockedIsWritable() {
        ClusterUser user;
        QVERIFY(!user.resolve().readOnly && user.find("clusterLock") == nullptr);
        QVERIFY(user.resolve("prod").readOnly && !user.resolve("dev").readOnly &&
                user.resolve("", brokers).readOnly);

        user.choose("clusterChooser", "prod");
        const Connect earlier = user.workbench.link()->connector();
        user.whenAsked([](QWidget* question) { QTest::keyClick(question, Qt::Key_Return); });
        user.click("clusterLock");
        QVERIFY(!user.workbench.link()->isWritable());
        user.whenAsked(
            [](QWidget* question) { question->findChild<QAbstractButton*>("unlockButton")->click(); });
        user.click("clusterLock");
        QVERIFY(user.workbench.link()->isWritable() && !earlier({}, {}).readOnly);
        QVERIFY(user.resolve("", brokers).readOnly && savedClusters().at(0).connection.readOnly);

        user.choose("clusterChooser", "dev");
        QVERIFY(user.workbench.link()->isWritable() && earlier({}, {}).readOnly);
        user.click("clusterLock");
        QVERIFY(user.resolve().readOnly);
        user.connectTo(QString::fromStdString(brokers));
        QVERIFY(!user.workbench.link()->isWritable() && user.resolve().readOnly);
    }

    void theWindowFollowsAnEditOfItsCluster() {
        const DeadPort port;
        ClusterUser user;
        user.choose("clusterChooser", "prod");
        WAIT_UNTIL(user.topic("sensors").isValid());
        user.openEditor("prod");
        user.enter("clusterName", "moved");
        user.enter("brokerList", QString::fromStdString(port.address()));
        user.closeWith("saveClusters");
        QCOMPARE(user.find<QComboBox>("clusterChooser")->currentText(), "moved");
        WAIT_UNTIL(user.topicState().contains(QString::fromStdString(port.address())));

        user.openEditor("moved");
        user.click("deleteCluster");
        user.closeWith("saveClusters");
        MILLRACE_CONTAINS(user.topicState(), "no cluster named moved");
    }

    void theWindowFollowsAClusterThatIsDeletedAndMadeAgain() {
        const DeadPort port;
        const QString elsewhere = QString::fromStdString(port.address());
        ClusterUser user;
        user.choose("clusterChooser", "prod");
        WAIT_UNTIL(user.topic("sensors").isValid());
        user.openEditor("prod");
        user.click("deleteCluster");
        user.click("addCluster");
        user.enter("brokerList", elsewhere);
        user.enter("clusterName", "prod");
        user.closeWith("saveClusters");
        WAIT_UNTIL(user.topicState().contains(elsewhere));
    }

    void thePadlockHoldsThroughAnEdit() {
        ClusterUser user;
        user.choose("clusterChooser", "dev");
        user.click("clusterLock");
        user.openEditor("dev");
        user.enter("clusterName", "renamed");
        user.closeWith("saveClusters");
        QVERIFY(!user.workbench.link()->isWritable() && user.resolve().readOnly);
    }

    void brokersChangedElsewhereAreNotWrittenTo() {
        const DeadPort port;
        ClusterUser user;
        user.choose("clusterChooser", "dev");
        WAIT_UNTIL(user.topic("sensors").isValid());
        saveClusters({{.connection = {.brokers = port.address(), .name = "dev"}}});
        MILLRACE_CONTAINS(failureOf([&] { user.resolve(); }), "changed outside this window");
    }

    void choosingAnotherClusterStopsARunThatWrites() {
        ClusterUser user;
        user.workbench.open(
            {.stages = {{.id = "in", .type = "kafka", .params = {{"topic", std::string("sensors")}}},
                        {.id = "out",
                         .type = "write_topic",
                         .inputs = {"in"},
                         .params = {{"topic", std::string("copy")}}}}});
        user.click("runButton");
        WAIT_UNTIL(user.workbench.snapshot()->state == RunState::Running &&
                   user.workbench.snapshot()->stages.at("out").note.ends_with("confirmed"));
        user.choose("clusterChooser", "dev");
        WAIT_UNTIL(user.workbench.snapshot()->state == RunState::Idle);
    }

    void openingAFileAsksNothingAndRunningAsksOnce() {
        const QTemporaryDir folder;
        const StageSpec source{
            .id = "in",
            .type = "kafka",
            .params = {{"topic", std::string("sensors")}, {"cluster", std::string("asking")}}};
        ClusterUser user;
        user.workbench.open({.stages = {source}});
        QCOMPARE(user.find<QComboBox>("clusterChooser")->currentText(), "asking");
        WAIT_UNTIL(user.workbench.snapshot()->stages.contains("in"));
        QVERIFY(!QTest::qWaitFor([&] { return user.find("secretDialog") != nullptr; }, 500));
        QCOMPARE(user.topicState(), "Not connected.");

        user.click("runButton");
        user.waitToBeAsked();
        user.press(Qt::Key_Escape);
        WAIT_UNTIL(user.failure().contains("No password was given") &&
                   user.topicState().contains("No password"));
        QVERIFY(user.find("secretDialog") == nullptr);

        user.click("runButton");
        user.waitToBeAsked();
        user.type("hunter2\n");
        WAIT_UNTIL(user.status().startsWith("Running") && user.topic("sensors").isValid());
        QVERIFY((user.resolve().settings == NamedValues{{"sasl.password", "hunter2"}}));
        user.workbench.save(folder.filePath("job.json"));
        QCOMPARE(loadPipeline(folder.filePath("job.json").toStdString()).stages.at(0).text("cluster"),
                 "asking");
        QVERIFY(!everythingIn(folder.path()).contains("hunter2"));
    }

    void quittingFreesAThreadThatWaitsForAPassword() {
        std::future<Connection> waiting;
        {
            ClusterUser user;
            waiting = std::async(std::launch::async, user.workbench.link()->connector(), "asking", "");
            user.waitToBeAsked();
        }
        QVERIFY(waiting.wait_for(std::chrono::milliseconds(patience)) == std::future_status::ready);
        MILLRACE_CONTAINS(failureOf([&] { waiting.get(); }), "No password");
    }
};

MILLRACE_TEST(SavedClustersTest)
#include "saved_clusters_test.moc"
