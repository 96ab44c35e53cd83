// Awkward messages, from a real broker through the kafka stage to a file.
#include "tests/support/kafka_admin.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/loopback_registry.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace millrace;
using test::hex;

namespace {

struct Job {
    const char* name;
    std::vector<test::TestMessage> messages;
    std::vector<std::string> stages;
    std::string rows;
    std::string params{}; ///< More of the kafka stage's, each after a comma.
};

std::vector<test::TestMessage> thenAFloat() {
    std::vector<test::TestMessage> messages(5'000, {test::json("{'v':1}")});
    messages.push_back({test::json("{'v':1.5}")});
    return messages;
}

std::vector<Job> jobs() {
    const std::string decimal = "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal',"
                                "'parameters':{'scale':'2'},'field':'p'}";
    return {
        {"values: an integer past 2^53",
         {{test::json("{'id':9007199254740993}")},
          {test::json("{'id':9007199254740992}")},
          {hex("81 a2 69 64 cf 00 20 00 00 00 00 00 01")}},
         {"filter {'where': 'id = 9007199254740993'}", "group {'by': ['id']}"},
         "{'id':9007199254740993,'n':2}"},
        {"values: 3.0 is a float", {{test::json("{'a':3.0,'b':0.10}")}}, {}, "{'a':3.0,'b':0.1}"},
        {"values: NaN and -Infinity",
         {{test::json("{'v':NaN}")}, {test::json("{'v':-Infinity}")}, {test::json("{'v':1}")}},
         {},
         "{'v':null}|{'v':null}|{'v':1.0}"},
        {"values: null is not counted",
         {{test::json("{'v':1}")}, {test::json("{'v':null}")}, {"{}"}, {test::json("{'v':3}")}},
         {"group {'select': ['count(v) as n', 'avg(v) as mean']}"},
         "{'n':2,'mean':2.0}"},
        {"values: a late float", thenAFloat(), {"group {'select': ['sum(v) as total']}"}, "{'total':5001.5}"},
        {"values: a number in a string",
         {{test::json("{'v':'12.5'}")}},
         {"compute {'select': ['cast(v as double) as x']}"},
         "{'v':'12.5','x':12.5}"},
        {"values: JSON inside a string",
         {{test::json("'{\\'v\\':2}'")}},
         {"filter {'where': 'v = 2'}"},
         "{'v':2}"},
        {"values: bytes",
         {{hex("ff fe 00 41")}},
         {"compute {'keep': ['value', '_size']}"},
         "{'value':'//4AQQ==','_size':4}"},
        {"values: tombstone, empty and text",
         {{std::nullopt}, {""}, {hex("20 0a")}},
         {"compute {'keep': ['_value']}"},
         "{'_value':null}|{'_value':''}|{'_value':' \\n'}"},
        {"values: tombstone, empty and text among JSON",
         {{test::json("{'v':1}")}, {std::nullopt}, {""}, {hex("20 0a")}},
         {"group {'select': ['count(*) as n', 'count(v) as known']}"},
         "{'n':4,'known':1}"},
        {"values: markup and formulas",
         {{test::json("{'m':'<b>hi</b>'}")}, {test::json("{'m':'=1+1'}")}},
         {},
         "{'m':'<b>hi</b>'}|{'m':'=1+1'}"},
        {"schemas: the key 300",
         {{.value = "{}", .key = hex("00 00 00 00 00 00 01 2c")}},
         {"filter {'where': 'cast(_key as bigint) = 300'}", "compute {'keep': ['_key']}"},
         "{'_key':'300'}"},
        {"schemas: a Connect decimal",
         {{test::json("{'schema':{'type':'struct','fields':[" + decimal + "]},'payload':{'p':'BNI='}}")}},
         {},
         "{'p':12.34}"},
        {"schemas: a Debezium delete and its tombstone",
         {{test::json("{'op':'d','before':{'id':1},'after':null}")}, {std::nullopt}},
         {"compute {'select': ['after is null as gone']}"},
         "{'id':1,'op':'d','before.id':1,'gone':true}|{'id':null,'op':null,'before.id':null,'gone':true}"},
        {"a schema file", {{hex("08 03")}}, {}, "{'z':-2}", ", 'schema': 'm.proto', 'message': 'B'"},
        {"formats that are asked for",
         {{.value = "a b,1", .key = "abcd"}},
         {"compute {'keep': ['_key', 'column1', 'column2']}"},
         "{'_key':'1633837924','column1':'a b','column2':1}",
         ", 'format': 'csv', 'key_format': 'integer'"},
        {"no unwrapping",
         {{test::json("{'schema':null,'payload':1}")}},
         {},
         "{'schema':null,'payload':1}",
         ", 'unwrap': false"},
    };
}

} // namespace

class DecodingBrokerTest : public QObject {
    Q_OBJECT

    const std::vector<Job> jobs_ = jobs();
    test::Folder folder_;
    Connection connection_;

    EngineOptions options() const {
        return {.device = "cpu",
                .connect = [connection = connection_](const auto&, const auto&) { return connection; },
                .headless = true};
    }

    static Pipeline pipeline(const std::string& topic, std::vector<std::string> stages,
                             const std::string& params = {}) {
        stages.insert(stages.begin(),
                      fmt::format("kafka {{'topic': '{}', 'until': 'end'{}}}", topic, params));
        stages.emplace_back("write_file {'path': 'out.jsonl'}");
        std::ranges::transform(stages, stages.begin(), test::json);
        return test::chain(stages);
    }

