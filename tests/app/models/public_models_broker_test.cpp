// Public models on public images and payments, sent through Kafka. The expected results are those of the
// data's README, and of public_answers.py.
#include "tests/support/kafka_broker.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/shared_data.h"
#include "tests/support/test.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

#include <cmath>

using namespace millrace;
using namespace millrace::test;

namespace {

struct PublicModel {
    const char* file;
    const char* prepare;
    const char* outputs;
};

constexpr PublicModel mnist{"mnist/mnist.onnx", "'width': 28, 'channels': 'grey'", "'Plus214_Output_0'"};
constexpr PublicModel squeezeNet{"squeezenet/SqueezeNet_fp16.onnx", "'channels': 'bgr', 'scale': 1",
                                 "'softmaxout_1'"};
constexpr PublicModel ultraFace{"ultraface/version-RFB-320.onnx",
                                "'width': 320, 'height': 240, 'scale': 1, 'mean': 127, 'std': 128",
                                "'scores', 'boxes'"};
constexpr PublicModel fastestDet{"fastestdet/FastestDet.onnx", "'width': 352, 'channels': 'bgr'", "'758'"};

std::string modelPath(const std::string& name) {
    return sharedData("models/" + QString::fromStdString(name)).toStdString();
}

std::vector<std::string> stagesOf(const PublicModel& model, const std::string& last,
                                  const std::string& keep) {
    return {"image", fmt::format("prepare {{'resize': 'smooth', {}}}", model.prepare),
            fmt::format("onnx {{'model': '{}'}}", modelPath(model.file)), last,
            fmt::format("compute {{'keep': [{}]}}", keep)};
}

QList<double> answer(const QStringList& arguments) {
    QList<double> numbers;
    for (const QString& word :
         QString::fromStdString(runPython("tests/app/models/public_answers.py", arguments)).split(' '))
        numbers << word.toDouble();
    return numbers;
}

} // namespace

class PublicModelsBrokerTest : public QObject {
    Q_OBJECT

    Folder folder_;
    std::map<QString, std::string> topics_;

    QString output() const { return (folder_.path() / "out.jsonl").c_str(); }

    QList<QJsonObject> run(const QString& data, std::vector<std::string> stages,
                           const std::string& device = "cpu") {
        std::string& topic = topics_[data];
        if (topic.empty()) {
            topic = createTopic("models", data.endsWith(".gz") ? 1 : 3);
            runMillrace({"produce", topic.c_str(), sharedData(data), "-b", brokerAddress().c_str()});
        }
        stages.insert(stages.begin(), fmt::format("kafka {{'topic': '{}', 'until': 'end'}}", topic));
        stages.emplace_back("write_file {'path': 'out.jsonl'}");
        std::ranges::transform(stages, stages.begin(), test::json);
        const ProgramResult result = runMillrace({"run", folder_.write("p.json", toJson(chain(stages))), "-b",
                                                  brokerAddress().c_str(), "--device", device.c_str()});
        if (result.exitCode != 0)
            throw std::runtime_error(result.err.toStdString());
        QList<QJsonObject> rows;
        for (const QByteArray& line :
             QByteArray::fromStdString(folder_.read("out.jsonl")).trimmed().split('\n'))
            rows << QJsonDocument::fromJson(line).object();
        return rows;
    }

    /// The first row of each message, by its offset.
    QMap<int, QJsonObject> best(const QString& data, const PublicModel& model, const std::string& last,
                                const std::string& device, const std::string& more = "") {
        QMap<int, QJsonObject> first;
        for (const QJsonObject& row :
             run(data, stagesOf(model, last, "'_offset', 'label', 'class', 'score'" + more), device))
            if (!first.contains(row["_offset"].toInt()))
                first[row["_offset"].toInt()] = row;
        return first;
    }

    static std::string objects() {
        return fmt::format("detect {{'threshold': 0.65, 'labels': '{}'}}",
                           modelPath("fastestdet/coco.names"));
    }

