// The cases that casebook.py writes, through `millrace run` on each device.
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

using namespace millrace::test;

namespace {

QString spell(const QJsonValue& value) {
    return QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact).left(200);
}

/// The tolerance is relative, and absolute below 1.
QString difference(const QJsonValue& actual, const QJsonValue& expected, double tolerance) {
    if (expected.isArray() && actual.isArray()) {
        const QJsonArray have = actual.toArray();
        const QJsonArray want = expected.toArray();
        if (have.size() != want.size())
            return QString(" has %1 items, not %2").arg(have.size()).arg(want.size());
        for (qsizetype index = 0; index < want.size(); ++index)
            if (const QString found = difference(have[index], want[index], tolerance); !found.isEmpty())
                return QString("[%1]%2").arg(index).arg(found);
        return {};
    }
    if (expected.isObject() && actual.toObject().keys() == expected.toObject().keys()) {
        for (const QString& key : expected.toObject().keys())
            if (const QString found = difference(actual[key], expected[key], tolerance); !found.isEmpty())
                return '.' + key + found;
        return {};
    }
    const bool close = actual.isDouble() && expected.isDouble() &&
                       std::abs(actual.toDouble() - expected.toDouble()) <=
                           tolerance * std::max(1.0, std::abs(expected.toDouble()));
    return close || actual == expected ? QString() : " is " + spell(actual) + ", not " + spell(expected);
}

} // namespace

class ModelCasesTest : public QObject {
    Q_OBJECT

    Folder folder_;

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_DUCKDB(); }

    void givesTheAnswer_data() {
        QTest::addColumn<QJsonObject>("book");
        const std::string cases = runPython("tests/app/models/casebook.py", {folder_.path().c_str()});
        for (const auto& entry : QJsonDocument::fromJson(cases.c_str()).array())
            QTest::newRow(qPrintable(entry.toObject()["name"].toString())) << entry.toObject();
    }

    void givesTheAnswer() {
        QFETCH(QJsonObject, book);
        const QString pipeline = (folder_.path() / book["pipeline"].toString().toStdString()).c_str();
        std::vector<QStringList> ways{{"--device", "cpu", "--batch-rows", "3"}};
        for (const std::string& device : availableDevices())
            if (book["code"] == 0)
                ways.push_back({"--device", device.c_str()});
        for (const QStringList& way : ways) {
            const ProgramResult result = runMillrace(QStringList{"run", pipeline} + way);
            QVERIFY2(result.exitCode == book["code"].toInt(), qPrintable(way.join(' ') + ": " + result.err));
            for (const auto& words : book["says"].toArray())
                MILLRACE_CONTAINS(result.err, words.toString());
            if (book["code"] != 0)
                continue;
            const QByteArray rows =
                '[' + QByteArray::fromStdString(result.out).trimmed().replace('\n', ',') + ']';
            const QString found = difference(QJsonDocument::fromJson(rows).array(), book["expected"],
                                             book["tolerance"].toDouble());
            QVERIFY2(found.isEmpty(), qPrintable(way.join(' ') + ": rows" + found));
        }
    }
};

MILLRACE_TEST(ModelCasesTest)
#include "model_cases_test.moc"
