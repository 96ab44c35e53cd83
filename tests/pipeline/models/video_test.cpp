// Frames through the engine: the demo detector against the drawn truth, the views, and skipping.
#include "kernels/cpu/cpu_device.h"
#include "pipeline/engine/confusion.h"
#include "pipeline/engine/graph.h"
#include "pipeline/images/picture.h"
#include "pipeline/playground/generator.h"
#include "pipeline/playground/playground.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/support/views.h"

#include <QRectF>
#include <QRegularExpression>
#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

Pipeline chainOf(std::vector<std::string> stages) {
    std::ranges::transform(stages, stages.begin(), test::json);
    return chain(stages);
}

std::string greyJpeg(int32_t width, uint8_t level) {
    return encodeJpeg(std::vector<uint8_t>(size_t{3} * width * 8, level).data(), width, 8, 100);
}

template <class Data>
const Data& viewOf(const Snapshot& snapshot, const std::string& id) {
    return std::get<Data>(snapshot.stages.at(id).view->content);
}

/// From the comment that the camera puts into each frame.
QList<std::pair<QString, QRectF>> trueBoxes(const std::string& jpeg) {
    QList<std::pair<QString, QRectF>> boxes;
    static const QRegularExpression line(R"((car|truck|bus) (\S+) (\S+) (\S+) (\S+)\n)");
    for (const QRegularExpressionMatch& box : line.globalMatch(QString::fromLatin1(jpeg.data(), 2'000))) {
        const auto number = [&](int group) { return box.captured(group).toDouble(); };
        boxes.append({box.captured(1), QRectF(QPointF(number(2), number(3)), QPointF(number(4), number(5)))});
    }
    return boxes;
}

double overlap(const QRectF& a, const QRectF& b) {
    const auto area = [](const QRectF& box) { return box.width() * box.height(); };
    return area(a & b) / (area(a) + area(b) - area(a & b));
}

} // namespace

class VideoTest : public QObject {
    Q_OBJECT

    Folder road_;
    std::vector<std::string> frames_;

    std::shared_ptr<const Snapshot> detect(const std::vector<std::string>& below) const {
        std::vector<std::string> stages{
            "file {'path': '.'}", "image", "prepare {'width': 256, 'height': 144}",
            "onnx {'model': 'demo:traffic'}", "detect {'iou': 0.2, 'suppress': 'any class'}"};
        stages.insert(stages.end(), below.begin(), below.end());
        Engine engine({.device = "cpu"});
        return runToEnd(engine, chainOf(stages), road_.path());
    }

private Q_SLOTS:
    void initTestCase() {
        using namespace playground;
        const auto camera = std::ranges::find(generatorTypes(), "camera", &GeneratorType::topic)->create(1);
        for (int64_t frame = 0; frame < 500; ++frame)
            if (const std::string_view jpeg = camera->next(frame * 100'000).value; frame % 5 == 0)
                road_.write(fmt::format("frame{}.jpg", frame), frames_.emplace_back(jpeg));
    }

    void theDemoDetectorFindsTheVehicles() {
        const auto snapshot =
            detect({"table {'rows': 5000, 'columns': ['_offset', 'label', 'x1', 'y1', 'x2', 'y2']}"});
        const HostTable& rows = viewOf<TableData>(*snapshot, "table").rows;
        const QRectF picture(0, 0, 512, 288);
        int whole = 0;
        int found = 0;
        int right = 0;
        for (const std::string& jpeg : frames_)
            whole += static_cast<int>(std::ranges::count_if(
                trueBoxes(jpeg), [&](const auto& truth) { return picture.contains(truth.second); }));
        for (int32_t row = 0; row < rows.rows; ++row) {
            const auto real = [&](int column) { return rows.columns[column].real(row); };
            for (const auto& [label, truth] : trueBoxes(frames_.at(rows.columns[0].integer(row) - 1)))
                if (label.toStdString() == rows.columns[1].text(row) &&
                    overlap(truth & picture, QRectF(QPointF(real(2), real(3)), QPointF(real(4), real(5)))) >
                        0.5) {
                    ++right;
                    found += picture.contains(truth) ? 1 : 0;
                }
        }
        qInfo() << "found" << found << "of" << whole << "; right" << right << "of" << rows.rows;
        QVERIFY(whole > 500 && found >= 0.97 * whole && right >= 0.95 * rows.rows);
    }

    void theViewShowsTheLatestFrameWithTheBoxesThatPass() {
        const auto snapshot = detect({"cars=filter {'where': 'class = 1'}", "some=image_view",
                                      "no=filter<detect {'where': 'false'}", "none=image_view"});
        const EncodedPicture last(frames_.back());
        std::string pixels(last.pixelBytes(), '\0');
        last.decodeInto(pixels.data());
        const FramesData::Frame& some = viewOf<FramesData>(*snapshot, "some").frames.at(0);
        const FramesData::Frame& none = viewOf<FramesData>(*snapshot, "none").frames.at(0);
        QVERIFY(some.pixels == pixels && none.pixels == pixels && none.boxes.empty() && !some.boxes.empty());
        for (const FramesData::Box& box : some.boxes) {
            QCOMPARE(box.label, "car");
            QVERIFY(std::ranges::any_of(trueBoxes(frames_.back()), [&](const auto& truth) {
                return truth.second.contains((box.left + box.right) / 2, (box.top + box.bottom) / 2);
            }));
        }
    }

    void eachKeyHasItsPictureAndEachChannelItsMap() {
        const Folder folder;
        for (const int number : {1, 2, 10})
            folder.write(fmt::format("{}.JPG", number), greyJpeg(8 * number, 10 * number));
        folder.write("notes.txt", "");
        Engine engine({.device = "cpu"});
        const auto snapshot = runToEnd(
            engine,
            chainOf({"file {'path': '.'}", "raw=image_view {'by': ['_offset % 2'], 'caption': '_offset'}",
                     "image<file", "prepare {'width': 4, 'height': 3, 'channels': 'grey', 'scale': 1}",
                     "convolve", "feature_maps"}),
            folder.path());
        MILLRACE_CONTAINS(snapshot->notices.at(0).c_str(), "1 entry is left out");
        const auto& frames = viewOf<FramesData>(*snapshot, "raw").frames;
        QCOMPARE(frames.size(), 2);
        QCOMPARE(fmt::format("{} {} {} {}", frames[0].width, frames[0].caption, frames[1].width,
                             frames[1].caption),
                 "16 2 80 3");
        // A flat grey of 100 has edges only where the zeros of the padding begin.
        const auto& maps = viewOf<MapsData>(*snapshot, "feature_maps");
        QCOMPARE(maps.maps.at(0).name + " " + maps.maps.at(1).name, "across down");
        QCOMPARE(maps.maps[0].values,
                 (std::vector<float>{300, 0, 0, -300, 400, 0, 0, -400, 300, 0, 0, -300}));
    }

    void anEditOfPicturesReplaysOnlyAsMuchAsItNeeds() {
        Engine engine({.device = "cpu", .batchRows = 1});
        const auto stages = [](const std::string& where, const std::string& filter) {
            return chainOf({"file {'path': '.'}", "filter {'where': '" + where + "'}", "image",
                            "prepare {'width': 6}", "convolve {'filters': ['" + filter + "']}",
                            "feature_maps"});
        };
        runToEnd(engine, stages("true", "sobel"), road_.path());
        for (const auto& [where, rows] : {std::pair("_offset > 0", 4), {"_offset < 50", 49}}) {
            Engine fresh({.device = "cpu"});
            const auto edited = applyEdit(engine, stages(where, "blur"), road_.path());
            QCOMPARE(viewText(*edited, "feature_maps"),
                     viewText(*runToEnd(fresh, stages(where, "blur"), road_.path()), "feature_maps"));
            QCOMPARE(edited->stages.at("convolve").rowsIn, rows);
            QCOMPARE(edited->stages.at("feature_maps").coverage.messages, 100);
        }
    }

    void largeTensorsGoOnInParts() {
        const Folder folder;
        for (int number = 0; number < 12; ++number)
            folder.write(fmt::format("{}.jpg", number), greyJpeg(8, 0));
        Engine engine({.device = "cpu"});
        const auto snapshot = runToEnd(engine,
                                       chainOf({"file {'path': '.'}", "image", "prepare {'width': 1024}",
                                                "table {'columns': ['_offset']}"}),
                                       folder.path());
        QCOMPARE(QString::fromStdString(viewText(*snapshot, "table")).simplified(),
                 "1 2 3 4 5 6 7 8 9 10 11 12");
        QCOMPARE(snapshot->stages.at("prepare").rowsIn, 12);
    }

    void skippingKeepsTheNewestOfEachPartition() {
        for (const std::string behind : {"lag", "skip"}) {
            Graph graph(makeCpuDevice(), {});
            graph.load(
                chainOf({"kafka {'topic': 't'}", "image {'behind': '" + behind + "'}",
                         "table {'columns': ['_offset']}"}),
                {{"kafka", std::make_shared<Schema>(Schema{{{"value", Type::Bytes}}, MessageFormat::Text})}});
            int64_t offset = 0;
            for (const bool overtaken : {true, false}) {
                HostTable rows{
                    3, {{"value", Type::Bytes}, {"_partition", Type::Int64}, {"_offset", Type::Int64}}};
                for (const int partition : {0, 1, 0}) {
                    rows.columns[0].appendText(greyJpeg(8, 0));
                    rows.columns[1].appendInteger(partition);
                    rows.columns[2].appendInteger(offset++);
                }
                graph.feed("kafka",
                           {.rows = graph.device().upload(rows), .refresh = true, .overtaken = overtaken});
            }
            Snapshot snapshot;
            for (const PlannedStage& stage : graph.plan().stages)
                snapshot.stages[stage.spec.id] = graph.status(stage);
            QCOMPARE(viewText(snapshot, "table"), behind == "lag" ? "0\n1\n2\n3\n4\n5\n" : "4\n5\n");
            QCOMPARE(snapshot.stages["image"].skippedRows, behind == "lag" ? 0 : 4);
        }
    }

    /// The camera starts with 150 frames waiting.
    void aLiveRunCountsWhatItSkipsAndAReplaySkipsTheSame() {
        const Playground playground({.rate = 1});
        Engine engine(
            {.device = "cpu",
             .connect = [&](const std::string&, const std::string&) { return playground.connection(); },
             .batchRows = 1});
        std::vector<std::string> stages{"kafka {'topic': 'camera'}", "image {'behind': 'skip'}",
                                        "prepare {'width': 2048}",
                                        "seen=table<image {'columns': ['_offset']}"};
        engine.setPipeline(chainOf(stages), {});
        engine.start();
        await(engine, [](const Snapshot& now) { return now.messages >= 150; });
        engine.stop();
        const auto first = await(engine, [](const Snapshot& now) { return now.state == RunState::Idle; });
        const StageStatus& image = first->stages.at("image");
        QVERIFY(image.skippedRows > 0 && image.rowsOut > 0);
        QCOMPARE(image.skippedRows + image.rowsOut, first->messages);
        stages.emplace_back("again=table<image {'columns': ['_offset']}");
        QCOMPARE(viewText(*applyEdit(engine, chainOf(stages), {}), "again"), viewText(*first, "seen"));
    }

    void theEvaluationCountsAtEveryThreshold() {
        const Folder folder;
        folder.write("in.csv",
                     "score,y\n0.29,1\n0.2899,1\n0.9,1\n1,1\n0,0\n0.29,0\n0.95,0\n,1\n0.5,\n0.5,2\n1.5,1\n");
        for (const std::string& device : availableDevices()) {
            Engine engine({.device = device});
            const auto snapshot = runToEnd(
                engine, chainOf({"file {'path': 'in.csv'}", "evaluation {'label': 'y', 'threshold': 0.29}"}),
                folder.path());
            const auto& data = viewOf<EvaluationData>(*snapshot, "evaluation");
            const Confusion at(data, data.threshold);
            QCOMPARE(fmt::format("{} {} {} {}", at.found, at.missed, at.falseAlarms, at.cleared), "3 1 2 1");
            QCOMPARE(at.precision(), 3.0 / 5);
            QCOMPARE(at.recall(), 3.0 / 4);
            QCOMPARE(Confusion(data, 1'000).found, 1);
            // Of the twelve pairs of a yes and a no, seven are in order and one is a tie.
            QCOMPARE(areaUnderRoc(data), 7.5 / 12);
            QCOMPARE(snapshot->stages.at("evaluation").note, "1 not within 0 to 1");
        }
    }
};

MILLRACE_TEST(VideoTest)
#include "video_test.moc"
