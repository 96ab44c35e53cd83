#include "pipeline/files/file_source.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QProcess>
#include <QStringEncoder>
#include <QTemporaryDir>

#include <sys/stat.h>

using namespace millrace;
using namespace millrace::test;

namespace {

QByteArray gzipped(const QByteArray& text) {
    QProcess gzip;
    gzip.start("gzip", {"-c"});
    gzip.write(text);
    gzip.closeWriteChannel();
    gzip.waitForFinished(-1);
    return gzip.readAllStandardOutput();
}

QByteArray utf16(const QString& text, QStringEncoder::Encoding encoding, bool mark) {
    return QStringEncoder(encoding,
                          mark ? QStringEncoder::Flag::WriteBom : QStringEncoder::Flag::Default)(text);
}

/// Over several blocks, with characters of every length.
QStringList manyObjects() {
    QStringList objects;
    for (int i = 0; i < 30'000; ++i)
        objects << QString("{\"i\":%1,\"s\":\"é€😀😀😀 ]}\\\",\\\\\"}").arg(i);
    return objects;
}

} // namespace

class FileSourceTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    SourceReading open(const QByteArray& content, const ReadLimits& limits = {},
                       const char* name = "in.jsonl", std::optional<int32_t> sample = {}) {
        QFile file(folder_.filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0 || !file.flush())
            throw std::runtime_error("Cannot write a temporary file");
        return SourceReading(openFileSource(name, {.folder = folder_.path().toStdString(), .sample = sample}),
                             limits);
    }

private Q_SLOTS:
    void splits_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QStringList>("expected");
        const auto row = [](const char* name, const QByteArray& content, const QStringList& expected) {
            QTest::newRow(name) << content << expected;
        };
        const QStringList two{R"({"a":1})", R"({"a":2})"};
        row("empty", "", {});
        row("no final newline", "{\"a\":1}\n{\"a\":2}", two);
        row("BOM and CRLF", "\xEF\xBB\xBF{\"a\":1}\r\n\xEF\xBB\xBF{\"a\":2}\r\n", two);
        row("CR", "{\"a\":1}\r{\"a\":2}\r", two);
        row("array", R"( [{"a":1}, {"a":2}] )", two);
        row("indented array", "\xEF\xBB\xBF[\r\n  {\"a\":1},\r\n  {\"a\":2}\r\n]\r\n", two);
        row("array below a comment", "# today\n[\n{\"a\":1},\n{\"a\":2}]", {"# today", two[0], two[1]});
        row("empty array", "[]\n", {});
        row("array of others", "[\n1, \"a,]\", [2], null]", {"1", "\"a,]\"", "[2]", "null"});
        row("indented objects", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", {"{\n \"a\": 1\n}", "{\n \"a\": 2\n}"});
        row("an item with no closing quote", "[\n{\"a\":\"x},\n{\"a\":1},\n{\"a\":2}\n]",
            {"{\"a\":\"x},", two[0], two[1]});
        row("an item with no closing brace", "[\n{\"a\":\n{},\n{\"a\":1}]", {"{\"a\":\n{},", two[0]});
        row("lines of arrays", "[1,2]\n[3]\n", {"[1,2]", "[3]"});
        row("an array among lines", "[{}]\n{\"b\":{\n{\"a\":2}\n", {"[{}]", "{\"b\":{", two[1]});
        row("log lines", "[INFO] up\n", {"[INFO] up"});
        row("broken first line", "{\n{\"a\":2}\n", {"{", two[1]});
        row("huge line", QByteArray(20'000'000, 'x') + "\ny", {QString(20'000'000, 'x'), "y"});

