// Exported jobs, run by Flink's own SQL client, must write what Millrace writes.
#include "tests/support/background_program.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <fmt/ranges.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr int readings = 600;
constexpr int64_t midnight = 1'767'225'600'000;
constexpr std::array sites{"north", "south", "east", "n%w"};

std::string reading(int index, int64_t time) {
    constexpr std::array notes{"null", "\"a\"", "\" b\\\\é \"", "\"12\"", "\"2.5\"", "\"true\"", "\"\""};
    constexpr std::array times{"2026-03-01T23:30:00.25Z",  "2025-12-31 22:15:07", "2026-07-04T01:00:00+05:30",
                               "2026-02-02T20:00:00-0430", "2026-05-06",          "soon"};
    return fmt::format("{{\"http.status\":200,\"ts\":{},\"site\":\"{}\",\"temp\":{:.2f},\"n\":{},\"ok\":{},"
                       "\"note\":{},\"iso\":"
                       "\"{}\",\"place\":{{\"floor\":{}}},\"coords\":[1.5,{}.25]}}",
                       time, sites.at(index % 11 % 4), 50 + index * 37 % 401 * 0.13, index % 15 - 7,
                       index % 5 == 0  ? "null"
                       : index % 3 > 0 ? "true"
                                       : "false",
                       notes.at(index % notes.size()), times.at(index % times.size()), index % 4, index % 9);
}

/// Keys in order, and floats to nine digits.
QString normal(const std::string_view message) {
    QString text;
    const QJsonObject row = QJsonDocument::fromJson(QByteArray::fromStdString(std::string(message))).object();
    for (auto entry = row.begin(); entry != row.end(); ++entry) {
        const double number = entry->toDouble();
        text += entry.key() + '=' +
                (entry->isNull() ? "NULL"
                 : !entry->isDouble()
                     ? '\'' + entry->toVariant().toString() + '\''
                     : QString::number(number + 0.0, 'g',
                                       number == std::floor(number) && std::abs(number) > 1e8 ? 17 : 9)) +
                '\t';
    }
    return text;
}

enum class Holds : uint8_t { Rows, Changes, Snapshot };

/// Of a topic of changes, the rows that remain.
QStringList rowsOf(const std::string& topic, Holds holds) {
    SourceReading reading(brokerConnection(), topic, "beginning", "end");
    const RawBatch& all = reading.toEnd().all;
    QMap<QString, QString> rows;
    for (int32_t row = 0; row < all.size(); ++row) {
        const QString key = QString::fromStdString(std::string(all.key(row).value_or("none")));
        const QString place = holds == Holds::Changes ? key : QString::number(row);
        if (all.records[row].tombstone)
            rows.remove(place);
        else
            rows[place] = normal(all.value(row)) + (holds == Holds::Rows ? key : "");
    }
    QStringList sorted = rows.values();
    sorted.sort();
    return sorted;
}

/// Each column that differs in the first rows that do, so that one run shows every faulty expression.
QString difference(const QStringList& actual, const QStringList& expected) {
    if (actual.size() != expected.size())
        return QString("%1 rows in place of %2, such as %3 for %4")
            .arg(actual.size())
            .arg(expected.size())
            .arg(actual.value(0), expected.value(0));
    QMap<QString, QString> faults;
    for (qsizetype row = actual.size() - 1; row >= 0; --row) {
        const QStringList ours = expected[row].split('\t');
        const QStringList theirs = actual[row].split('\t');
        for (qsizetype column = 0; column < std::max(ours.size(), theirs.size()); ++column)
            if (ours.value(column) != theirs.value(column))
                faults[ours.value(column).section('=', 0, 0)] =
                    theirs.value(column) + " in place of " + ours.value(column) + " at " + ours.front();
    }
    return QStringList(faults.values()).join('\n');
}

} // namespace

class FlinkBrokerTest : public QObject {
    Q_OBJECT

    Folder folder_;
    std::string readings_;
    std::string limits_;

    struct Result {
        std::string ours;
        std::string flinks;
        bool totals = false;
    };
    std::map<std::string, Result> results_;

    /// A branch from the source `in` is `name|stage;stage`. Both engines get a topic for each.
    std::array<Pipeline, 2> pipelines(const std::vector<std::string>& branches) {
        std::vector stages{
            test::json(fmt::format("in=kafka {{'topic': '{}', 'until': 'end'}}", readings_)),
            test::json(fmt::format("limits=kafka {{'topic': '{}', 'until': 'end'}}", limits_))};
        results_.clear();
        for (const std::string& branch : branches) {
            const std::string name = branch.substr(0, branch.find('|'));
            for (const QString& stage : QString::fromStdString(branch.substr(name.size() + 1)).split(';'))
                stages.push_back(test::json(stage.toStdString()));
            const Result& result =
                results_[name] = {createTopic(name), createTopic(name), name.ends_with("totals")};
            stages.push_back(test::json(fmt::format("{}=write_topic {{'topic': '{}', 'key': '{}'}}", name,
                                                    result.ours, name.starts_with("keyed") ? "site" : "")));
        }
        std::array both{chain(stages), chain(stages)};
        for (const auto& [name, result] : results_)
            both[1].find(name)->params["topic"] = result.flinks;
        return both;
    }

