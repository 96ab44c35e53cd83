// What becomes of a CSV or Parquet file whose columns change, when there is or is not time to rewrite it.
#include "pipeline/formats/writing/parted_file.h"
#include "pipeline/formats/writing/row_writer.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QDir>
#include <QRegularExpression>
#include <fmt/format.h>

#include <csignal>
#include <fstream>

#include <sys/resource.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr int32_t many = 300'000; ///< Over 4 MB, in either format.

/// Rows `from` and on. The text has quotes, a comma and a line break, and compresses badly.
HostTable numbered(int32_t from, int32_t count, const std::vector<std::string>& late = {}) {
    HostTable table{count, {{"i", Type::Int64}, {"text", Type::String}}};
    for (const std::string& name : late)
        table.columns.emplace_back(name, Type::Int64);
    for (int64_t i = from; i < from + count; ++i)
        for (HostColumn& column : table.columns)
            if (column.type == Type::Int64)
                column.appendInteger(i);
            else
                column.appendText(fmt::format("\"{}\",\n{}", i * 2'654'435'761, i * i * 7'919));
    return table;
}

/// As a disk with no room for a larger file.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit small{bytes, before_.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
    }
    FileSizeLimit(const FileSizeLimit&) = delete;
    FileSizeLimit& operator=(const FileSizeLimit&) = delete;
    ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

private:
    rlimit before_{};
};

struct Output {
    std::string format;
    Folder folder{};
    Deadline deadline{};

    std::filesystem::path path() const { return folder.path() / ("out." + format); }
    std::unique_ptr<RowWriter> open(const std::filesystem::path& target) const {
        const Patience patience(deadline, false, {});
        return format == "csv" ? makeCsvWriter(target, true, false, patience)
                               : makeParquetWriter(target, patience);
    }
    void runOutOfTime() const { deadline.setIn({}); }
    QString files() const {
        return QDir(folder.path().c_str()).entryList(QDir::Files).join(' ').replace(format.c_str(), "x");
    }
    /// DuckDB counts the rows that are whole and in their place, and those that have the late column.
    std::string counts(const std::string& files) const {
        return duckdb(fmt::format(
            "select count(*) as n, count(*) filter (i = place and text = '\"' || i * 2654435761 || '\",' || "
            "chr(10) || i * i * 7919) as whole, count(*) filter (late = i) as late from (select *, "
            "row_number() over () - 1 as place from read_{}('{}', union_by_name = true))",
            format, (folder.path() / files).string()));
    }
};

std::string expected(int32_t all, int32_t late) {
    return fmt::format("{{\"n\":{0},\"whole\":{0},\"late\":{1}}}", all, late);
}

} // namespace

class PartedFileTest : public QObject {
    Q_OBJECT

