#include "pipeline/formats/reading/formatted_source.h"
#include "pipeline/formats/reading/framing.h"
#include "tests/support/loopback_registry.h"
#include "tests/support/messages.h"
#include "tests/support/shared_data.h"
#include "tests/support/test.h"

#include <random>

using namespace millrace;
using test::hex;

namespace {

const std::string avro =
    test::json("{'type':'record','name':'R','fields':[{'name':'a','type':['null','string']},"
               "{'name':'b','type':'int'},{'name':'c','type':'float'}]}");
const std::string proto =
    test::json("syntax='proto3'; message A{int32 a=1; int32 b=2;} message B{sint32 z=1;}");

std::vector<std::string> prepare(const RawBatch& batch) {
    std::vector<std::string> notices;
    if (!batch.formats->prepare(batch, {}, [&](const std::string& sentence) { notices.push_back(sentence); }))
        throw std::logic_error("prepare() gave up unasked.");
    return notices;
}

/// One batch of two messages, and the end.
class TwoMessages final : public Source {
public:
    void read(RawBatch& batch, const ReadLimits&) override {
        batch.add(0, 5, noTime, std::nullopt, hex("00 00 00 00 01 02"));
        batch.add(0, 6, noTime, std::nullopt, hex("00 00 00 00 01 04"));
        batch.partitions = {{.position = 7, .end = 7, .atEnd = true, .finished = true}};
        batch.finished = true;
    }
};

} // namespace

class SchemaReadingTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    FormatOptions file(const std::string& name, const std::string& text) const {
        return {.schema = folder_.write(name, text).toStdString()};
    }