    ProgramResult millrace(const QStringList& command, const Pipeline& pipeline,
                           const QStringList& flags = {"-b", brokerAddress().c_str()}) const {
        return runMillrace(command + QStringList{folder_.write("job.json", toJson(pipeline))} + flags);
    }

    void startFlink(QProcess& flink, const std::string& sql) const {
        folder_.write("config.yaml",
                      "execution.target: local\nexecution.attached: true\ntable.dml-sync: "
                      "true\nparallelism.default: 2\n"
                      "taskmanager.memory.network.min: 256mb\ntaskmanager.memory.network.max: 256mb\n"
                      "taskmanager.memory.managed.size: 4gb\nrestart-strategy.type: none\n"
                      "rest.bind-address: 127.0.0.1\njobmanager.bind-host: 127.0.0.1\ntaskmanager.bind-host: "
                      "127.0.0.1\n");
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("FLINK_CONF_DIR", folder_.path().c_str());
        flink.setProcessEnvironment(environment);
        flink.setProcessChannelMode(QProcess::MergedChannels);
        flink.setStandardOutputFile(folder_.write("flink.log", ""));
        const QString logger =
            QDir(qEnvironmentVariable("MILLRACE_KAFKA")).entryInfoList({"slf4j-simple*"}).value(0).filePath();
        flink.start("java", {"-Xmx2g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-XX:+UseSerialGC",
                             "-XX:TieredStopAtLevel=1", "--add-opens=java.base/java.util=ALL-UNNAMED",
                             "--add-opens=java.base/java.lang=ALL-UNNAMED",
                             QString("-Duser.home=") + folder_.path().c_str(),
                             QString("-Djava.io.tmpdir=") + folder_.path().c_str(), "-cp",
                             qEnvironmentVariable("MILLRACE_FLINK") + "/*:" + logger,
                             "org.apache.flink.table.client.SqlClient", "embedded", "-f",
                             folder_.write("job.sql", sql)});
    }