    static std::string format() {
        QFETCH_GLOBAL(QString, format);
        return format.toStdString();
    }

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<QString>("format");
        QTest::newRow("csv") << "csv";
        QTest::newRow("parquet") << "parquet";
    }
    void init() { MILLRACE_REQUIRE_DUCKDB(); }

    void isRewrittenDuringTheRunSoThatClosingNeedsNoTime() {
        const Output out{format()};
        const auto writer = out.open(out.path());
        std::filesystem::permissions(out.path(), std::filesystem::perms(0640));
        writer->write(numbered(0, many));
        QVERIFY(!writer->hasChores());
        writer->write(numbered(many, 5, {"late"}));
        QVERIFY(writer->hasChores());
        writer->poll();
        QVERIFY(!writer->hasChores());
        writer->write(numbered(many + 5, 2, {"late"}));
        out.runOutOfTime();
        writer->close();
        QCOMPARE(out.files(), "out.x");
        QCOMPARE(std::filesystem::status(out.path()).permissions(), std::filesystem::perms(0640));
        MILLRACE_COMPARE_ROWS(out.counts(out.path()), expected(many + 7, 7));
    }

    void aStopLeavesEveryRowInSoundPartsAndNamesThem() {
        const Output out{format()};
        out.folder.write("out.part2." + out.format, "of an earlier run");
        auto writer = out.open(out.path());
        writer->write(numbered(0, many));
        out.runOutOfTime();
        writer->write(numbered(many, 5, {"late"}));
        writer->poll();
        MILLRACE_CONTAINS(failureOf([&] { writer->close(); }), "Stopped before the parts of");
        MILLRACE_CONTAINS(
            writer->salvage().c_str(),
            fmt::format("/out.part3.{0} and out.part4.{0}, whose columns differ.", out.format).c_str());
        writer.reset();
        QCOMPARE(out.files(), "out.part2.x out.part3.x out.part4.x");
        QCOMPARE(out.folder.read("out.part2." + out.format), "of an earlier run");
        MILLRACE_COMPARE_ROWS(out.counts("out.part[34].*"), expected(many + 5, 5));
    }

    void aSmallFileIsJoinedHoweverLateItIs() {
        const Output out{format()};
        const auto writer = out.open(out.path());
        // Parquet fixes its columns with its first row group.
        const int32_t first = out.format == "csv" ? 10 : 123'000;
        writer->write(numbered(0, first));
        out.runOutOfTime();
        writer->write(numbered(first, 5, {"late"}));
        writer->close();
        QCOMPARE(out.files(), "out.x");
        MILLRACE_COMPARE_ROWS(out.counts(out.path()), expected(first + 5, 5));
    }

    void writingGoesOnWhenThereIsNoRoomToRewrite() {
        const Output out{format()};
        const auto writer = out.open(out.path());
        writer->write(numbered(0, many));
        writer->write(numbered(many, 50'000, {"late"}));
        {
            const FileSizeLimit limit(std::filesystem::file_size(out.path()) + 100'000);
            writer->poll();
        }
        QCOMPARE(out.files(), "out.x out.part2.x");
        MILLRACE_CONTAINS(writer->warning().c_str(), "the latest rows are in out.part2.");
        QVERIFY(!writer->hasChores());
        writer->write(numbered(many + 50'000, 2, {"late"}));
        writer->write(numbered(many + 50'002, 2, {"later"}));
        writer->close();
        QCOMPARE(out.files(), "out.x");
        QCOMPARE(writer->warning(), "");
        MILLRACE_COMPARE_ROWS(out.counts(out.path()), expected(many + 50'004, 50'002));
    }

    void aStopCutsARewriteShortAndLeavesNoDraft() {
        const Output out{format()};
        PartedFile file(out.path(), {}, {out.deadline, false, {}});
        std::ofstream(file.lastPart()) << std::string(5 << 20, 'a');
        file.addPart();
        bool wentOn = false;
        QVERIFY(!file.tryToJoin([&](auto, const auto&, const PartedFile::GoOn& goOn) {
            goOn();
            wentOn = true;
            out.runOutOfTime();
            goOn();
        }));
        QVERIFY(wentOn);
        QCOMPARE(out.files(), "out.x out.part2.x");
    }

    void whatAStreamDidNotGetIsKept() {
        const Output out{format()};
        auto writer = out.open("/dev/null");
        writer->write(numbered(0, many, {"late"}));
        out.runOutOfTime();
        QCOMPARE(failureOf([&] { writer->close(); }), "Stopped before all had gone to /dev/null.");
        const std::filesystem::path kept = QRegularExpression("^Its rows are in (.+)\\.$")
                                               .match(writer->salvage().c_str())
                                               .captured(1)
                                               .toStdString();
        writer.reset();
        std::filesystem::copy(kept, out.path());
        std::filesystem::remove(kept);
        QVERIFY(std::filesystem::remove(kept.parent_path()));
        MILLRACE_COMPARE_ROWS(out.counts(out.path()), expected(many, many));
    }

    void aWriterThatIsDroppedLeavesNoParts() {
        const Output out{format()};
        auto writer = out.open(out.path());
        writer->write(numbered(0, many));
        writer->write(numbered(many, many, {"late"}));
        QCOMPARE(out.files(), "out.x out.part2.x");
        writer.reset();
        QCOMPARE(out.files(), "out.x");
    }

    void parquetThatFailsSaysWhatIsKept() {
        Output out{"parquet"};
        const auto writer = out.open(out.path());
        writer->write(numbered(0, many));
        const FileSizeLimit limit(std::filesystem::file_size(out.path()) + 100'000);
        MILLRACE_CONTAINS(failureOf([&] { writer->write(numbered(many, 2 * many, {"late"})); }),
                          "File too large");
        MILLRACE_CONTAINS(writer->salvage().c_str(), "only the first 300000 rows are kept.");
        QCOMPARE(out.files(), "out.x");
        MILLRACE_COMPARE_ROWS(duckdb(fmt::format("select count(*) as n from '{}'", out.path().string())),
                              "{\"n\":300000}");
    }
};

MILLRACE_TEST(PartedFileTest)
#include "parted_file_test.moc"
