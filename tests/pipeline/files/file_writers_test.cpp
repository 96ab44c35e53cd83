#include "pipeline/formats/writing/row_writer.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/pipelines.h"
#include "tests/support/table_rows.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

/// `rows` of each value.
HostTable repeated(int32_t rows, const std::vector<std::pair<std::string, Value>>& values) {
    HostTable table{rows};
    for (const auto& [name, value] : values)
        for (HostColumn& column = table.columns.emplace_back(name, value.type); column.rows < rows;)
            column.append(value);
    return table;
}

const std::string everyType =
    R"({"b":true,"i":9007199254740993,"f":0.1,"t":"1969-12-31T23:59:59.999999Z","s":"é\n","y":"//4AQQ==","l":[1,"a"],"a.b":null})"
    "\n"
    R"({"b":null,"i":null,"f":null,"t":null,"s":null,"y":null,"l":null,"a.b":null})"
    "\n";
const std::string everyTypeAnswer =
    R"({"b":"BOOLEAN","i":"BIGINT","f":"DOUBLE","t":"TIMESTAMP WITH TIME ZONE","s":"VARCHAR","y":"BLOB","l":"JSON"})";
const std::string changesAnswer =
    R"({"n":130000,"widens":1.0,"id":"9007199254740993","late":null,"mixed":"true"}
{"n":130000,"widens":1.5,"id":"9007199254740993","late":null,"mixed":"true"}
{"n":2,"widens":2.0,"id":"0.5","late":"x","mixed":"7"}
)";
const std::string formulas = R"({"=h":"=1+1","n":-5,"f":-0.5}
{"=h":"-2"}
{"=h":"-2+3"}
{"=h":"@a"}
{"=h":" +a"}
{"=h":"a;=1"}
{"=h":"a=b"}
)";
const std::string formulasAnswer = "\xEF\xBB\xBF\"'=h\",n,f\n\"'=1+1\",-5,-0.5\n-2,,\n\"'-2+3\",,\n\"'@a\",,"
                                   "\n\"' +a\",,\n\"a;=1\",,\na=b,,\n";

QString convert(const Folder& folder, const std::string& params) {
    Engine engine({.device = "cpu", .batchRows = 2, .headless = true});
    return runToEnd(engine, chain({R"(file {"path": "in.jsonl"})", "write_file " + params}), folder.path())
        ->failure.c_str();
}
const std::string toSpreadsheet = R"({"path": "out.csv", "format": "spreadsheet"})";
const std::string toCsv = R"({"path": "out.csv"})";
const std::string toParquet = R"({"path": "out.PARQUET"})";

} // namespace

class FileWritersTest : public QObject {
    Q_OBJECT

    Folder folder_;

    std::string query(const std::string& select, const std::string& rest = {},
                      const char* name = "out.parquet") const {
        return duckdb(fmt::format("select {} from read_parquet('{}') {}", select,
                                  (folder_.path() / name).string(), rest));
    }

private Q_SLOTS:
    void keepsFormulasOutOfASpreadsheet() {
        folder_.write("in.jsonl", formulas);
        QCOMPARE(convert(folder_, toSpreadsheet), "");
        QCOMPARE(folder_.read("out.csv"), formulasAnswer);
        QCOMPARE(convert(folder_, toCsv), "");
        QVERIFY(folder_.read("out.csv").starts_with("=h,n,f\n=1+1,-5,-0.5\n"));
    }

    void writesEveryTypeToParquet() {
        MILLRACE_REQUIRE_DUCKDB();
        const auto writer = makeParquetWriter(folder_.path() / "out.parquet");
        writer->write(repeated(1, {{"b", Value::boolean(true)},
                                   {"i", Value::integer(9'007'199'254'740'993)},
                                   {"f", Value::real(0.1)},
                                   {"t", Value::timestamp(-1)},
                                   {"s", Value::text("é\n")},
                                   {"y", Value::text({"\xFF\xFE\0A", 4}, Type::Bytes)},
                                   {"l", Value::text("[1,\"a\"]", Type::List)},
                                   {"a.b", Value::null()}}));
        writer->write(repeated(1, {{"b", Value::null(Type::Bool)}, {"s", Value::null()}}));
        writer->close();
        MILLRACE_COMPARE_ROWS(query("b, i, f, make_timestamp(epoch_us(t)) as t, s, base64(y) as y, "
                                    "case when l = '[1,\"a\"]' then (1, 'a') end as l, \"a.b\""),
                              everyType);
        MILLRACE_COMPARE_ROWS(query("typeof(columns('^.$'))", "limit 1"), everyTypeAnswer);
        QCOMPARE(readRows(folder_.path() / "out.parquet").rows, everyType);
    }

    void losesNothingWhenColumnsChangeAfterARowGroup() {
        MILLRACE_REQUIRE_DUCKDB();
        const Folder empty;
        const auto writer = makeParquetWriter(empty.path() / "out.parquet");
        const Value id = Value::integer(9'007'199'254'740'993);
        writer->write(
            repeated(130'000, {{"widens", Value::integer(1)}, {"id", id}, {"mixed", Value::boolean(true)}}));
        writer->write(repeated(130'000, {{"widens", Value::real(1.5)},
                                         {"id", id},
                                         {"late", Value::null()},
                                         {"mixed", Value::boolean(true)}}));
        writer->write(repeated(2, {{"late", Value::text("x")},
                                   {"widens", Value::integer(2)},
                                   {"id", Value::real(0.5)},
                                   {"mixed", Value::integer(7)}}));
        writer->close();
        MILLRACE_CONTAINS(writer->warning().c_str(), "they are text: id, mixed.");
        QCOMPARE(QDir(empty.path().c_str()).entryList(QDir::Files), QStringList{"out.parquet"});
        folder_.write("out.parquet", empty.read("out.parquet"));
        MILLRACE_COMPARE_ROWS(query("count(*) as n, widens, id, late, mixed", "group by all order by widens"),
                              changesAnswer);
    }

    void picksParquetByTheExtension() {
        MILLRACE_REQUIRE_DUCKDB();
        std::string lines;
        for (int row = 0; row < 1'200; ++row)
            lines += "{\"v\":1}\n";
        folder_.write("in.jsonl", lines + "{\"v\":1.5,\"w\":\"x\"}\n");
        QCOMPARE(convert(folder_, toParquet), "");
        MILLRACE_COMPARE_ROWS(query("sum(v) as v, count(w) as w", "", "out.PARQUET"),
                              "{\"v\":1201.5,\"w\":1}");
        folder_.write("in.jsonl", "");
        QCOMPARE(convert(folder_, toParquet), "");
        MILLRACE_COMPARE_ROWS(query("count(*) as n", "", "out.PARQUET"), "{\"n\":0}");
    }

    void namesTheFileThatItCannotWrite() {
        MILLRACE_CONTAINS(failureOf([&] { makeParquetWriter(folder_.path() / "absent/out.parquet"); }),
                          "absent/out.parquet: No such file or directory.");
    }
};

MILLRACE_TEST(FileWritersTest)
#include "file_writers_test.moc"