        const QStringList many = manyObjects();
        const QString lines = many.join('\n') + '\n';
        row("long", lines.toUtf8(), many);
        row("long array", ('[' + many.join(',') + ']').toUtf8(), many);
        row("gzip", gzipped(lines.toUtf8()), many);
        row("gzip members", gzipped("{\"a\":1}\n{\"a") + gzipped("\":2}") + QByteArray(9, '\0'), two);
        row("UTF-16", utf16(lines, QStringEncoder::Utf16LE, true), many);
        row("UTF-16 big-endian, unmarked, gzipped", gzipped(utf16(lines, QStringEncoder::Utf16BE, false)),
            many);
    }
    void splits() {
        QFETCH(QByteArray, content);
        QFETCH(QStringList, expected);
        for (const ReadLimits& limits : {ReadLimits{}, ReadLimits{.rows = 1}}) {
            SourceReading reading = open(content, limits);
            QVERIFY(reading.toEnd().values() == expected);
            QCOMPARE(reading.told(), "");
            QVERIFY(reading.all.partitions.at(0) ==
                    (PartitionProgress{0, content.size(), content.size(), true, true}));
        }
    }

    void textIsTextEvenWhereItIsJson() {
        const Folder folder;
        folder.write("in", "hello\n{\"a\":1}\n");
        Engine engine({.device = "cpu", .headless = true});
        runToEnd(engine,
                 chain({"file {\"path\":\"in\",\"format\":\"text\"}", "write_file {\"path\":\"out.jsonl\"}"}),
                 folder.path());
        MILLRACE_COMPARE_ROWS(folder.read("out.jsonl"),
                              test::json("{'value':'hello'}|{'value':'{\\'a\\':1}'}"));
    }

    void offsetsAreLineNumbers() {
        const RawBatch all = open("\na\n \t\r\n\nb\n\n").toEnd().all;
        QCOMPARE(all.topic, "in.jsonl");
        QCOMPARE(all.size(), 2);
        QCOMPARE(all.records[0].offset, 2);
        QCOMPARE(all.records[1].offset, 5);
        QCOMPARE(all.records[1].time, noTime);
    }

    void samplesTheStart() { QCOMPARE(open("a\nb\nc\n", {}, "in", 2).toEnd().values().join(' '), "a b"); }

    void deliversWhatPrecedesAFault() {
        const QStringList many = manyObjects();
        const QByteArray whole = gzipped(many.join('\n').toUtf8());
        SourceReading reading = open(whole.left(whole.size() / 2));
        const QString failure = failureOf([&] { reading.toEnd(); });
        QVERIFY(reading.all.size() > 10'000 && reading.values() == many.first(reading.all.size()));
        MILLRACE_CONTAINS(failure,
                          QString("beyond line %1. Its gzip data is cut short").arg(reading.all.size()));

        MILLRACE_CONTAINS(failureOf([&] { open(whole.chopped(8) + "checksum").toEnd(); }), "damaged");
        MILLRACE_CONTAINS(open(R"([{"a":1},)").toEnd().told(), "never closed");
    }

    void saysWhatItCannotRead() {
        MILLRACE_CONTAINS(failureOf([&] { openFileSource(folder_.path().toStdString(), {}); }),
                          "It is a folder");
        MILLRACE_CONTAINS(failureOf([] { openFileSource("absent.jsonl", {}); }),
                          "absent.jsonl. No such file");
        MILLRACE_CONTAINS(failureOf([&] { open("PK\x03\x04....", {}, "in.csv"); }), "spreadsheet");
        MILLRACE_CONTAINS(failureOf([&] { open(gzipped(gzipped("a,b\n1,2\n"))); }), "gzipped twice");
        MILLRACE_CONTAINS(failureOf([&] { open("", {}, "in.parquet"); }), "does not start as a Parquet file");
        MILLRACE_CONTAINS(failureOf([&] { open(utf16("{}", QStringEncoder::Utf32LE, true)); }), "UTF-32");
    }

    void deliversFromAPipeThatStaysOpen() {
        const std::string path = folder_.filePath("pipe").toStdString();
        QCOMPARE(mkfifo(path.c_str(), 0600), 0);
        QFile pipe(path.c_str());
        QVERIFY(pipe.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
        pipe.write("{\"a\":1}\n{\"a\"");
        SourceReading reading(openFileSource(path, {}));
        reading.until([&] { return reading.all.size() == 1; });
        pipe.write(":2}");
        pipe.close();
        QCOMPARE(reading.toEnd().values().last(), R"({"a":2})");
    }
};

MILLRACE_TEST(FileSourceTest)
#include "file_source_test.moc"
