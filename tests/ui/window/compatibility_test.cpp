// The files of tests/compatibility/ open whole.
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/graph/stage_type.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/alerts/alert_notifier.h"
#include "ui/learn/lessons/lesson_library.h"
#include "ui/plots/axis_text.h"
#include "ui/theme/theme.h"
#include "ui/window/file_actions.h"
#include "ui/window/menus.h"

#include <QComboBox>
#include <QDir>
#include <QJsonDocument>

using namespace millrace;
using namespace millrace::test;

namespace {

QString fixture(const char* name) {
    return sourceRoot() + "/tests/compatibility/v1/" + name;
}

QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

std::string expectedRows() {
    return duckdb("select time_bucket(interval 1 minute, epoch_ms(ts)) as window_start, window_start + "
                  "interval 1 minute as "
                  "window_end, sensor, count(*) as n, avg(temp * 1.8 + 32) as mean from read_json('" +
                  fixture("readings.jsonl").toStdString() + "') where temp > 70 group by all order by 1, 3");
}

} // namespace

class CompatibilityTest : public QObject {
    Q_OBJECT

    Folder folder_;

private Q_SLOTS:
    // First, since some settings are read only once.
    void theSettingsApply() {
        QCoreApplication::setOrganizationName("millrace");
        QCoreApplication::setApplicationName("millrace");
        const QString settings = qEnvironmentVariable("XDG_CONFIG_HOME") + "/millrace/millrace.conf";
        QDir().mkpath(QFileInfo(settings).path());
        QVERIFY(QFile::copy(fixture("millrace.conf"), settings));
        restoreTheme();
        QCOMPARE(Theme::instance().mode(), Theme::Mode::Dark);
        QCOMPARE(viewTimeSpec(), Qt::LocalTime);
        QVERIFY(!AlertNotifier::enabled());
        QVERIFY(LessonEntry{":/lessons/gpu/1-threads"}.isDone());
        Workbench workbench;
        QCOMPARE(workbench.historyLimit(), 128'000'000);
        const MainWindow window(&workbench);
        QCOMPARE(window.files()->recent(), (QStringList{"/data/pipeline.json", "/data/run.millcap"}));
        QVERIFY(window.findChild<QComboBox*>("clusterChooser")->findText("localhost:9092") >= 0);
    }

    void thePipelineOpensAndSavesWithNothingLost() {
        User user;
        QVERIFY(user.window.files()->open(fixture("pipeline.json")));
        const QString copy = (folder_.path() / "copy.json").c_str();
        user.workbench.save(copy);
        QCOMPARE(QJsonDocument::fromJson(contentOf(copy))["stages"],
                 QJsonDocument::fromJson(contentOf(fixture("pipeline.json")))["stages"]);
        QCOMPARE(user.pipeline().title, "Hot sensors");
    }

    void thePipelineMeansTheSame() {
        MILLRACE_REQUIRE_DUCKDB();
        Pipeline pipeline = loadPipeline(fixture("pipeline.json").toStdString());
        // The file stands in for the topic, whose keys were the sensors.
        *pipeline.find("in") = {"in", "compute", {"file"}, {{"select", "sensor as _key"}}};
        pipeline.stages.push_back({"file", "file", {}, {{"path", fixture("readings.jsonl").toStdString()}}});
        Engine engine({.device = "cpu"});
        QCOMPARE(runToEnd(engine, pipeline, folder_.path())->failure, "");
        MILLRACE_COMPARE_ROWS(folder_.read("out.jsonl"), expectedRows());
    }

    void theCapturePlays() {
        MILLRACE_REQUIRE_DUCKDB();
        User user;
        QVERIFY(user.window.files()->open(fixture("run.millcap")));
        const auto table = [&]() -> const TableData* {
            const auto& stages = user.workbench.snapshot()->stages;
            return stages.contains("rows") && stages.at("rows").view
                       ? std::get_if<TableData>(&stages.at("rows").view->content)
                       : nullptr;
        };
        WAIT_UNTIL(table() != nullptr && table()->rows.rows > 0);
        QCOMPARE(user.workbench.snapshot()->historyMessages, 24);
        std::string rows;
        for (int32_t row = 0; row < table()->rows.rows; ++row) {
            JsonRows(table()->rows.columns).append(rows, row);
            rows += '\n';
        }
        MILLRACE_COMPARE_ROWS(rows, expectedRows());
    }

    void everyNameIsStillKnown() {
        const QStringList lines = QString(contentOf(fixture("names.txt"))).trimmed().split('\n');
        QVERIFY(lines.size() > 100);
        for (const QString& line : lines) {
            const QStringList words = line.section(' ', 1).split('|');
            const StageType* type = findStageType(line.section(' ', 0, 0).toStdString());
            const ParamType* param = type != nullptr ? type->param(words.front().toStdString()) : nullptr;
            QVERIFY2(param != nullptr, qPrintable(line));
            for (const QString& choice : words.mid(1))
                QVERIFY2(std::ranges::count(param->choices, choice.toStdString()) == 1, qPrintable(line));
        }
    }
};

MILLRACE_TEST(CompatibilityTest)
#include "compatibility_test.moc"