    QString flinksError() const {
        const QString log = QString::fromStdString(folder_.read("flink.log"));
        if (const qsizetype failure = log.indexOf("to FAILED with failure cause"); failure >= 0)
            return log.mid(failure)
                .split('\n')
                .filter(QRegularExpression(R"(^(Caused by|java\.))"))
                .join('\n')
                .right(1'500);
        // The local cluster ends with its job, which may be before the client has asked how that went.
        if (log.contains("MiniCluster is not yet running or has already been shut down"))
            return {};
        return log.contains("[ERROR]") || log.contains("Exception in")
                   ? log.mid(std::max(log.indexOf("[ERROR]"), log.indexOf("Exception in")), 3'000)
                   : "";
    }

    QString faults(bool live) const {
        QString all;
        for (const auto& [name, result] : results_) {
            const QStringList ours = rowsOf(result.ours, result.totals ? Holds::Snapshot : Holds::Rows);
            const Holds holds = !result.totals ? Holds::Rows : live ? Holds::Changes : Holds::Snapshot;
            if (const QString fault =
                    ours.empty() ? "no rows" : difference(rowsOf(result.flinks, holds), ours);
                !fault.isEmpty())
                all += QString::fromStdString(name) + ": " + fault + '\n';
        }
        return all;
    }

    static std::vector<std::string> commonBranches() {
        const std::string hot = "filter<in {'where': 'temp > 60 and ts < 1767300000000'};";
        const std::string coldest =
            "top<in {'value': 'temp', 'n': '2', 'by': ['site'], 'order': 'smallest'};";
        const std::string bySite =
            "group<in {'by': ['site', 'ok'], 'select': ['count(*) as c', 'max(temp) as peak']};";
        const std::string window = "window {'time': 'ts', 'allow_late': '1m', ";
        return {
            "keyed|" + hot +
                "compute {'select': ['temp * 1.8 + 32 as f', 'f - 1 as temp'], 'keep': ['site', 'f', 'temp', "
                "'place.floor']}",
            "tumbling|" + hot + window +
                "'size': '1m', 'by': ['site', 'n > 0 as up'], 'select': ['count(*) as c', 'avg(n) as mean', "
                "'sum(temp) / c as share', 'min(note) as low', 'max(temp) - min(temp) as span', "
                "'count(distinct n) as kinds', "
                "'count_if(ok) as fine', 'round(stddev(temp), 4) as spread', 'sum(n) as total']}",
            "hopping|" + hot +
                "compute {'select': ['ts as moment']};window {'time': 'moment', 'allow_late': '1m', 'size': "
                "'90s', 'every': '30s'}",
            "joined|" + hot +
                "join<filter,limits {'on': ['site'], 'key': ['_key']};compute {'keep': ['ts', 'site', "
                "'most', 'table_n']}",
            "matched|join<filter,limits {'on': ['site'], 'key': ['_key'], 'select': ['most + 1 as most'], "
            "'unmatched': 'drop'};" +
                window + "'size': '2m', 'select': ['count_if(temp > most) as over']}",
            "totals|" + bySite + "filter {'where': 'c > 30'}",
            "grandtotals|group<in {'select': ['sum(n) as total']}",
            "toptotals|group<in {'by': ['n'], 'select': ['count(*) as c']};top {'value': 'abs(n)', 'n': '3'}",
            "rowtotals|" + coldest + "compute {'keep': ['site', 'ts', 'temp', 'rank']}"};
    }

private Q_SLOTS:
    void initTestCase() {
        MILLRACE_REQUIRE_BROKER();
        if (qEnvironmentVariableIsEmpty("MILLRACE_FLINK") && qEnvironmentVariableIsEmpty("CI"))
            QSKIP("This runs Flink: run it through ./dev test, which sets MILLRACE_FLINK");
        readings_ = createTopic("readings", 2);
        Producer producer(brokerConnection(), readings_);
        const std::array headers{RawBatch::Header{"origin", "plant"}};
        for (int index = 0; index < readings; ++index) {
            const int64_t time = midnight + int64_t{index} * 1'000 + index * 7 % 5 * 1'250;
            producer.send({fmt::format("k{}", index % 5), reading(index, time), (midnight + index) * 1'000,
                           index % 2, std::span(headers).first(index % 2)});
        }
        producer.send({.value = "{\"ts\": broken", .partition = 0});
        // These close the windows of a live job. The branches with windows filter them out.
        for (const int32_t partition : {0, 1})
            producer.send({.value = reading(partition, midnight + 80'000'000), .partition = partition});
        producer.flush();
        limits_ = createTopic("limits");
        produce(brokerConnection(), limits_,
                {{test::json("{'most': 1, 'n': 1}"), 0, noTime, "north"},
                 {test::json("{'most': 80, 'n': 2}"), 0, noTime, "south"},
                 {test::json("{'most': 75, 'n': 3}"), 0, noTime, "north"}});
    }

    void aBoundedJobWritesTheSameRows() {
        QFile cases(sourceRoot() + "/tests/app/flink_expressions.txt");
        QVERIFY(cases.open(QIODevice::ReadOnly));
        QStringList lines = QString(cases.readAll()).trimmed().split('\n');
        TextList select{"_offset * 2 + _partition as a"};
        TextList keep{"a"};
        for (qsizetype line = 1; line < lines.size(); ++line) {
            keep.push_back(fmt::format("line{:03}", line + 1));
            select.push_back(lines[line].toStdString() + " as " + keep.back());
        }
        std::vector<std::string> branches = commonBranches();
        branches.emplace_back("expressions|e=compute<in {}");
        branches.emplace_back("twice|window<in {'time': 'ts', 'size': '30s', 'by': ['site']};window {'size': "
                              "'2m', 'select': ['max(n) as most']}");
        branches.emplace_back("merged|a=compute<in {'keep': ['site', 'n']};b=compute<limits {'select': "
                              "['most / 2 as n'], 'keep': ['n']};union<a,b {}");
        branches.emplace_back(
            "shares|sums=group<in {'by': ['site'], 'select': ['sum(temp) as whole']};join<in,sums {'on': "
            "['site']};compute {'select': ['temp / whole as part'], 'keep': ['ts', 'part']}");
        auto both = pipelines(branches);
        for (Pipeline& pipeline : both)
            pipeline.find("e")->params = {{"select", select}, {"keep", keep}};
        const ProgramResult ours = millrace({"run"}, both[0]);
        QVERIFY2(ours.exitCode == 0, qPrintable(ours.err));
        const ProgramResult job = millrace({"export", "flink"}, both[1]);
        QVERIFY2(job.exitCode == 0, qPrintable(job.err));
        QProcess flink;
        startFlink(flink, job.out);
        QVERIFY(flink.waitForFinished(600'000));
        QVERIFY2(flinksError().isEmpty(), qPrintable(flinksError()));
        const QString found = faults(false);
        QVERIFY2(found.isEmpty(), qPrintable(found));
    }

    void aLiveJobWritesTheSameRows() {
        folder_.write("names.jsonl",
                      test::json("{'site': 'east', 'name': 'Dawn'}\n{'site': 'north', 'name': 'Pole'}\n"));
        std::vector<std::string> branches = commonBranches();
        branches.emplace_back(
            "sessions|window<filter {'time': 'ts', 'allow_late': '1m', 'gap': '4s', 'by': ['site']}");
        branches.push_back(
            "ended|past=kafka {'topic': '" + readings_ +
            "', 'until': 'end'};names=file {'path': 'names.jsonl'};"
            "join<past,names {'on': ['site']};window {'time': 'ts', 'gap': '5s', 'by': ['name']}");
        auto [bounded, live] = pipelines(branches);
        QCOMPARE(millrace({"run"}, bounded).exitCode, 0);
        for (const char* source : {"in", "limits"})
            live.find(source)->params.erase("until");
        const ProgramResult job = millrace({"export", "flink"}, live);
        QVERIFY2(job.exitCode == 0, qPrintable(job.err));
        MILLRACE_CONTAINS(job.out.c_str(), "WATERMARK FOR");
        QProcess flink;
        startFlink(flink, job.out);
        QString found = "not started";
        for (const QDeadlineTimer deadline(180'000);
             !found.isEmpty() && !deadline.hasExpired() && !flink.waitForFinished(4'000);)
            found = faults(true);
        flink.kill();
        flink.waitForFinished();
        QVERIFY2(flinksError().isEmpty(), qPrintable(flinksError()));
        QVERIFY2(found.isEmpty(), qPrintable(found));
    }

    void everyStageWithoutAnEquivalentIsNamed() {
        const Pipeline pipeline = pipelines(
            {"out|odd=anomaly<in {'value': 'temp'};text=compute {'select': ['hex(site) as h']};"
             "last=group {'by': ['h'], 'select': ['last(temp) as t']}",
             "other|hop=window<in {'size': '1m', 'every': '25s'}", "whole|all=filter<in {'where': 'ok'}"})[1];
        const ProgramResult job = millrace({"export", "flink"}, pipeline);
        QCOMPARE(job.exitCode, 2);
        QCOMPARE(job.out, "");
        for (const char* words :
             {"Stage odd: Anomaly has no equivalent", "Stage last: The aggregate last",
              "Stage hop: In Flink, a window's size", "Stage text: hex(string) has no equivalent",
              "Stage whole: The column coords has the type list"})
            MILLRACE_CONTAINS(job.err, words);
    }

    void timesThatFlinkCannotReadAreRefused() {
        folder_.write("log.jsonl", test::json("{'at': '02/Jan/2026:15:04:05 +0000'}\n"));
        const ProgramResult job = millrace(
            {"export", "flink"}, chain({test::json("file {'path': 'log.jsonl'}"),
                                        test::json("window {'time': 'at', 'size': '1m'}"), "table {}"}));
        QCOMPARE(job.exitCode, 2);
        MILLRACE_CONTAINS(job.err, "The times in at are spelled as in 02/Jan/2026");
    }

    void withoutAClusterTypesAreGuessedAndNoSecretIsWritten() {
        const Pipeline pipeline = chain(
            {test::json("kafka {'topic': 't'}"), test::json("filter {'where': 'temp > 70 and ok'}"),
             test::json(
                 "w=window {'time': 'ts', 'size': '1m', 'by': ['site'], 'select': ['max(load) as peak']}"),
             test::json("write_topic {'topic': 'u'}"), test::json("plot=table<w {}")});
        const ProgramResult job =
            millrace({"export", "flink"}, pipeline,
                     {"-b", brokerAddress().c_str(), "-X", "security.protocol=SASL_PLAINTEXT", "-X",
                      "sasl.mechanism=PLAIN", "-X", "sasl.username=u", "-X", "sasl.password=never-Zq81"});
        QVERIFY2(job.exitCode == 0, qPrintable(job.err));
        for (const char* words :
             {"`temp` DOUBLE", "`ok` BOOLEAN", "`load` DOUBLE", "`site` STRING", "guessed from their use",
              "Stage plot is left out", "'properties.sasl.mechanism' = 'PLAIN'"})
            MILLRACE_CONTAINS(job.out.c_str(), words);
        QVERIFY(!(job.out.c_str() + job.err).contains("Zq81"));
    }
};

MILLRACE_TEST(FlinkBrokerTest)
#include "flink_broker_test.moc"
