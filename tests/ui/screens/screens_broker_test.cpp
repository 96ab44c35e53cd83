// Goes through every screen, and audits it. With MILLRACE_SCREENSHOTS=FOLDER it also saves a picture of each.
#include "pipeline/graph/stage_type.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_consumer.h"
#include "tests/support/test.h"
#include "tests/ui/screens/audit.h"
#include "tests/ui/window/user.h"
#include "ui/kafka/clusters/secret_dialog.h"
#include "ui/kafka/writing/message_dialog.h"
#include "ui/kafka/writing/replay_dialog.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/theme/large_type.h"
#include "ui/window/doctor_dialog.h"
#include "ui/window/examples.h"
#include "ui/window/flink_dialog.h"
#include "ui/window/learn_actions.h"
#include "ui/window/workspace.h"

#include <QtWidgets>

using namespace millrace;
using namespace millrace::test;

class ScreensBrokerTest : public QObject {
    Q_OBJECT

    std::optional<User> user_;
    QStringList faults_;

    void look(const QString& name, QWidget* window = nullptr) {
        window = window != nullptr ? window : &user_->window;
        const QString folder = qEnvironmentVariable("MILLRACE_SCREENSHOTS");
        QTest::qWait(folder.isEmpty() ? 30 : 600);
        for (const QString& fault : audit(window))
            if (faults_.filter(fault).isEmpty())
                faults_ << name + ": " + fault;
        if (!folder.isEmpty())
            window->grab().save(QString("%1/%2 %3.png").arg(folder, isLargeType() ? "light" : "dark", name));
    }

    void lookAtEachTab(const QString& name, QTabBar* tabs, QWidget* window = nullptr) {
        QVERIFY2(tabs != nullptr, qPrintable(name));
        for (int tab = tabs->count() - 1; tab >= 0; --tab) {
            tabs->setCurrentIndex(tab);
            look(name + ' ' + tabs->tabText(tab).section(' ', 0, 0), window);
        }
    }

    void lookAtDialog(const QString& name, QDialog* dialog) {
        dialog->show();
        look(name, dialog);
        delete dialog;
    }

    QTabBar* tabsIn(const QString& name) { return user_->find(name)->findChild<QTabBar*>(); }
    Navigator* navigator() { return user_->workbench.navigator(); }

