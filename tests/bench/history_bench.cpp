// How long the window takes from a changed threshold to the redrawn views, beside reading the file again.
#include "pipeline/stopping/stragglers.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <fstream>
#include <random>

using namespace millrace;

namespace {

constexpr int messages = 2'000'000;
constexpr int edits = 21;

void writeMessages(const QString& path) {
    std::ofstream file(path.toStdString());
    std::mt19937 random(1);
    std::normal_distribution<double> temp(70, 5);
    std::uniform_real_distribution<double> vibration(0, 1);
    for (int64_t i = 0; i < messages; ++i)
        file << fmt::format(
            R"({{"ts":{},"sensor":"s-{:04}","site":"plant-{}","temp":{:.1f},"vibration":{:.2f},)"
            R"("status":"ok"}})"
            "\n",
            1'800'000'000'000 + i / 20, random() % 1'000, random() % 4, temp(random), vibration(random));
}

Pipeline job(const QString& path) {
    Pipeline pipeline;
    pipeline.stages = {{"in", "file", {}, {{"path", path.toStdString()}}},
                       {"filter", "filter", {"in"}, {{"where", "vibration > 0.2"}}},
                       {"window",
                        "window",
                        {"filter"},
                        {{"time", "ts"},
                         {"size", "1s"},
                         {"by", TextList{"site"}},
                         {"select", TextList{"avg(temp) as mean"}}}},
                       {"means", "time_series", {"window"}, {{"value", "mean"}, {"by", "site"}}},
                       {"spread", "histogram", {"filter"}, {{"value", "temp"}}}};
    return pipeline;
}

/// Milliseconds from `request` until the window has painted other views.
double timeToRedraw(Workbench& workbench, MainWindow& window, const std::function<void()>& request) {
    const auto view = [&] {
        const auto stage = workbench.results()->stages.find("means");
        return stage == workbench.results()->stages.end() ? nullptr : stage->second.view;
    };
    const auto before = view();
    QElapsedTimer timer;
    timer.start();
    request();
    while (!view() || view() == before || workbench.results()->state != RunState::Finished) {
        if (workbench.results()->state == RunState::Failed)
            qFatal("%s", workbench.results()->failure.c_str());
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    window.findChild<QWidget*>("plotArea")->repaint();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

int measure(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QTemporaryDir folder;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
    const QApplication application(argc, argv);
    writeMessages(folder.filePath("in.jsonl"));
    Workbench workbench({.device = argc > 1 ? argv[1] : "cpu"});
    MainWindow window(&workbench, QSize(1600, 960));
    window.show();
    workbench.open(job(folder.filePath("in.jsonl")));

    const double reading = timeToRedraw(workbench, window, [&] { workbench.run(); });
    std::vector<double> times(edits);
    for (int i = 0; i < edits; ++i)
        times[i] = timeToRedraw(workbench, window, [&] {
            workbench.document()->setParam("filter", "where", fmt::format("vibration > 0.{}", 10 + i));
        });
    std::ranges::sort(times);
    const Snapshot& end = *workbench.results();
    fmt::print("{}: {} messages in history, {} MB, and {} MB of columns\n", end.device.name,
               end.historyMessages, end.historyBytes / 1'000'000, end.columnBytes / 1'000'000);
    fmt::print("reading the file:     {:.0f} ms\n", reading);
    fmt::print("a changed threshold:  {:.0f} ms median, {:.0f} ms worst of {}; {:.1f} times as fast\n",
               times[edits / 2], times.back(), edits, reading / times[edits / 2]);
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return leaveStragglers(measure(argc, argv), std::chrono::seconds(1));
}
