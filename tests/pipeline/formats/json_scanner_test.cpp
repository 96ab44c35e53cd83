#include "kernels/open_device.h"
#include "pipeline/formats/json_layout.h"
#include "pipeline/formats/survey.h"
#include "tests/kernels/simulator_control.h"
#include "tests/pipeline/formats/random_json.h"
#include "tests/support/both_decoders.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

using namespace millrace;

namespace {

using Messages = std::vector<std::optional<std::string>>;

Schema schemaOf(const RawBatch& batch) {
    const auto shared = std::make_shared<const RawBatch>(batch);
    return surveyMessages({&shared, 1}, surveyedMessages, MessageFormat::Json, true);
}

int takenOf(const RawBatch& batch, const Schema& schema, const Needs& needs) {
    const auto layout = jsonLayout({schema, needs}, {});
    int taken = 0;
    for (int32_t row = 0; layout && row < batch.size(); ++row)
        taken += layout->takes(batch.value(row)) ? 1 : 0;
    return taken;
}

} // namespace

class JsonScannerTest : public QObject {
    Q_OBJECT

    static void addDevices() {
        QTest::addColumn<QString>("kind");
        for (const std::string& kind : test::availableDevices())
            QTest::newRow(kind.c_str()) << QString::fromStdString(kind);
    }

private Q_SLOTS:
    void givesTheReferenceColumnsAndProblems_data() { addDevices(); }
    void givesTheReferenceColumnsAndProblems() {
        QFETCH(QString, kind);
        const auto device = openDevice(kind.toStdString()).device;
        const Schema schema{{{"n", Type::Int64, true, true},
                             {"x", Type::Float64},
                             {"s", Type::String},
                             {"b", Type::Bool},
                             {"o.k", Type::Float64},
                             {"o.s", Type::String},
                             {"o.o.n", Type::Int64},
                             {"l[1]", Type::Float64, false},
                             {"a key of some length", Type::String}},
                            MessageFormat::Json};
        int taken = 0;
        int all = 0;
        for (unsigned seed = 0; seed < (kind == "sim" ? 60 : 600); ++seed) {
            test::RandomJson random(seed, static_cast<int>(seed % 4));
            Messages messages(16 + random.below(100));
            for (auto& message : messages)
                message = random.below(50) == 0
                              ? std::nullopt
                              : std::optional(seed % 3 == 0 ? random.sameShape() : random.message());
            Needs needs;
            for (size_t left = 1 + random.below(9); left > 0; --left)
                needs.names.insert(random.below(12) > 0
                                       ? schema.fields[random.below(schema.fields.size())].name
                                       : random.pick({"_offset", "never", "op", "value", "o.o"}));
            const RawBatch batch = test::batchOf(messages);
            const std::string wrong = test::decodersDiffer(*device, batch, schema, needs);
            QVERIFY2(wrong.empty(), qPrintable(QString("seed %1: %2").arg(seed).arg(wrong.c_str())));
            taken += takenOf(batch, schema, needs);
            all += batch.size();
        }
        // Both ways were well used.
        QVERIFY2(taken > all / 2 && taken < all * 9 / 10,
                 qPrintable(QString("%1 of %2").arg(taken).arg(all)));
        QCOMPARE(test::simulatorFindings(), "");
    }

    void findsNewFieldsWhereAllAreWanted_data() { addDevices(); }
    void findsNewFieldsWhereAllAreWanted() {
        QFETCH(QString, kind);
        const auto device = openDevice(kind.toStdString()).device;
        const std::string usual = test::json("{'n':1,'o':{'s':'a','e':null},'_own':[1]}");
        for (const char* other :
             {"{'new':1}", "{'o':{'t':true}}", "{'o':5}", "{'o':{'e':1}}", "{'n':1.5}", "{'n':{'m':1}}",
              "{'o.s':'b','o':{}}", "{'n':[1]}", "{'_time':1}", "{'':1}", "{'u':{}}", "[1]",
              "{'op':'d','before':{'n':2}}", "{'payload':{'n':3},'schema':null}"}) {
            Messages messages(40, usual);
            const Schema schema = schemaOf(test::batchOf(messages));
            messages[7] = messages[33] = test::json(other);
            const RawBatch batch = test::batchOf(messages);
            QVERIFY(takenOf(batch, schema, {true}) >= 38);
            const std::string wrong = test::decodersDiffer(*device, batch, schema, {true});
            QVERIFY2(wrong.empty(), (other + (": " + wrong)).c_str());
        }
    }

    void roundsAsTheCLibraryDoes_data() { addDevices(); }
    void roundsAsTheCLibraryDoes() {
        QFETCH(QString, kind);
        const auto device = openDevice(kind.toStdString()).device;
        test::RandomJson random(1, 0);
        // Halfway between two floats, and either side of that.
        std::vector<std::string> numbers{"9007199254740993.0",
                                         "9007199254740993.001",
                                         "9007199254740992.999",
                                         "9007199254740995.0",
                                         "4503599627370496.5",
                                         "4503599627370497.5",
                                         "1e23",
                                         "9999999999999999999e27",
                                         "1e-27"};
        while (numbers.size() < (kind == "sim" ? 5'000 : 30'000))
            numbers.push_back(random.real());
        Messages messages;
        for (const std::string& number : numbers)
            messages.emplace_back(test::json("{'x':" + number + "}"));
        const RawBatch batch = test::batchOf(messages);
        const Schema schema = schemaOf(batch);
        QVERIFY(takenOf(batch, schema, {true}) > batch.size() * 95 / 100);
        const HostTable table =
            device->download(Decoder().decode(*device, batch, 0, batch.size(), {schema, {true}}).rows);
        QCOMPARE(table.rows, batch.size());
        for (int32_t row = 0; row < table.rows; ++row)
            QVERIFY2(table.columns[0].words[row] ==
                         std::bit_cast<uint64_t>(std::strtod(numbers[row].c_str(), nullptr)),
                     numbers[row].c_str());
    }
};

MILLRACE_TEST(JsonScannerTest)
#include "json_scanner_test.moc"
