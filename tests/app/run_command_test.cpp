#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

using namespace millrace;

class RunCommandTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    test::ProgramResult run(const std::string& input, const QStringList& flags = {}) {
        folder_.write("in.jsonl", input);
        Pipeline pipeline =
            test::chain({R"(in=file {"path": "in.jsonl"})", R"(hot=filter {"where": "temp > 70"})",
                         R"(out=write_file {"path": "-"})"});
        pipeline.stages.push_back({"unfinished", "time_series", {"in"}});
        return test::runMillrace(QStringList{"run", folder_.write("p.json", toJson(pipeline))} + flags);
    }

    static std::string withLateColumn() {
        std::string input = "{\"temp\":71,\"s\":\"a,\\\"b\\\"\\nc\"}\n";
        for (int row = 0; row < 1'500; ++row)
            input += "{\"temp\":0}\n";
        return input + "{\"temp\":72.5,\"s\":\"\",\"late\":[1,2]}\n";
    }

private Q_SLOTS:
    void badMessagesAreListedAndTheRunSucceeds() {
        const auto result = run("{\"temp\":71}\n{\"temp\x1b[2J\n{\"temp\":60}\n",
                                {"--stats", folder_.write("stats.json", "")});
        QCOMPARE(result.exitCode, 0);
        QCOMPARE(result.out, "{\"temp\":71}\n");
        QVERIFY2(result.err.contains("in: partition 0, offset 2: Not JSON"), qPrintable(result.err));
        QVERIFY(!result.err.contains('\x1b'));
        const QJsonObject stats = QJsonDocument::fromJson(folder_.read("stats.json").c_str()).object();
        QCOMPARE(stats["messages"].toInt(), 3);
        QCOMPARE(stats["problems"].toInt(), 1);
        QCOMPARE(stats["stages"]["hot"]["rows_out"].toInt(), 1);
    }

    void exitCodes_data() {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<int>("code");
        QTest::addColumn<QString>("says");
        const auto set = [](const char* setting) { return QStringList{"--set", setting}; };
        QTest::newRow("syntax") << set("hot.where=temp > > 1") << 2 << "temp > > 1\n           ^";
        QTest::newRow("never seen") << set("hot.where=tmep > 1") << 2 << "Did you mean temp?";
        QTest::newRow("wrong type") << set("hot.where=temp like 'a'") << 2 << "Stage hot, where";
        QTest::newRow("no stage") << set("cold.where=1") << 2 << "no stage cold";
        QTest::newRow("no value") << set("hot") << 2 << "ID.PARAM=VALUE";
        QTest::newRow("over its input") << set("out.path=./in.jsonl") << 2 << "Stage in reads";
        QTest::newRow("over its pipeline") << set("out.path=p.json") << 2 << "overwrite the pipeline";
        QTest::newRow("stats over its input")
            << QStringList{"--stats", (folder_.path() / "in.jsonl").c_str()} << 2 << "stage in uses";
        QTest::newRow("no device") << QStringList{"--device", "tpu"} << 2 << "tpu";
        QTest::newRow("no rows") << QStringList{"--batch-rows", "0"} << 2 << "--batch-rows";
        QTest::newRow("no time to stop") << QStringList{"--stop-within", "1"} << 2 << "--stop-within";
        QTest::newRow("no input") << set("in.path=gone.jsonl") << 1 << "gone.jsonl";
        QTest::newRow("no folder") << set("out.path=gone/out.jsonl") << 1 << "gone/out.jsonl";
        QTest::newRow("disk full") << set("out.path=/dev/full") << 1 << "No space left";
    }

    void exitCodes() {
        QFETCH(QStringList, flags);
        QFETCH(int, code);
        QFETCH(QString, says);
        const auto result = run("{\"temp\":71}\n", flags);
        QVERIFY2(result.err.contains(says), qPrintable(result.err));
        QCOMPARE(result.exitCode, code);
        QCOMPARE(result.out, "");
        QCOMPARE(folder_.read("in.jsonl"), "{\"temp\":71}\n");
    }

    void anEmptyInputIsNoError() {
        const auto result = run("");
        QCOMPARE(result.exitCode, 0);
        QCOMPARE(result.out, "");
    }

    void aSourceThatFailsLeavesTheOldOutput() {
        folder_.write("old.jsonl", "precious");
        QCOMPARE(run("", {"--set", "in.path=gone.jsonl", "--set", "out.path=old.jsonl"}).exitCode, 1);
        QCOMPARE(folder_.read("old.jsonl"), "precious");
    }

    void csvGainsAColumnThatComesLate() {
        const std::string expected = "temp,s,late\n71,\"a,\"\"b\"\"\nc\",\n72.5,\"\",\"[1,2]\"\n";
        QCOMPARE(run(withLateColumn(), {"--set", "out.format=csv"}).out, expected);
        QCOMPARE(run(withLateColumn(), {"--set", "out.path=late.csv"}).exitCode, 0);
        QCOMPARE(folder_.read("late.csv"), expected);
        QCOMPARE(run("{\"temp\":0}\n", {"--set", "out.format=csv"}).out, "temp\n");
    }

    void longTextInManyOverlappingWindowsFits() {
        std::string input;
        for (int t = 0; t < 104; ++t)
            input += "{\"t\":" + std::to_string(t) + ",\"s\":\"" + std::string(10'000, 'x') + "\"}\n";
        folder_.write("in.jsonl", input);
        const Pipeline pipeline = test::chain(
            {R"(file {"path": "in.jsonl"})",
             R"json(window {"time": "t", "size": "1h", "every": "1s", "select": ["length(last(s)) as size"]})json",
             R"(group {"by": ["size"]})", R"(write_file {"path": "-"})"});
        const auto result = test::runMillrace({"run", folder_.write("p.json", toJson(pipeline))});
        QVERIFY2(result.out == "{\"size\":10000,\"n\":3703}\n", qPrintable(result.err));
    }

    void aLiveRunWritesTotalsAndStopsCleanly() {
        const Pipeline pipeline = test::chain({R"(kafka {"topic": "sensors", "cluster": "playground"})",
                                               "group", R"(write_file {"path": "-"})"});
        QProcess process;
        process.start(QCoreApplication::applicationDirPath() + "/millrace",
                      {"run", folder_.write("live.json", toJson(pipeline))});
        QByteArray out;
        while (out.count('\n') < 2 && process.waitForReadyRead(120'000))
            out += process.readAllStandardOutput();
        process.terminate();
        QVERIFY(process.waitForFinished(120'000));
        QCOMPARE(process.exitCode(), 0);
        const QByteArrayList lines = (out + process.readAllStandardOutput()).trimmed().split('\n');
        QVERIFY(lines.size() >= 2);
        QVERIFY(QJsonDocument::fromJson(lines.last())["n"].toInt() >
                QJsonDocument::fromJson(lines.first())["n"].toInt());
        QVERIFY(process.readAllStandardError().contains("Stopped after"));
    }

    void stagesListsEveryType() {
        QStringList types;
        for (const auto& stage :
             QJsonDocument::fromJson(test::runMillrace({"stages", "--json"}).out.c_str()).array())
            types << stage.toObject()["type"].toString();
        const std::string text = test::runMillrace({"stages"}).out;
        for (const char* type :
             {"kafka", "file", "filter", "compute", "window", "group", "write_file", "time_series"}) {
            QVERIFY2(types.contains(type), type);
            QVERIFY2(text.find(std::string(type) + "  ") != std::string::npos, type);
        }
    }
};

MILLRACE_TEST(RunCommandTest)
#include "run_command_test.moc"