    std::shared_ptr<const Snapshot> run(const std::string& topic, const std::vector<std::string>& stages,
                                        const std::string& params = {}) const {
        Engine engine(options());
        return test::runToEnd(engine, pipeline(topic, stages, params), folder_.path());
    }

    std::string topicOf(const std::vector<test::TestMessage>& messages) const {
        const std::string topic = test::createTopic("decoding");
        test::produce(connection_, topic, messages);
        return topic;
    }

private Q_SLOTS:
    void initTestCase() {
        MILLRACE_REQUIRE_BROKER();
        folder_.write("m.proto", test::json("syntax='proto3'; message A{int32 a=1;} message B{sint32 z=1;}"));
    }
    void init() { connection_ = test::brokerConnection(); }

    void job_data() {
        QTest::addColumn<int>("index");
        for (int index = 0; index < std::ssize(jobs_); ++index)
            QTest::newRow(jobs_[index].name) << index;
    }
    void job() {
        QFETCH(const int, index);
        const Job& job = jobs_[index];
        const auto end = run(topicOf(job.messages), job.stages, job.params);
        QCOMPARE(end->failure, "");
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json(job.rows));
        QCOMPARE(end->problemCount, 0);
    }

    void valuesRowABadEscapeCostsOneMessage() {
        const std::string topic = topicOf({{test::json("{'s':'\\u12'}")}, {test::json("{'s':'ok'}")}});
        const auto end = run(topic, {});
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'s':'ok'}"));
        QCOMPARE(end->problemCount, 1);
        const Problem& problem = end->problems->at(0);
        QVERIFY(problem.topic == topic && problem.partition == 0 && problem.offset == 0);
        QCOMPARE(problem.kind, "Not JSON: a string has a bad escape.");
    }

    void valuesRowHeaders() {
        const std::string topic = test::createTopic("decoding");
        const std::vector<RawBatch::Header> headers{
            {"a", std::nullopt}, {"b", ""}, {"hop", "1"}, {"hop", "2"}};
        Producer producer(connection_, topic);
        producer.send({.value = "{}", .headers = headers});
        producer.flush();
        run(topic, {"compute {'select': ['header(\\u0027a\\u0027) as a', 'header(\\u0027b\\u0027) as b', "
                    "'header(\\u0027hop\\u0027) as hop']}"});
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'a':null,'b':'','hop':'2'}"));
    }

    void valuesRowARecordWithNoTime() {
        run(topicOf({{"{}", 0, 1'000'000}, {"{}", 0, -1'000}, {"{}", 0, 2'000'000}}),
            {"compute {'keep': ['_time']}"});
        MILLRACE_COMPARE_ROWS(
            folder_.read("out.jsonl"),
            test::json("{'_time':'1970-01-01T00:00:01Z'}|{'_time':null}|{'_time':'1970-01-01T00:00:02Z'}"));
    }

    void valuesRowTwentyMegabytes() {
        const std::string topic = test::createTopic("decoding", 1, {{"max.message.bytes", "30000000"}});
        test::produce(connection_, topic,
                      {{test::json("{'v':1,'pad':'") + std::string(20'000'000, 'x') + test::json("'}")}});
        run(topic, {"compute {'select': ['length(pad) as n'], 'keep': ['v', 'n']}"});
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'v':1,'n':20000000}"));
    }

    void abortedRecordsAreReadIfAskedFor() {
        const std::string topic = test::createTopic("decoding");
        test::Transactions writer(topic);
        writer.begin({test::json("{'v':1}")});
        writer.abort();
        writer.begin({test::json("{'v':2}")});
        writer.commit();
        run(topic, {});
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'v':2}"));
        run(topic, {}, ", 'aborted': 'show'");
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'v':1}|{'v':2}"));
    }

    void aMissingSchemaFileIsNamed() {
        QVERIFY(run("unread", {}, ", 'schema': 'absent.avsc'")->failure.find("absent.avsc") !=
                std::string::npos);
    }

    void evolvingSchemasOutlastAnOutage() {
        MILLRACE_REQUIRE_PYTHON();
        test::LoopbackRegistry registry;
        const auto write = [&](const std::string& fields, const std::string& record) {
            const std::string schema = test::json("{'type':'record','name':'R','fields':[" + fields + "]}");
            return registry.serialize({"AVRO", schema}, {test::json(record)}).front().bytes;
        };
        const std::string topic =
            topicOf({{test::json("{'v':1}")},
                     {write("{'name':'v','type':'int'}", "{'v':2}")},
                     {write("{'name':'v','type':'double'},{'name':'unit','type':'string'}",
                            "{'v':0.5,'unit':'m'}")}});
        connection_.registry = registry.settings();
        registry.setOutage(test::LoopbackRegistry::Outage::Unavailable);

        Engine engine(options());
        engine.setPipeline(pipeline(topic, {"group {'select': ['sum(v) as total', 'max(unit) as unit']}"}),
                           folder_.path());
        engine.start();
        const auto stalled = test::await(engine, [](const Snapshot& now) { return !now.notices.empty(); });
        QVERIFY(stalled->notices[0].find("registry") != std::string::npos);
        registry.setOutage(test::LoopbackRegistry::Outage::None);
        QCOMPARE(test::await(engine, [](const Snapshot& now) { return now.state == RunState::Finished; })
                     ->problemCount,
                 0);
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), test::json("{'total':3.5,'unit':'m'}"));
    }
};

MILLRACE_TEST(DecodingBrokerTest)
#include "decoding_broker_test.moc"
