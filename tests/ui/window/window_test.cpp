#include "pipeline/playground/playground.h"
#include "tests/support/test.h"
#include "tests/ui/plots/plotted.h"
#include "tests/ui/window/user.h"
#include "ui/panels/placeholder.h"
#include "ui/theme/theme.h"
#include "ui/window/examples.h"
#include "ui/window/file_actions.h"
#include "ui/window/workspace.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

using namespace millrace;
using namespace millrace::test;

namespace {

/// A port on loopback where no broker answers.
class SilentPort {
public:
    SilentPort() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0)
            qFatal("There is no free port");
        brokers = QString("127.0.0.1:%1").arg(ntohs(address.sin_port));
    }
    ~SilentPort() { close(socket_); }

    /// Until this, it refuses connections.
    void listen() const { ::listen(socket_, 8); }
    bool wasCalled() const {
        pollfd waiting{.fd = socket_, .events = POLLIN};
        return poll(&waiting, 1, 0) > 0;
    }

    QString brokers;

private:
    int socket_;
};

void write(const QString& path, const QString& text) {
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(text.toUtf8()) < 0)
        qFatal("Cannot write %s", qPrintable(path));
}

void answer(User& user, QMessageBox::StandardButton button) {
    user.whenAsked([&user, button](QWidget* dialog) {
        const QWidget* chosen = qobject_cast<QMessageBox*>(dialog)->button(button);
        user.click(chosen, chosen->rect().center());
    });
}

void typePath(User& user, const QString& path) {
    user.whenAsked([&user, path](QWidget* dialog) {
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(path);
        user.press(Qt::Key_Return);
    });
}