    /// The README has two decimals, and was resized as `smooth` does.
    static bool has(const QJsonObject& row, const QString& label, double score) {
        qInfo().noquote() << QJsonDocument(row).toJson(QJsonDocument::Compact);
        return row["label"] == label && std::abs(row["score"].toDouble() - score) < 0.01;
    }

private Q_SLOTS:
    void initTestCase() {
        if (sharedData("models").isEmpty())
            QSKIP("The public data is not in ../shared/data");
        MILLRACE_REQUIRE_BROKER();
        MILLRACE_REQUIRE_DUCKDB();
    }

    void mnistReadsTheDigits() {
        QFile file(sharedData("digits/labels.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArrayList truth = file.readAll().trimmed().split('\n').mid(1);
        for (const std::string& device : availableDevices()) {
            const auto rows = best("digits", mnist, "classify", device);
            QCOMPARE(rows.size(), 100);
            int right = 0;
            for (int digit = 0; digit < 100; ++digit)
                right +=
                    rows[digit]["class"].toInt() == truth[digit].split(',').last().trimmed().toInt() ? 1 : 0;
            qInfo() << device.c_str() << right;
            QVERIFY(right >= 97);
        }
    }

    // The photos are, in order, the astronaut, the cat and the coffee.
    void thePhotosGiveWhatIsPublished() {
        for (const std::string& device : availableDevices()) {
            auto rows =
                best("photos", squeezeNet,
                     fmt::format("classify {{'labels': '{}'}}", modelPath("squeezenet/Labels.txt")), device);
            QVERIFY(has(rows[1], "Egyptian cat", 0.92) && rows[1]["class"] == 285);
            QVERIFY(has(rows[2], "espresso", 1) && rows[2]["class"] == 967);

            rows = best("photos", ultraFace, "detect {'threshold': 0.7, 'iou': 0.3}", device,
                        ", 'x1', 'y1', 'x2', 'y2'");
            QVERIFY(has(rows[0], "1", 1) && has(rows[1], "1", 0.98) && !rows.contains(2));
            for (const auto& [corner, place] : {std::pair("x1", 180), {"y1", 61}, {"x2", 268}, {"y2", 174}})
                QVERIFY2(std::abs(rows[0][corner].toDouble() - place) < 1, corner);

            rows = best("photos", fastestDet, objects(), device);
            QVERIFY(has(rows[0], "person", 0.81) && has(rows[1], "cat", 0.84) && has(rows[2], "cup", 0.82));
        }
    }

    void peopleAreFoundInTheVideo() {
        int frames = 0;
        for (const QJsonObject& row : best("video-people/frames", fastestDet, objects(), "cpu")) {
            const int number = row["_offset"].toInt() + 1;
            if (row["label"] != "person")
                continue;
            ++frames;
            QVERIFY2((number >= 10 && number <= 57) || number >= 66, qPrintable(QString::number(number)));
        }
        qInfo() << frames;
        QVERIFY(std::abs(frames - 75) <= 2);
    }

    void outputsAreThoseOfThePythonPackage() {
        for (const PublicModel& model : {mnist, squeezeNet, ultraFace, fastestDet}) {
            const bool digits = model.file == mnist.file;
            run(digits ? "digits" : "photos",
                stagesOf(model, "filter {'where': 'true'}", std::string("'_input', ") + model.outputs));
            const QList<double> found = answer({"outputs", modelPath(model.file).c_str(), output()});
            qInfo() << model.file << found[1];
            QCOMPARE(found[0], digits ? 100 : 3);
            QVERIFY(found[1] < (model.file == squeezeNet.file ? 1e-3 : 1e-4));
        }
    }

    void learnKeepsUpWithScikitLearn() {
        const QString data = "card-fraud/creditcard_early.csv.gz";
        std::string features = "'Amount'";
        for (int number = 1; number <= 28; ++number)
            features += fmt::format(", 'V{}'", number);
        for (const std::string& device : availableDevices()) {
            run(data,
                {fmt::format("learn {{'label': 'Class', 'features': [{}]}}", features),
                 "compute {'keep': ['Class', 'score']}"},
                device);
            const QList<double> areas = answer({"areas", sharedData(data), output()});
            qInfo() << device.c_str() << areas;
            QVERIFY(areas[1] > 0.9 && std::abs(areas[0] - areas[1]) <= 0.03);
        }
    }
};

MILLRACE_TEST(PublicModelsBrokerTest)
#include "public_models_broker_test.moc"