private Q_SLOTS:
    void anAvroFileReadsWithOrWithoutAPrefix() {
        const FormatOptions options = file("r.avsc", avro);
        const auto rows =
            test::decodeRows(test::batchOf({hex("00 00 00 00 80 3f"), hex("00 00 00 00 09 00 00 00 00 80 3f"),
                                            test::json("{'b':4}"), "", hex("00 00")},
                                           options));
        MILLRACE_COMPARE_ROWS(rows.json, test::json("{'b':0,'c':1.0}|{'b':0,'c':1.0}|{'b':4}|{}"));
        QCOMPARE(rows.problems.listed.size(), 1);
        QVERIFY(rows.problems.listed[0].cause.ends_with("The schema is r.avsc (R)."));
    }

    void aProtoFileFollowsThePrefixUnlessAMessageIsChosen() {
        FormatOptions options = file("m.proto", proto);
        MILLRACE_COMPARE_ROWS(
            test::decodeRows(test::batchOf({hex("08 03"), hex("00 00 00 00 09 02 02 08 03"), ""}, options))
                .json,
            test::json("{'a':3,'b':0}|{'z':-2}|{'a':0,'b':0}"));
        QVERIFY(test::valueSummary(hex("00 00 00 00 09 01 08 03"), options).contains("indexes"));
        QVERIFY(test::valueSummary(hex("00 00 00 00 09 02 02 08"), options).endsWith("m.proto (B)."));
        options.messageType = "B";
        QCOMPARE(test::valueSummary(hex("00 00 00 00 09 00 08 03"), options).toStdString(),
                 test::json("protobuf {'z':-2}"));
        options.value = Encoding::Avro;
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, MessageFormats{options});
    }

    void anAvroSingleObjectIsCheckedByItsFingerprint() {
        QFile message(test::sharedData("avro/messageV1/test_message.bin"));
        if (message.fileName().isEmpty() || !message.open(QIODevice::ReadOnly))
            QSKIP("shared/data is not beside the checkout");
        const std::string bytes = message.readAll().toStdString();
        QCOMPARE(test::valueSummary(
                     bytes, {.schema = test::sharedData("avro/messageV1/test_schema.avsc").toStdString()})
                     .toStdString(),
                 test::json("avro {'id':42,'name':'Bill','tags':['dog_lover','cat_hater']}"));
        QVERIFY(test::valueSummary(bytes, file("r.avsc", avro))
                    .contains("another Avro schema. Its fingerprint is 3df542a2f8e12da9"));
    }

    void messageIndexesComeBackAsWritten() {
        std::mt19937 random(4);
        for (int round = 0; round < 200; ++round) {
            std::vector<int32_t> path(random() % 5);
            std::string bytes(1, static_cast<char>(path.size() * 2));
            for (int32_t& index : path) {
                index = static_cast<int32_t>(random() >> (8 + random() % 24));
                uint32_t zigzag = index * 2;
                for (; zigzag > 0x7f; zigzag >>= 7)
                    bytes += static_cast<char>(zigzag | 0x80);
                bytes += static_cast<char>(zigzag);
            }
            std::vector<int32_t> read;
            for (size_t end = 0; end <= bytes.size(); ++end) {
                std::string_view rest = std::string_view(bytes).substr(0, end);
                QCOMPARE(takeIndexes(rest, read) && rest.empty(), end == bytes.size());
            }
            QCOMPARE(read, path);
        }
    }

    void withNoRegistryTheUserIsToldOnce() {
        QVERIFY(
            prepare(test::batchOf({hex("00 00 00 00 07") + "{}", hex("00 00 00 00 07 00 00 00")})).empty());
        const RawBatch batch = test::batchOf({hex("00 00 00 00 07 0e"), hex("00 00 00 00 08 0e")});
        const std::vector<std::string> notices = prepare(batch);
        QCOMPARE(notices.size(), 1);
        QVERIFY(notices[0].find("schema 7 of a schema registry") != std::string::npos);
        QVERIFY(prepare(batch).empty());
    }

    void schemasRowKey300IsAnIntegerAndMissesAreRemembered() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        QCOMPARE(registry.add("k", "AVRO", test::json("'int'")), 1);
        RawBatch batch = test::batchOf({}, {}, registry.settings());
        for (const char* key : {"00 00 00 00 00 00 01 2c", "00 00 00 00 01 00 00 2c", "00 00 00 00 01 0e",
                                "00 00 00 00 02 00 00 00"})
            batch.add(0, batch.size(), noTime, hex(key), std::nullopt);
        QVERIFY(prepare(batch).empty());
        const int asked = registry.requests();
        prepare(batch);
        QCOMPARE(registry.requests(), asked);
        QStringList keys;
        for (int32_t row = 0; row < batch.size(); ++row)
            keys << test::summary(MessageReader().readKey(batch, row));
        QCOMPARE(keys, QStringList({"integer 300", "integer 16777260", "avro 7", "integer 33554432"}));
    }

    void aValueThatItsSchemaRefusesNamesIt() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        registry.add("v", "AVRO", avro);
        registry.add("w", "AVRO", "{");
        const RawBatch batch =
            test::batchOf({hex("00 00 00 00 01 00"), hex("00 00 00 00 02 00"), hex("00 00 00 00 63 00")}, {},
                          registry.settings());
        const std::vector<std::string> notices = prepare(batch);
        MessageReader reader;
        QVERIFY(test::summary(reader.readValue(batch, 0)).startsWith("avro fault "));
        QVERIFY(test::summary(reader.readValue(batch, 0)).endsWith("The schema is 1 in the registry (R)."));
        QVERIFY(test::summary(reader.readValue(batch, 1)).contains("schema cannot be used"));
        QCOMPARE(reader.readValue(batch, 2).encoding, Encoding::Bytes);
        QVERIFY(!notices.empty() && notices.back().starts_with("The registry has no schema 99"));
    }

    void longKeysCostFewRequests() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        RawBatch batch = test::batchOf({}, {}, registry.settings());
        for (char id = 1; id < 127; ++id)
            batch.add(0, id, noTime, hex("00 00 00 17") + id + hex("76 e8 00"), std::nullopt);
        prepare(batch);
        QCOMPARE(registry.requests(), 32);
    }

    void randomBytesCostFewRequests() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        std::vector<std::optional<std::string>> values;
        for (char id = 1; id < 127; ++id)
            values.emplace_back(hex("00") + id + "more bytes");
        prepare(test::batchOf(values, {}, registry.settings()));
        QCOMPARE(registry.requests(), 32);
    }

    void schemasRowGuidHeaderAndEveryFraming_data() {
        QTest::addColumn<QString>("type");
        QTest::addColumn<bool>("inHeader");
        for (const char* type : {"AVRO", "PROTOBUF", "JSON"})
            for (const bool inHeader : {false, true})
                QTest::addRow("%s, %s", type, inHeader ? "header" : "prefix") << type << inHeader;
    }
    void schemasRowGuidHeaderAndEveryFraming() {
        MILLRACE_REQUIRE_PYTHON();
        QFETCH(const QString, type);
        QFETCH(const bool, inHeader);
        test::LoopbackRegistry registry;
        test::LoopbackRegistry::Writer writer{.type = type.toStdString(), .idInHeader = inHeader};
        writer.schema = type == "PROTOBUF" ? proto
                        : type == "AVRO"
                            ? test::json("{'type':'record','name':'B','fields':[{'name':'z','type':'int'}]}")
                            : test::json("{'title':'B','type':'object'}");
        writer.messageType = type == "PROTOBUF" ? "B" : "";
        const auto value = registry.serialize(writer, {test::json("{'z':-2}")}).front();
        writer.isKey = true;
        const auto key = registry.serialize(writer, {test::json("{'z':5}")}).front();

        RawBatch batch = test::batchOf({}, {}, registry.settings());
        batch.bytes.clear();
        batch.add(0, 0, noTime, key.bytes, value.bytes);
        for (const auto* written : {&key, &value})
            for (const auto& [name, bytes] : written->headers)
                batch.addHeader({name, bytes});
        batch.bytes.append(Decoder::padding, '\0');
        QVERIFY(prepare(batch).empty());

        MessageReader reader;
        QCOMPARE(test::summary(reader.readValue(batch, 0)), type.toLower() + " {\"z\":-2}");
        QCOMPARE(test::summary(reader.readKey(batch, 0)), type.toLower() + " {\"z\":5}");
        QVERIFY(reader.readValue(batch, 0).schema != nullptr);
        QCOMPARE(reader.readValue(batch, 0).schemaId.size(), inHeader ? 36 : 1);
        QCOMPARE(registry.requests("/schemas/guids/") > 0, inHeader);
        MILLRACE_COMPARE_ROWS(test::decodeRows(batch).json, test::json("{'z':-2}"));
    }

    void debeziumEventsInAvroAndProtobuf() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        const std::vector<test::LoopbackRegistry::Writer> writers{
            {"AVRO",
             test::json(
                 "{'type':'record','name':'Envelope','fields':[{'name':'before','type':['null',"
                 "{'type':'record','name':'Value','fields':[{'name':'id','type':'int'}]}]},"
                 "{'name':'after','type':['null','Value'],'default':null},{'name':'op','type':'string'}]}")},
            {"PROTOBUF",
             test::json("syntax='proto3'; message Envelope{message Value{int32 id=1;} "
                        "Value before=1; Value after=2; string op=3;}"),
             "Envelope"}};
        for (const auto& writer : writers) {
            const auto written = registry.serialize(writer, {test::json("{'before':{'id':1},'op':'d'}")});
            const RawBatch batch = test::batchOf({written[0].bytes, std::nullopt}, {}, registry.settings());
            prepare(batch);
            QCOMPARE(MessageReader().readValue(batch, 0).envelope, Envelope::Debezium);
            MILLRACE_COMPARE_ROWS(test::decodeRows(batch).json,
                                  test::json("{'id':1,'before.id':1,'op':'d'}|{}"));
        }
    }

    void anOutageHoldsABatchBackAndSaysSo() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        registry.add("v", "AVRO", test::json("'int'"));
        registry.setOutage(test::LoopbackRegistry::Outage::Unavailable);
        const auto source =
            withFormats(std::make_unique<TwoMessages>(),
                        std::make_shared<const MessageFormats>(FormatOptions(), registry.settings()), {});
        RawBatch news;
        source->read(news, {});
        QCOMPARE(news.notices.size(), 1);
        QVERIFY(news.size() == 0 && !news.finished);
        QVERIFY(news.partitions.at(0) == PartitionProgress({.position = 5, .end = 7}));

        registry.setOutage(test::LoopbackRegistry::Outage::None);
        RawBatch batch;
        source->read(batch, {});
        QVERIFY(batch.size() == 2 && batch.finished);
        QCOMPARE(test::summary(MessageReader().readValue(batch, 1)), "avro 2");
    }
};

MILLRACE_TEST(SchemaReadingTest)
#include "schema_reading_test.moc"