qsizetype pointsDrawn(const User& user) {
    return plottedLines(user.find("view:means")).value("plant-1").size();
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { QSettings().clear(); }

    void runsPausesAndStops() {
        User user(2'000);
        QVERIFY(!user.find("runButton")->isEnabled());
        user.click("example:sensors");
        WAIT_UNTIL(pointsDrawn(user) > 1 && user.topic("sensors").isValid());
        QVERIFY(user.status().startsWith("Running"));
        QVERIFY(user.find<QTableView>("messageTable")->model()->rowCount() > 0);

        user.click("runButton");
        WAIT_UNTIL(user.status().startsWith("Paused"));
        // A gap is a NaN, which would not equal itself.
        const auto lines = [&] {
            auto all = plottedLines(user.find("view:means"));
            for (Points& line : all)
                for (QPointF& point : line)
                    point.setY(std::isnan(point.y()) ? -1 : point.y());
            return all;
        };
        const auto frozen = lines();
        const int64_t read = user.workbench.snapshot()->messages;
        WAIT_UNTIL(user.workbench.snapshot()->messages > read + 3'000);
        QCOMPARE(lines(), frozen);

        user.press(Qt::Key_R, Qt::ControlModifier);
        WAIT_UNTIL(lines() != frozen);
        user.click("stopButton");
        WAIT_UNTIL(user.status().startsWith("Stopped"));
        QVERIFY(pointsDrawn(user) > 1);

        user.press(Qt::Key_N, Qt::ControlModifier);
        WAIT_UNTIL(user.status() == "Ready" && user.find("view:means") == nullptr);
    }

    void curvesMoveBetweenFiguresAndNeverBack() {
        User user(2'000);
        const QObject listening;
        int64_t shown = 0;
        int ahead = 0;
        bool wentBack = false;
        const auto note = [&](const Snapshot& snapshot) {
            wentBack = std::exchange(shown, snapshot.shownPlace) > snapshot.shownPlace || wentBack;
        };
        connect(&user.workbench, &Workbench::resultsChanged, &listening,
                [&] { note(*user.workbench.results()); });
        connect(&user.workbench, &Workbench::curvesChanged, &listening, [&](const Snapshot& snapshot) {
            note(snapshot);
            ahead += snapshot.shownPlace > user.workbench.results()->shownPlace ? 1 : 0;
        });
        user.click("example:sensors");
        WAIT_UNTIL(ahead >= 5 && pointsDrawn(user) > 1);
        QVERIFY(!wentBack);
    }

    void everyExampleFillsItsViews() {
        QVERIFY(exampleNames().size() >= 2);
        User user(2'000);
        for (const std::string& name : exampleNames()) {
            user.window.files()->runExample(name);
            WAIT_UNTIL(user.workbench.document()->isCurrent(*user.workbench.snapshot()));
            const auto tiles = user.window.findChildren<QWidget*>(QRegularExpression("^view:"));
            QVERIFY(!tiles.isEmpty());
            for (const QWidget* tile : tiles)
                WAIT_UNTIL(tile->findChild<Placeholder*>()->explanation().isEmpty());
            for (const auto& [id, status] : user.workbench.snapshot()->stages)
                for (const Diagnostic& diagnostic : status.diagnostics)
                    QVERIFY2(diagnostic.severity != Diagnostic::Severity::Error, diagnostic.message.c_str());
        }
    }

    void openingAFileNeitherConnectsNorWrites() {
        const QTemporaryDir folder;
        const SilentPort port;
        port.listen();
        write(folder.filePath("job.json"), QString(R"({"millrace": 1, "stages": [
            {"id": "in", "type": "kafka", "params": {"topic": "t", "brokers": "%1"}},
            {"id": "out", "type": "write_file", "inputs": ["in"], "params": {"path": "out.jsonl"}}]})")
                                               .arg(port.brokers));
        User user(2'000);
        user.window.files()->runExample("sensors");
        WAIT_UNTIL(user.status().startsWith("Running"));
        typePath(user, folder.filePath("job.json"));
        user.press(Qt::Key_O, Qt::ControlModifier);
        WAIT_UNTIL(user.workbench.snapshot()->stages.contains("out") && user.status() == "Ready");
        QCOMPARE(user.find<QComboBox>("clusterChooser")->currentText(), port.brokers);
        QCOMPARE(user.find<Placeholder>("topicState")->explanation(), "Not connected.");
        QVERIFY(!QTest::qWaitFor([&] { return port.wasCalled(); }, 500));
        QVERIFY(!QFile::exists(folder.filePath("out.jsonl")) && !user.window.isWindowModified());

        user.click("runButton");
        WAIT_UNTIL(port.wasCalled());
    }

    void savesTheClusterAndAsksBeforeDiscarding() {
        const QTemporaryDir folder;
        const Playground cluster({.rate = 100});
        const QString brokers = QString::fromStdString(cluster.connection().brokers);
        User user;
        user.connectTo(brokers);
        WAIT_UNTIL(user.topic("sensors").isValid());
        user.press(Qt::Key_T, Qt::ControlModifier);
        user.type("SENS");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        QCOMPARE(user.pipeline().stages.at(0).text("topic"), "sensors");
        const std::string id = user.pipeline().stages[0].id;
        // A source that the user adds is sampled, so that its fields are known before a run.
        WAIT_UNTIL(
            user.workbench.snapshot()->stages.contains(id) &&
            std::ranges::count(user.workbench.snapshot()->stages.at(id).outputColumns, "temp", &Field::name));

        answer(user, QMessageBox::Cancel);
        QVERIFY(!user.window.close());
        typePath(user, folder.filePath("job"));
        user.press(Qt::Key_S, Qt::ControlModifier);
        const QString path = folder.filePath("job.json");
        QCOMPARE(loadPipeline(path.toStdString()).stages.at(0).text("brokers"), brokers.toStdString());
        QVERIFY(user.window.windowTitle().startsWith("job.json") && !user.window.isWindowModified());

        user.choose("clusterChooser", "Playground");
        answer(user, QMessageBox::Save);
        user.press(Qt::Key_N, Qt::ControlModifier);
        QVERIFY(user.pipeline().stages.empty());
        QCOMPARE(loadPipeline(path.toStdString()).stages.at(0).text("cluster"), "playground");

        User later;
        QVERIFY(later.find<QComboBox>("clusterChooser")->findText(brokers) > 0);
        later.press(Qt::Key_F, Qt::AltModifier);
        later.type("r\n");
        QCOMPARE(later.workbench.document()->path(), path);
    }

    void failuresAreShownWithoutADialog() {
        const QTemporaryDir folder;
        User user;
        user.workbench.document()->addStage(fileStage(folder.filePath("absent.jsonl")));
        user.press(Qt::Key_K, Qt::ControlModifier);
        user.type("table\n");
        user.click("runButton");
        WAIT_UNTIL(user.failure().contains("absent.jsonl"));
        user.click("dismissFailure");
        QCOMPARE(user.failure(), "");
        user.click("runButton");
        WAIT_UNTIL(user.failure().contains("absent.jsonl"));

        write(folder.filePath("broken.json"), "{\"millrace\": 1, ");
        answer(user, QMessageBox::Discard);
        QVERIFY(!user.window.files()->open(folder.filePath("broken.json")));
        QVERIFY(user.failure().contains("broken.json"));
        QCOMPARE(user.pipeline().stages.size(), 2);
    }

    void saysWhyAConnectionFailed() {
        const SilentPort port;
        User user;
        user.connectTo("no such:thing");
        QVERIFY(user.find<QLabel>("brokerProblem")->text().contains("such:thing"));
        user.press(Qt::Key_A, Qt::ControlModifier);
        user.type(port.brokers + '\n');
        WAIT_UNTIL(
            user.find<Placeholder>("topicState")->explanation().contains("refused", Qt::CaseInsensitive));
        user.choose("clusterChooser", "Playground");
        WAIT_UNTIL(user.topic("sensors").isValid());
        QCOMPARE(user.find<QComboBox>("clusterChooser")->findText(port.brokers), -1);
        user.choose("rateChooser", "100 /s");
        QCOMPARE(user.workbench.link()->playgroundRate(), 100);
    }

    void choosesTheTheme() {
        User user;
        for (const bool dark : {false, true}) {
            user.press(Qt::Key_V, Qt::AltModifier);
            user.type(dark ? "hd" : "hl");
            QCOMPARE(Theme::colors().dark, dark);
        }
    }

    void fitsASmallScreenAndComesBackAsItWasLeft() {
        Workbench workbench({"cpu", 0});
        QList<int> sizes;
        {
            MainWindow window(&workbench);
            window.show();
            workbench.open(loadExample("sensors"));
            QVERIFY(window.minimumSizeHint().width() <= 1024 && window.minimumSizeHint().height() <= 640);
            window.workspace()->setSizes({170, window.width() - 170});
            sizes = window.workspace()->sizes();
            QVERIFY(window.close());
        }
        MainWindow window(&workbench);
        window.show();
        QCOMPARE(window.workspace()->sizes().first(), sizes.first());
    }
};

MILLRACE_TEST(WindowTest)
#include "window_test.moc"
