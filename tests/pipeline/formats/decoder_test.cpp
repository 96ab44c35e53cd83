#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <fmt/format.h>

#include <random>

using namespace millrace;
using test::hex;

namespace {

const std::string packedTime = hex("81 a2 61 74 d6 ff 65 53 f1 00"); // {at: 2023-11-14T22:13:20Z}

} // namespace

class DecoderTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void binaryFormatsHaveTypedColumns() {
        const auto rows =
            test::decodeRows(test::batchOf({packedTime, hex("82 a1 62 c4 02 ff 00 a1 66 ca 3d cc cc cd")}));
        MILLRACE_COMPARE_ROWS(rows.json, test::json("{'at':'2023-11-14T22:13:20Z'}|{'b':'/wA=','f':0.1}"));
        QCOMPARE(rows.schema.find("at")->type, Type::Timestamp);
        QCOMPARE(rows.schema.find("b")->type, Type::Bytes);
        QCOMPARE(rows.schema.timeField, "at");
    }

    void aTimestampAndItsTextShareAColumn() {
        const std::string text = test::json("{'at':'2023-11-14T22:13:20Z'}");
        for (const std::string& most : {text, packedTime}) {
            const auto rows = test::decodeRows(test::batchOf({most, text, packedTime}));
            MILLRACE_COMPARE_ROWS(rows.json, fmt::format("{0}\n{0}\n{0}", text));
            QCOMPARE(rows.schema.find("at")->type, most == text ? Type::String : Type::Timestamp);
        }
    }

    void keysAndValuesAreShownDecoded() {
        RawBatch batch = test::batchOf({});
        batch.bytes.clear();
        batch.add(0, 0, noTime, hex("00 00 00 00 00 00 01 2c"), hex("81 a1 76 01"));
        batch.add(0, 1, noTime, hex("ff fe 00"), hex("00 00 00 00 07") + test::json("{'v': 2}"));
        batch.add(0, 2, noTime, "k", std::nullopt);
        batch.bytes.append(Decoder::padding, '\0');
        MILLRACE_COMPARE_ROWS(
            test::decodeRows(batch, {"_key", "_value"}).json,
            test::json("{'v':1,'_key':'300','_value':'{\\'v\\':1}'}|"
                       "{'v':2,'_key':'\\\\xff\\\\xfe\\\\x00','_value':'{\\'v\\': 2}'}|{'_key':'k'}"));
    }

    void anObjectUnderAVeryLongNameIsOneField() {
        const std::string name(2'000, 'k');
        const auto rows =
            test::decodeRows(test::batchOf({test::json("{'" + name + "':{'a':1,'b':[NaN,2,NaN]}}")}));
        MILLRACE_COMPARE_ROWS(rows.json, test::json("{'" + name + "':'{\\'a\\':1,\\'b\\':[null,2,null]}'}"));
    }

    void textKeepsEveryLine() {
        std::vector<std::optional<std::string>> lines(10, "ready, at last");
        lines.insert(lines.end(), {"42", "{cut", "s1,21.5,ok", hex("e9 41")});
        const auto rows = test::decodeRows(test::batchOf(lines));
        MILLRACE_COMPARE_ROWS(
            rows.json.substr(rows.json.find(test::json("{'value':'42'"))),
            test::json("{'value':'42'}|{'value':'{cut'}|"
                       "{'value':'s1,21.5,ok','column1':'s1','column2':21.5,'column3':'ok'}|"
                       "{'value':'\\\\xe9A'}"));
        QVERIFY(rows.problems.counts.empty());
    }

    void csvCellsComeBackAsWritten() {
        std::mt19937 random(4);
        std::vector<std::optional<std::string>> lines;
        std::string expected;
        for (int row = 0; row < 200; ++row) {
            std::string written;
            std::string meant;
            for (size_t left = random() % 6; left > 0; --left) {
                const char letter = "x,\" ;"[random() % 5];
                written += std::string(letter == '"' ? 2 : 1, letter);
                meant += letter == '"' ? "\\\"" : std::string(1, letter);
            }
            const auto number = static_cast<int64_t>(random()) - 2'000'000'000;
            lines.emplace_back(fmt::format("{},\"a{}\",{}.5", number, written, row));
            expected +=
                fmt::format("{{\"column1\":{},\"column2\":\"a{}\",\"column3\":{}.5}}\n", number, meant, row);
        }
        MILLRACE_COMPARE_ROWS(test::decodeRows(test::batchOf(lines, {.value = Encoding::Csv})).json,
                              expected);
    }

    void integersAreTheColumnValue() {
        const RawBatch batch = test::batchOf({hex("00 00 01 2c"), "abc"}, {.value = Encoding::Integer});
        const auto rows = test::decodeRows(batch, {}, MessageFormat::JsonValues);
        MILLRACE_COMPARE_ROWS(rows.json, test::json("{'value':300}"));
        QCOMPARE(rows.problems.counts.at(""), 1);
    }

    void aChangeEventHasItsRowAtTheTop() {
        const std::vector<std::optional<std::string>> events{
            test::json("{'before':{'id':1,'op':'old'},'after':{'id':2,'op':'new'},'op':'u'}"),
            test::json("{'op':'d','before':{'id':2},'after':null}")};
        MILLRACE_COMPARE_ROWS(
            test::decodeRows(test::batchOf(events)).json,
            test::json("{'id':2,'before.id':1,'before.op':'old','after.id':2,'after.op':'new','op':'u'}|"
                       "{'id':2,'before.id':2,'op':'d'}"));
        QVERIFY(test::decodeRows(test::batchOf(events)).schema.find("after") == nullptr);
        QVERIFY(test::decodeRows(test::batchOf(events, {.unwrap = false})).schema.find("id") == nullptr);
        QVERIFY(test::decodeRows(test::batchOf({test::json("{'op':'add','after':{'id':1}}")}))
                    .schema.find("id") == nullptr);
    }

    void onlyAnEnvelopeIsUnwrapped() {
        const std::string envelope = test::json("{'payload':{'v':1},'schema':null}");
        MILLRACE_COMPARE_ROWS(
            test::decodeRows(test::batchOf({envelope, test::json("{'schema':null,'payload':null}"),
                                            test::json("{'schema':'s','payload':{'v':2}}")}))
                .json,
            test::json("{'v':1}|{}|{'schema':'s','payload.v':2}"));
        MILLRACE_COMPARE_ROWS(test::decodeRows(test::batchOf({envelope}, {.unwrap = false})).json,
                              test::json("{'payload.v':1}"));
    }

    void aPayloadThatBeliesItsSchemaIsKept() {
        QCOMPARE(
            test::valueSummary(
                test::json("{'schema':{'type':'array','items':{'type':'bytes'}},'payload':['?!','QQ==',5]}"))
                .toStdString(),
            test::json("json ['?!','QQ==',5]"));
    }

    void everyKindOfProblemHasAnExample() {
        std::vector<std::optional<std::string>> messages(500, test::json("{'v':1}"));
        messages.insert(messages.end(), 150, "{cut");
        messages.insert(messages.end(), {test::json("{'v':'a'}"), test::json("{'v':'b'}"), "words", hex("ff"),
                                         hex("00 00 00 00 07 0e")});
        const Problems problems = test::decodeRows(test::batchOf(messages)).problems;
        QCOMPARE(problems.counts.at(""), 153);
        QCOMPARE(problems.kinds.size(), 5);
        QCOMPARE(
            problems.kinds.at("Field v is int64, which cannot hold a value of type string, so it is null."),
            2);
        for (const auto& [kind, count] : problems.kinds)
            QVERIFY2(std::ranges::count(problems.listed, kind, &Problem::kind) > 0, kind.c_str());
        QCOMPARE(problems.listed.size(), 105);
        QCOMPARE(problems.listed.back().topic, "t");
        QCOMPARE(problems.listed.back().excerpt, "\\x00\\x00\\x00\\x00\\x07\\x0e");
        QCOMPARE(problems.listed.back().offset, 654);
        QVERIFY(problems.listed.back().cause.ends_with("It is schema 7."));
    }
};

MILLRACE_TEST(DecoderTest)
#include "decoder_test.moc"