    void run(const std::string& example) {
        user_->workbench.open(loadExample(example));
        user_->workbench.run();
        WAIT_UNTIL(user_->workbench.document()->isCurrent(*user_->workbench.results()) &&
                   user_->workbench.results()->state == RunState::Running &&
                   user_->workbench.results()->messages > 0);
    }

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<bool>("large");
        QTest::newRow("dark") << false;
        QTest::newRow("light and large") << true;
    }

    void init() {
        QFETCH_GLOBAL(const bool, large);
        QSettings().clear();
        Theme::instance().setMode(large ? Theme::Mode::Light : Theme::Mode::Dark);
        user_.emplace(1'000);
        user_->window.resize(1366, 768);
        setLargeType(large);
        faults_.clear();
    }

    void cleanup() {
        user_.reset();
        setLargeType(false);
        for (const QString& fault : faults_)
            qWarning("%s", qPrintable(fault));
        QCOMPARE(faults_.size(), 0);
    }

    void theAuditFindsEachKindOfFault() {
        // With no main window, nothing mends the order of tabs.
        user_.reset();
        QWidget window;
        auto* column = new QVBoxLayout(&window);
        const std::array fields{new QLineEdit, new QLineEdit, new QLineEdit};
        for (QLineEdit* field : fields)
            column->addWidget(field);
        auto* label = new QLabel("A long text");
        label->setFixedWidth(10);
        column->addWidget(label);
        column->addWidget(new QToolButton);
        QWidget::setTabOrder(fields[2], fields[1]);
        window.show();
        const QStringList faults = audit(&window);
        for (const char* kind : {"No name", "No tool tip", "Dead", "Clipped", "Tab goes back"})
            QVERIFY2(!faults.filter(kind).isEmpty(), kind);
    }

    void thePipelineAndItsPanels() {
        look("welcome");
        for (const std::string& example : exampleNames()) {
            run(example);
            look(QString::fromStdString(example));
        }
        run(defaultExample);
        lookAtEachTab("records", tabsIn("records"));
        lookAtEachTab("metrics", tabsIn("metrics"));
        const StageSpec stage = user_->pipeline().stages.at(1);
        Q_EMIT navigator()->showStage(QString::fromStdString(stage.id), {});
        lookAtEachTab("inspector", user_->find<QTabBar>("inspectorTabs"));
        user_->workbench.document()->select({.wires = {{stage.id, 0}}});
        look("wire");
        lookAtDialog("flink", new FlinkDialog(&user_->workbench, &user_->window));
        const auto view = std::ranges::find(user_->pipeline().stages, "histogram", &StageSpec::type)->id;
        Q_EMIT user_->window.workspace()->plots()->picked(
            "A view", {view, "temp > 0", user_->workbench.results()->stages.at(view).coverage});
        look("behind a view");
        Q_EMIT navigator()->compareDevices();
        look("compare");
    }

    void theFormOfEveryStage() {
        for (const StageType& type : stageTypes()) {
            user_->workbench.open({.stages = {{.id = "one", .type = type.name}}});
            Q_EMIT navigator()->showStage(
                "one", type.params.empty() ? "" : QString::fromStdString(type.params[0].name));
            if (auto* more = user_->find<QPushButton>("advanced"))
                more->click();
            look("form " + QString::fromStdString(type.name));
        }
    }

    void aClusterAndItsTopics() {
        MILLRACE_REQUIRE_BROKER();
        const std::string name = createTopic("screens", 2);
        const QString topic = QString::fromStdString(name);
        produceInTurn(name, 2, {"{\"a\":1}", "{\"a\":2}", "{\"a\":\"3\"}", "{\"a\":"});
        user_->choose("clusterChooser", "Connect to brokers");
        WAIT_UNTIL(user_->find("connectDialog") != nullptr);
        lookAtEachTab("cluster", tabsIn("connectDialog"), user_->find("connectDialog"));
        user_->find<QDialog>("connectDialog")->reject();
        user_->connectTo(QString::fromStdString(brokerAddress()));
        WAIT_UNTIL(user_->workbench.link()->cluster() && user_->find("connectDialog") == nullptr);

        Q_EMIT navigator()->openMessage(topic, 0, 1);
        WAIT_UNTIL(user_->find("detailPane") != nullptr);
        lookAtEachTab("message", tabsIn("detailPane"));
        lookAtEachTab("topic", user_->find<QTabBar>("topicTabs"));
        commitFor(name + "-readers", name, {{0, 1}, {1, 0}});
        Q_EMIT navigator()->showGroups(topic + "-readers");
        WAIT_UNTIL(user_->find("groupDetail") != nullptr);
        look("groups");
        Q_EMIT navigator()->findValue("3", topic, noTime);
        look("find");
        lookAtDialog("secret", new SecretDialog(SavedCluster(), SecretRefs{{"sasl.password", SecretRef()}},
                                                QString(), &user_->window));
        lookAtDialog("send", new MessageDialog(&user_->window, user_->workbench.link(), topic, {}));
        lookAtDialog("replay", new ReplayDialog(&user_->window, user_->workbench.link(), topic));
    }

    void learning() {
        user_->window.learn()->startCourse("gpu");
        look("lesson");
        const auto& stages = user_->pipeline().stages;
        Q_EMIT navigator()->showStage(
            QString::fromStdString(std::ranges::find(stages, "kernel", &StageSpec::type)->id), {});
        WAIT_UNTIL(user_->find("kernelWindow") != nullptr);
        WAIT_UNTIL(user_->find("inspect")->isEnabled());
        user_->find<QPushButton>("inspect")->click();
        WAIT_UNTIL(user_->find("inspectionSummary") != nullptr);
        // What it gets beside a lesson on such a screen. The offscreen platform's own is smaller.
        user_->find("kernelWindow")->resize(956, 716);
        look("kernel", user_->find("kernelWindow"));
        user_->find("kernelWindow")->close();
        user_->window.learn()->startCourse("streaming");
        look("lab");
        lookAtDialog("doctor", new DoctorDialog(&user_->window));
    }
};

MILLRACE_TEST(ScreensBrokerTest)
#include "screens_broker_test.moc"
