// The real window, for tools/bench/. Each form prints its figures on one line.
//   window_bench read PIPELINE          the seconds from Run until its end is painted
//   window_bench latency BROKERS TOPIC  milliseconds from producing a message to painting it: median and p99
//   window_bench idle BROKERS TOPIC     the per cent of a core that watching a silent topic takes
#include "pipeline/engine/engine.h"
#include "pipeline/kafka/producer.h"
#include "pipeline/stopping/stragglers.h"
#include "ui/theme/theme.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <ctime>
#include <thread>

using namespace millrace;
using namespace std::chrono_literals;

namespace {

constexpr int64_t perSecond = 100'000;
constexpr int64_t warmUpMessages = 2 * perSecond;
constexpr int64_t liveMessages = warmUpMessages + 10 * perSecond;
constexpr int partitions = 6;

void await(const Workbench& workbench, const std::function<bool()>& reached) {
    const QDeadlineTimer deadline(10min);
    while (!reached()) {
        if (workbench.results()->state == RunState::Failed || deadline.hasExpired())
            qFatal("The run did not get there. %s", workbench.results()->failure.c_str());
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

void pause(std::chrono::milliseconds span) {
    QEventLoop loop;
    QTimer::singleShot(span, &loop, &QEventLoop::quit);
    loop.exec();
}

/// A line of each partition's sequence numbers, so that a picture tells which messages it shows.
void watch(Workbench& workbench, const std::string& brokers, const std::string& topic, const char* from) {
    Pipeline pipeline;
    pipeline.stages = {
        {"in", "kafka", {}, {{"topic", topic}, {"brokers", brokers}, {"from", from}}},
        {"sound", "filter", {"in"}, {{"where", "temp > 0"}}},
        {"plot", "time_series", {"sound"}, {{"value", "seq"}, {"by", "_partition"}, {"time", "ts"}}}};
    workbench.open(std::move(pipeline));
    workbench.run();
    await(workbench, [&] { return workbench.results()->state == RunState::Running; });
}

void produce(Producer& producer, std::vector<int64_t>& sentAt) {
    const int64_t began = steadyMicros();
    for (int64_t seq = 0; seq < liveMessages; ++seq) {
        while (seq * 1'000'000 / perSecond > steadyMicros() - began)
            std::this_thread::sleep_for(1ms);
        const std::string message =
            fmt::format(R"({{"ts":{},"sensor":"s-{:07}","temp":{}.25,"site":"plant-1","vibration":0.125,)"
                        R"("status":"ok","seq":{},"fw":"2.4.1"}})",
                        1'767'225'600'000 + seq * 1'000 / perSecond, seq % 1'000, 50 + seq % 40, seq);
        sentAt[seq] = steadyMicros();
        producer.send({.value = message, .partition = static_cast<int32_t>(seq % partitions)});
    }
    producer.flush();
}

/// Notes when each message is first on the screen.
class PaintWatch : public QObject {
public:
    PaintWatch(Workbench& workbench, QWidget* tile) : tile_(tile) {
        connect(&workbench, &Workbench::curvesChanged, this, [this](const Snapshot& given) { take(given); });
        connect(&workbench, &Workbench::resultsChanged, this, [&] { take(*workbench.results()); });
        qApp->installEventFilter(this);
    }

    std::vector<int64_t> paintedAt = std::vector<int64_t>(liveMessages);
    int64_t painted = 0;

private:
    void take(const Snapshot& snapshot) { view_ = snapshot.stages.at("plot").view; }

    bool eventFilter(QObject* object, QEvent* event) override {
        // The queued call comes once the frame has been painted and sent to the display.
        if (event->type() == QEvent::Paint && object->inherits("QCustomPlot") &&
            tile_->isAncestorOf(static_cast<QWidget*>(object)) && view_)
            QMetaObject::invokeMethod(this, [this, view = view_] { note(*view); }, Qt::QueuedConnection);
        return false;
    }

    void note(const ViewData& view) {
        const int64_t now = steadyMicros();
        for (const auto& line : std::get<TimeSeriesData>(view.content).lines)
            for (auto seq = static_cast<int64_t>(line.values.back()); seq >= 0 && paintedAt[seq] == 0;
                 seq -= partitions, ++painted)
                paintedAt[seq] = now;
    }

    QWidget* tile_;
    std::shared_ptr<const ViewData> view_;
};

void timeLatency(Workbench& workbench, MainWindow& window, const std::string& brokers,
                 const std::string& topic) {
    Producer producer({brokers}, topic, {.createPartitions = partitions});
    watch(workbench, brokers, topic, "end");
    PaintWatch paints(workbench, window.findChild<QWidget*>("view:plot"));
    std::vector<int64_t> micros(liveMessages);
    std::jthread sender([&] { produce(producer, micros); });
    await(workbench, [&] { return paints.painted == liveMessages; });
    sender.join();
    for (int64_t seq = 0; seq < liveMessages; ++seq)
        micros[seq] = paints.paintedAt[seq] - micros[seq];
    micros.erase(micros.begin(), micros.begin() + warmUpMessages);
    std::ranges::sort(micros);
    fmt::print("{} {}\n", micros[micros.size() / 2] / 1e3, micros[micros.size() * 99 / 100] / 1e3);
}

void timeIdling(Workbench& workbench, const std::string& brokers, const std::string& topic) {
    constexpr auto span = 10s;
    watch(workbench, brokers, topic, "-1000");
    pause(8s);
    const std::clock_t began = std::clock();
    pause(span);
    fmt::print("{}\n", 100.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC / span.count());
}

void timeReading(Workbench& workbench, MainWindow& window, const char* path) {
    workbench.open(loadPipeline(path), path);
    pause(500ms);
    const int64_t began = steadyMicros();
    workbench.run();
    await(workbench, [&] { return workbench.results()->state == RunState::Finished; });
    window.repaint();
    fmt::print("{}\n", static_cast<double>(steadyMicros() - began) / 1e6);
}

int measure(int argc, char** argv) {
    const std::string form = argc > 1 ? argv[1] : "";
    if (argc != (form == "read" ? 3 : 4))
        return 2;
    const QTemporaryDir folder;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
    const QApplication application(argc, argv);
    Theme::instance().setMode(Theme::Mode::Dark);
    Workbench workbench({.device = "cpu"});
    MainWindow window(&workbench, QSize(1600, 960));
    window.show();
    if (form == "read")
        timeReading(workbench, window, argv[2]);
    else if (form == "latency")
        timeLatency(workbench, window, argv[2], argv[3]);
    else
        timeIdling(workbench, argv[2], argv[3]);
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return leaveStragglers(measure(argc, argv), std::chrono::seconds(1));
}
