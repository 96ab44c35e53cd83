// How long Stop and Quit take in the real window, in the states that make them hard. Prints a Markdown table.
// Usage: stopping_bench [WORD], for only the states that have that word.
#include "pipeline/playground/mock_cluster.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_dead_port.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "ui/window/examples.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QThreadPool>
#include <fmt/format.h>
#include <librdkafka/rdkafka_mock.h>

#include <sys/stat.h>

using namespace millrace;

namespace {

/// What a state is staged with. It outlives the window.
struct Stage {
    test::Folder folder;
    playground::MockCluster cluster{1};
    test::DeadPort silent{test::DeadPort::StaysSilent};
    Workbench* workbench = nullptr;

    void run(std::vector<std::string> stages) const {
        for (std::string& stage : stages)
            stage = test::json(stage);
        workbench->open(test::chain(stages), (folder.path() / "job.json").c_str());
        workbench->run();
    }
    std::string onCluster() const {
        return "{'topic': 't', 'brokers': '" + cluster.connection().brokers + "'}";
    }
    void freezeSoon() const {
        QTest::qWait(1'000);
        rd_kafka_mock_broker_set_rtt(cluster.get(), 1, 600'000);
    }
};

struct State {
    std::string name;
    std::function<void(Stage&)> enter;
    WorkbenchOptions options{"cpu", 0};
};

const std::string counting = "numbers {'count': 1000000000}";

void runExample(const Stage& stage, const std::string& name) {
    stage.workbench->open(loadExample(name));
    stage.workbench->run();
}

std::vector<State> states() {
    return {
        {"Connecting to a host that does not answer",
         [](Stage& at) {
             at.run({"kafka {'topic': 't', 'brokers': '" + at.silent.address() + "'}", "table {}"});
         }},
        {"The broker has frozen in mid-read",
         [](Stage& at) {
             at.run({"kafka " + at.onCluster(), "table {}"});
             at.freezeSoon();
         }},
        {"The registry does not answer",
         [](Stage& at) {
             test::produce(at.cluster.connection(), "t", {{std::string("\0\0\0\0\1\2", 6)}});
             at.run({"kafka {'topic': 't', 'cluster': 'saved'}", "table {}"});
         }},
        {"The sink's broker has frozen",
         [](Stage& at) {
             at.run({counting, "write_topic {'topic': 't', 'cluster': 'saved'}"});
             at.freezeSoon();
         }},
        {"Nothing reads the sink's pipe",
         [](Stage& at) {
             mkfifo((at.folder.path() / "pipe").c_str(), 0600);
             at.run({counting, "write_file {'path': 'pipe'}"});
         }},
        {"Writing Parquet at full speed",
         [](Stage& at) { at.run({counting, "write_file {'path': 'a.parquet'}"}); }},
        {"Totals of a million keys",
         [](Stage& at) {
             at.run({counting, "group {'by': ['i % 1000000 as k']}", "write_file {'path': 'a.jsonl'}"});
         }},
        {"An edit is replaying history",
         [](Stage& at) {
             at.run({counting, "filter {'where': 'i > 0'}", "histogram {'value': 'i'}"});
             QTest::qWait(2'000);
             at.workbench->document()->setParam("filter", "where",
                                                "strftime(to_timestamp(i), '%A %B') like '%y%'");
         }},
        {"Six views at 200,000 messages a second",
         [](Stage& at) { runExample(at, "dashboard"); },
         {"cpu", 200'000}},
        {"Detecting in video", [](Stage& at) { runExample(at, "traffic"); }, {"cpu", 1'000}},
        {"The simulator is flooded", [](Stage& at) { runExample(at, "dashboard"); }, {"sim", 200'000}},
    };
}

double secondsOf(const State& state, bool quits) {
    Stage stage;
    stage.cluster.createTopic("t", 1);
    qputenv("XDG_CONFIG_HOME", stage.folder.path().c_str());
    std::filesystem::create_directory(stage.folder.path() / "millrace");
    stage.folder.write("millrace/clusters.json",
                       test::json(fmt::format(
                           "{{'millrace_clusters': 1, 'clusters': [{{'name': 'saved', 'read_only': false, "
                           "'brokers': '{}', 'registry': {{'url': 'http://{}'}}}}]}}",
                           stage.cluster.connection().brokers, stage.silent.address())));
    auto workbench = std::make_unique<Workbench>(state.options);
    auto window = std::make_unique<MainWindow>(workbench.get(), roomyWindow);
    window->show();
    stage.workbench = workbench.get();
    state.enter(stage);
    QTest::qWait(2'500);
    if (!isLive(workbench->snapshot()->state))
        throw std::runtime_error(state.name + ": the run has ended. " + workbench->snapshot()->failure);

    QElapsedTimer clock;
    clock.start();
    if (!quits)
        workbench->stop();
    while (!quits && isLive(workbench->snapshot()->state))
        QTest::qWait(5);
    const qint64 stopped = clock.elapsed();
    window.reset();
    workbench.reset();
    // As the application does before it exits.
    for (QThreadPool* pool : QCoreApplication::instance()->findChildren<QThreadPool*>())
        pool->waitForDone();
    return static_cast<double>(quits ? clock.elapsed() : stopped) / 1e3;
}

} // namespace

int main(int argc, char** argv) try {
    const std::string word = argc > 1 ? argv[1] : "";
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QApplication application(argc, argv);
    fmt::print("| State | Stop, s | Quit, s |\n|---|--:|--:|\n");
    for (const State& state : states())
        if (state.name.find(word) != std::string::npos) {
            fmt::print("| {} | {:.1f} | {:.1f} |\n", state.name, secondsOf(state, false),
                       secondsOf(state, true));
            std::fflush(stdout);
        }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
