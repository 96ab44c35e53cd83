#include "pipeline/capture/capture_parts.h"
#include "tests/pipeline/capture/captures.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/loopback_registry.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"
#include "tests/support/views.h"

#include <QDateTime>
#include <fmt/format.h>

using namespace millrace;

class CaptureBrokerTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    /// Of a live run, once it has read the messages.
    std::filesystem::path captureOf(const std::vector<test::TestMessage>& messages, const std::string& params,
                                    const Connection& connection) {
        const std::string topic = test::createTopic("capture");
        test::produce(test::brokerConnection(), topic, messages);
        Engine engine({.device = "cpu", .connect = [&](const auto&, const auto&) { return connection; }});
        engine.setPipeline(test::chain({test::json("kafka {'topic': '" + topic + "'" + params + "}"),
                                        test::json("table {'columns': ['_offset', '_key', 'v']}")}),
                           folder_.path());
        engine.start();
        test::await(engine, [&](const Snapshot& now) { return now.messages == std::ssize(messages); });
        saveCapture(*engine.takeCapture().get(), folder_.path() / "saved");
        return folder_.path() / "saved";
    }

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_BROKER(); }

    void theRegistrysSchemasGoAlongButNotItsLogin() {
        MILLRACE_REQUIRE_PYTHON();
        std::filesystem::path file;
        {
            test::LoopbackRegistry registry({.user = "reader", .password = "not-for-colleagues"});
            const std::vector<test::LoopbackRegistry::Writer> writers{
                {.type = "AVRO",
                 .schema = test::json("{'type':'record','name':'R','fields':[{'name':'v','type':'long'}]}"),
                 .topic = "a"},
                {.type = "PROTOBUF",
                 .schema = test::json(
                     "syntax = 'proto3'; import 'part.proto'; message M { int64 v = 1; Part p = 2; }"),
                 .messageType = "M",
                 .imports = {{"part.proto", test::json("syntax = 'proto3'; message Part { string s = 1; }")}},
                 .topic = "p"},
                {.type = "JSON", .schema = test::json("{'title':'J','type':'object'}"), .topic = "j"}};
            std::vector<test::TestMessage> messages;
            for (const auto& writer : writers) {
                const std::string record = fmt::format("{{\"v\":{}}}", 10 + messages.size());
                messages.push_back({.value = registry.serialize(writer, {record}).at(0).bytes, .key = "k"});
            }
            messages.push_back({std::nullopt});
            Connection connection = test::brokerConnection();
            connection.registry = registry.settings();
            file = captureOf(messages, "", connection);
        }
        const test::Colleague colleague(file);
        QCOMPARE(test::viewText(*colleague.played, "table"), "0 k 10\n1 k 11\n2 k 12\n3 null null\n");
        const std::string header = capture::writeHeader(*colleague.capture);
        QVERIFY(header.find("part.proto") != std::string::npos);
        QCOMPARE(header.find("not-for-colleagues"), std::string::npos);
        QCOMPARE(header.find("127.0.0.1"), std::string::npos);
    }

    void aSchemaFileAndItsImportsGoAlong() {
        // Kafka refuses a time far ahead, and soon deletes one far behind.
        const int64_t recent = (QDateTime::currentSecsSinceEpoch() - 60) * 1'000'000;
        folder_.write("part.proto", test::json("syntax = 'proto3'; message Part { string s = 1; }"));
        folder_.write(
            "m.proto",
            test::json("syntax = 'proto3'; import 'part.proto'; message M { sint64 v = 1; Part p = 2; }"));
        const test::Colleague colleague(captureOf({{.value = test::hex("08 03"), .time = recent}},
                                                  ", 'schema': 'm.proto', 'message': 'M'",
                                                  test::brokerConnection()));
        QCOMPARE(test::viewText(*colleague.played, "table"), "0 null -2\n");
        QCOMPARE(colleague.played->stages.at("table").coverage.from, recent);
    }
};

MILLRACE_TEST(CaptureBrokerTest)
#include "capture_broker_test.moc"
