// How long Stop and Quit take in the real window, and Ctrl+C in `millrace run`, in the states that make them
// hard. Each is staged by a process of its own, so that quitting is timed until that has gone. Prints a
// Markdown table, and on standard error what the user is told.
// Usage: stopping_bench [WORD], for only the states that have that word.
#include "pipeline/playground/mock_cluster.h"
#include "pipeline/stopping/stragglers.h"
#include "tests/support/background_program.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_dead_port.h"
#include "tests/support/messages.h"
#include "ui/kafka/background.h"
#include "ui/window/examples.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <fmt/ranges.h>
#include <librdkafka/rdkafka_mock.h>

#include <sys/stat.h>

using namespace millrace;

namespace {

/// What a state is staged with. It outlives the window.
struct Stage {
    test::Folder folder;
    playground::MockCluster cluster{1};
    test::DeadPort silent{test::DeadPort::StaysSilent};
    std::string device;
    Workbench* workbench = nullptr; ///< Null for `millrace run`.
    std::optional<test::BackgroundProgram> program;

    void run(std::vector<std::string> stages) {
        for (std::string& stage : stages)
            stage = test::json(stage);
        const QString file = folder.write("job.json", toJson(test::chain(stages)));
        if (workbench == nullptr) {
            program.emplace(QStringList{"run", file, "--device", device.c_str()});
            return;
        }
        workbench->open(test::chain(stages), file);
        workbench->run();
    }
    void runExample(const std::string& name) const {
        workbench->open(loadExample(name));
        workbench->run();
    }
    void delayAnswers(int millis) const { rd_kafka_mock_broker_set_rtt(cluster.get(), 1, millis); }
    void freezeSoon() const {
        QTest::qWait(1'000);
        delayAnswers(600'000);
    }
    void awaitFile(const std::string& name, uintmax_t bytes) const {
        const auto isThere = [&] {
            std::error_code missing;
            return std::filesystem::file_size(folder.path() / name, missing) >= bytes && !missing;
        };
        if (!QTest::qWaitFor(isThere, 300'000))
            throw std::runtime_error(name + " never came.");
    }
    void saveClusters() const {
        qputenv("XDG_CONFIG_HOME", folder.path().c_str());
        qputenv("XDG_DATA_HOME", folder.path().c_str());
        qputenv("CLIENT_SECRET", "secret");
        std::filesystem::create_directory(folder.path() / "millrace");
        folder.write("millrace/clusters.json",
                     test::json(fmt::format(
                         "{{'millrace_clusters': 1, 'clusters': [{{'name': 'saved', 'read_only': false, "
                         "'brokers': '{0}', 'registry': {{'url': 'http://{1}'}}}}, {{'name': 'oauth', "
                         "'brokers': '{0}', 'settings': {{'security.protocol': 'sasl_plaintext', "
                         "'sasl.mechanism': 'OAUTHBEARER', 'sasl.oauthbearer.client.id': 'app', "
                         "'sasl.oauthbearer.token.endpoint.url': 'http://{1}'}}, "
                         "'secrets': {{'sasl.oauthbearer.client.secret': '${{CLIENT_SECRET}}'}}}}]}}",
                         cluster.connection().brokers, silent.address())));
    }
};

struct State {
    std::string name;
    std::function<void(Stage&)> enter;
    int millisToSettle = 2'500;
    WorkbenchOptions options{"cpu", 0};
    bool needsWindow = false;
};

const std::string counting = "numbers {'count': 1000000000}";
const std::string saved = "{'topic': 't', 'cluster': 'saved'}";
constexpr uintmax_t largeFile = 2'000'000'000;

/// Numbers that do not compress, and a column that appears after that many rows.
std::vector<std::string> growing(const std::string& path, int64_t rows) {
    std::vector<std::string> columns;
    for (int index = 1; index <= 30; ++index)
        columns.push_back(fmt::format("'i / {0}.7 as c{0}'", index));
    return {
        counting,
        fmt::format(
            R"(extract {{'preset': 'logfmt', 'from': 'case when i < {} then \u0027a=1\u0027 else \u0027b=1\u0027 end'}})",
            rows),
        fmt::format("compute {{'select': [{}]}}", fmt::join(columns, ", ")),
        "write_file {'path': '" + path + "'}"};
}

std::vector<std::string> totals(const std::string& key) {
    return {counting, "group {'by': ['" + key + " as k'], 'max_state': 100000000}",
            "write_file {'path': 'a.jsonl'}"};
}

std::vector<State> networkStates() {
    return {
        {"A host does not answer",
         [](Stage& at) {
             at.run({"kafka {'topic': 't', 'brokers': '" + at.silent.address() + "'}", "table {}"});
         }},
        {"A name lookup hangs",
         [](Stage& at) { at.run({"kafka {'topic': 't', 'brokers': 'hangs.invalid:9092'}", "table {}"}); }},
        {"The token server does not answer",
         [](Stage& at) { at.run({"kafka {'topic': 't', 'cluster': 'oauth'}", "table {}"}); }},
        {"Each answer of the broker takes 2.5 s",
         [](Stage& at) {
             at.delayAnswers(2'500);
             at.run({"kafka " + saved, "table {}"});
         },
         6'500},
        {"The broker has frozen in mid-read",
         [](Stage& at) {
             at.run({"kafka " + saved, "table {}"});
             at.freezeSoon();
         }},
        {"The registry does not answer",
         [](Stage& at) {
             test::produce(at.cluster.connection(), "t", {{std::string("\0\0\0\0\1\2", 6)}});
             at.run({"kafka " + saved, "table {}"});
         }},
        {"The sink's broker has frozen",
         [](Stage& at) {
             at.run({counting, "write_topic " + saved});
             at.freezeSoon();
         }},
    };
}

std::vector<State> fileStates() {
    return {
        {"Nothing reads the sink's pipe",
         [](Stage& at) {
             mkfifo((at.folder.path() / "pipe").c_str(), 0600);
             at.run({counting, "write_file {'path': 'pipe'}"});
         }},
        {"Writing Parquet, 2 GB so far",
         [](Stage& at) {
             at.run(growing("a.parquet", 200'000));
             at.awaitFile("a.parquet", largeFile);
         },
         0},
        {"Rewriting 2 GB of Parquet for a new column",
         [](Stage& at) {
             at.run(growing("a.parquet", 7'500'000));
             at.awaitFile("a.part2.parquet", 0);
         }},
        {"Rewriting 2 GB of CSV for a new column",
         [](Stage& at) {
             at.run(growing("a.csv", 3'700'000));
             at.awaitFile("a.part2.csv", 0);
         },
         100},
    };
}

std::vector<State> busyStates() {
    return {
        {"Totals of a million keys", [](Stage& at) { at.run(totals("i % 1000000")); }},
        {"Totals of twenty million keys", [](Stage& at) { at.run(totals("i % 20000000")); }, 8'000},
        {"Totals of half a million keys on the simulator",
         [](Stage& at) { at.run(totals("cast(i % 500000 as varchar)")); },
         15'000,
         {"sim", 0}},
        {"An edit is replaying history",
         [](Stage& at) {
             at.run({counting, "filter {'where': 'i > 0'}", "histogram {'value': 'i'}"});
             QTest::qWait(2'000);
             at.workbench->document()->setParam("filter", "where",
                                                "strftime(to_timestamp(i), '%A %B') like '%y%'");
         },
         2'500,
         {"cpu", 0},
         true},
        {"Six views at 200,000 messages a second",
         [](Stage& at) { at.runExample("dashboard"); },
         2'500,
         {"cpu", 200'000},
         true},
        {"Detecting in video", [](Stage& at) { at.runExample("traffic"); }, 2'500, {"cpu", 1'000}, true},
        {"The simulator is flooded",
         [](Stage& at) { at.runExample("dashboard"); },
         2'500,
         {"sim", 200'000},
         true},
    };
}

std::vector<State> states() {
    std::vector<State> all;
    for (const auto& some : {networkStates(), fileStates(), busyStates()})
        all.insert(all.end(), some.begin(), some.end());
    return all;
}

/// The clock is the same in every process.
void printTime() {
    fmt::print("{}\n", steadyMicros());
    std::fflush(stdout);
}

void endRun(const State& state, Stage& stage) {
    state.enter(stage);
    QTest::qWait(state.millisToSettle);
    if (!stage.program || stage.program->id() == 0)
        throw std::runtime_error("The run has ended. " +
                                 (stage.program ? stage.program->said().toStdString() : ""));
    printTime();
    const int status = stage.program->interrupt();
    printTime();
    fmt::print(stderr, "exit {}: {}", status, stage.program->said().toStdString());
}

void endWindow(const State& state, Stage& stage, bool quits) {
    {
        Workbench workbench(state.options);
        MainWindow window(&workbench, roomyWindow);
        window.show();
        stage.workbench = &workbench;
        state.enter(stage);
        QTest::qWait(state.millisToSettle);
        if (!isLive(workbench.snapshot()->state))
            throw std::runtime_error("The run has ended. " + workbench.snapshot()->failure);
        printTime();
        if (!quits) {
            workbench.stop();
            while (isLive(workbench.snapshot()->state))
                QTest::qWait(5);
            printTime();
            fmt::print(stderr, "{}\n", workbench.snapshot()->failure);
        }
    }
    // As the program does before it exits.
    awaitBackground(Deadline::usual - Deadline::toLeaveStages);
}

/// Prints when the stop began, and when it ended unless that is the end of the process. It leaves its files
/// for the parent to remove, since that is no part of quitting.
[[noreturn]] void stageAndEnd(const State& state, const std::string& way) {
    Stage stage;
    stage.device = state.options.device;
    stage.cluster.createTopic("t", 1);
    stage.saveClusters();
    if (way == "run")
        endRun(state, stage);
    else
        endWindow(state, stage, way == "quit");
    std::_Exit(leaveStragglers(0, std::chrono::milliseconds(20)));
}

std::string secondsOf(const State& state, const QString& way) {
    if (way == "run" && state.needsWindow)
        return {};
    const test::Folder folder;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("TMPDIR", folder.path().c_str());
    environment.insert("LD_PRELOAD", QCoreApplication::applicationDirPath() + "/" HANGING_LOOKUP);
    QProcess child;
    child.setProcessEnvironment(environment);
    child.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    child.start(QCoreApplication::applicationFilePath(), {state.name.c_str(), way});
    child.waitForFinished(-1);
    const int64_t gone = steadyMicros();
    if (child.exitStatus() != QProcess::NormalExit || child.exitCode() != 0)
        throw std::runtime_error(state.name + ": that could not be staged.");
    const QByteArrayList times = child.readAllStandardOutput().trimmed().split('\n');
    const int64_t end = times.size() > 1 ? times[1].toLongLong() : gone;
    return fmt::format("{:.1f}", static_cast<double>(end - times[0].toLongLong()) / 1e6);
}

} // namespace

int main(int argc, char** argv) try {
    const std::string word = argc > 1 ? argv[1] : "";
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QApplication application(argc, argv);
    for (const State& state : states())
        if (argc > 2 && state.name == word)
            stageAndEnd(state, argv[2]);
    fmt::print("| State | Stop, s | Quit, s | Ctrl+C, s |\n|---|--:|--:|--:|\n");
    for (const State& state : states())
        if (state.name.find(word) != std::string::npos) {
            fmt::print("| {} | {} | {} | {} |\n", state.name, secondsOf(state, "stop"),
                       secondsOf(state, "quit"), secondsOf(state, "run"));
            std::fflush(stdout);
        }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
