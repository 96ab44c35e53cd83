// Edits a live pipeline at random in the real window, and fails unless memory stays flat.
// Usage: soak [MINUTES [SEED]]. It prints a line a minute.
#include "pipeline/graph/stage_type.h"
#include "pipeline/stopping/stragglers.h"
#include "ui/window/examples.h"
#include "ui/window/main_window.h"
#include "ui/window/unsaved_work.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <fstream>
#include <random>

#include <unistd.h>

using namespace millrace;

namespace {

constexpr double messagesPerSecond = 20'000;
constexpr size_t historyBytes = 50'000'000;
constexpr int millisBetweenEdits = 400;
/// The last quarter's median may exceed the second's by this much. The first is for filling up.
constexpr double allowedMegabytes = 15;

double residentMegabytes() {
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return static_cast<double>(pages * sysconf(_SC_PAGESIZE)) / 1e6;
}

double medianOfQuarter(const std::vector<double>& samples, size_t quarter) {
    const auto part = std::span(samples).subspan(samples.size() / 4 * quarter, samples.size() / 4);
    std::vector sorted(part.begin(), part.end());
    std::ranges::sort(sorted);
    return sorted.at(sorted.size() / 2);
}

class Editor {
public:
    Editor(Workbench& workbench, unsigned seed)
        : workbench_(workbench), document_(*workbench.document()), random_(seed) {}

    void edit() {
        switch (below(12)) {
        case 0:
        case 1: set("running", "where", fmt::format("vibration > {}", below(40) / 100.0)); break;
        case 2:
            set("running", "where", pick({"temp >", "tmep > 1", "status <> 'ok'", "sensor like 's-01%'"}));
            break;
        case 3: set("by_site", "size", pick({"250ms", "1s", "5s"})); break;
        case 4: set("tally", "by", TextList{pick({"site", "sensor as site", "status as site"})}); break;
        case 5: replaceAdded(); break;
        case 6: document_.toggleBypass({"running"}); break;
        case 7: document_.select({.stages = {anyStage()}}); break;
        case 8: document_.select({.wires = {{anyStage(), 0}}}); break;
        case 9: document_.move({{anyStage(), {1.0 * below(900), 1.0 * below(500)}}}); break;
        case 10: document_.undoStack()->undo(); break;
        default: lookBack(); break;
        }
        document_.endStep();
    }

private:
    int below(int64_t bound) { return static_cast<int>(random_() % bound); }
    std::string pick(const TextList& choices) { return choices[below(std::ssize(choices))]; }
    std::string anyStage() {
        return document_.pipeline().stages[below(std::ssize(document_.pipeline().stages))].id;
    }
    void set(const std::string& id, const std::string& param, Param value) {
        document_.setParam(id, param, std::move(value));
    }

    /// A stage with its own example's settings, in the place of those that were added before.
    void replaceAdded() {
        Selection added;
        for (const StageSpec& stage : document_.pipeline().stages)
            if (stage.id.starts_with("added"))
                added.stages.insert(stage.id);
        document_.remove(added);
        const std::string type =
            pick({"table", "scatter", "heat_map", "number", "bar", "top", "dedupe", "sample", "compute"});
        document_.addStage({"added", type, {"running"}, findStageType(type)->example});
    }

    void lookBack() {
        const Snapshot& now = *workbench_.snapshot();
        if (now.state != RunState::Paused && below(4) == 0)
            workbench_.rewindTo(now.historyStart + below(now.historyMessages + 1));
        else
            workbench_.setPaused(false);
    }

    Workbench& workbench_;
    Document& document_;
    std::mt19937 random_;
};

int measure(int argc, char** argv) {
    const double minutes = argc > 1 ? std::strtod(argv[1], nullptr) : 30;
    const auto seed = static_cast<unsigned>(argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1);
    if (minutes < 1) {
        fmt::print(stderr, "Usage: soak [MINUTES [SEED]], with at least one minute\n");
        return 2;
    }
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.path().toUtf8());
    qputenv("XDG_DATA_HOME", home.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QApplication application(argc, argv);
    Workbench workbench({"cpu", messagesPerSecond});
    MainWindow window(&workbench, roomyWindow);
    window.show();
    const UnsavedWork unsaved(&workbench, &window);
    workbench.setHistoryLimit(historyBytes);
    workbench.open(loadExample("sensors"));
    workbench.run();

    Editor editor(workbench, seed);
    std::vector<double> samples;
    int64_t messagesBefore = 0;
    QElapsedTimer clock;
    clock.start();
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &timer, [&, minute = 0]() mutable {
        editor.edit();
        samples.push_back(residentMegabytes());
        const Snapshot& now = *workbench.snapshot();
        if (now.state == RunState::Failed || static_cast<double>(clock.elapsed()) > minutes * 60'000)
            QApplication::exit(now.state == RunState::Failed ? 1 : 0);
        if (std::exchange(minute, clock.elapsed() / 60'000) == minute)
            return;
        fmt::print("minute {}: {} edits, {} messages, {} expired, {:.0f} MB\n", minute, samples.size(),
                   now.messages, now.missed, samples.back());
        std::fflush(stdout);
        if (std::exchange(messagesBefore, now.messages) >= now.messages)
            QApplication::exit(1);
    });
    timer.start(millisBetweenEdits);
    if (QApplication::exec() != 0) {
        fmt::print(stderr, "The run failed or stood still. {}\n", workbench.snapshot()->failure);
        return 1;
    }
    const double growth = medianOfQuarter(samples, 3) - medianOfQuarter(samples, 1);
    fmt::print("Median MB by quarter: {:.0f}, {:.0f}, {:.0f}, {:.0f}. Memory is {}.\n",
               medianOfQuarter(samples, 0), medianOfQuarter(samples, 1), medianOfQuarter(samples, 2),
               medianOfQuarter(samples, 3), growth <= allowedMegabytes ? "flat" : "growing");
    return growth <= allowedMegabytes ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return leaveStragglers(measure(argc, argv), std::chrono::seconds(1));
}
