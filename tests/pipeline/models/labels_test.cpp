#include "pipeline/models/labels.h"
#include "tests/support/test.h"

#include <fmt/ranges.h>

using namespace millrace;

class LabelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reads_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& text, const QString& expected) {
            QTest::newRow(name) << text << expected;
        };
        row("lines", "cat\ntraffic light\n\n", "cat|traffic light");
        row("from Windows",
            "\xEF\xBB\xBF"
            "cat\r\ndog",
            "cat|dog");
        row("a gap", "cat\n\ndog\n", "cat|1|dog");
        row("numbered", "0,tench, Tinca tinca\n2,shark\n", "tench, Tinca tinca|1|shark");
        row("numbered with spaces", "0 Class A\n1 Class B\n", "Class A|Class B");
        row("names that start with numbers", "30 km/h\n50 km/h\n", "30 km/h|50 km/h");
        row("digits", "0\n1\n", "0|1");
        row("WordNet", "n01440764 tench\nn01443537 goldfish\n", "tench|goldfish");
        row("an array", "[\"a\", \"b\"]", "a|b");
        row("an object", "{\"1\": [\"n02\", \"b\"], \"0\": \"a\"}", "a|b");
        row("a dict", "{0: 'it\\'s', 1: \"b\"}", "it's|b");
        row("pasted", "```json\n// classes\n[\"a\"]\n```\n", "a");
        row("nothing", " \n", "It has no names.");
        row("twice", "0,a\n0,b\n", "It names class 0 twice.");
        row("a cut array", "[\"a\", \"b", "It starts as a JSON array, but is not valid JSON.");
        row("a cut dict", "{0: 'a', 1: 'b",
            "It starts as JSON or a Python dict, but breaks off after 1 names.");
        row("turned round", "{\"cat\": 0}", "Its entry \"cat\" is not a class's number with its name.");
        row("UTF-16", QByteArray("c\0a\0t\0", 6), "It is not UTF-8 text.");
        row("a huge number", "0,a\n99999999999,b", "It names class 99999999999, and the most is 999999.");
    }

    void reads() {
        QFETCH(QByteArray, text);
        QFETCH(QString, expected);
        try {
            QCOMPARE(fmt::format("{}", fmt::join(parseLabels(text.toStdString()), "|")).c_str(), expected);
        } catch (const std::invalid_argument& error) {
            QCOMPARE(error.what(), expected);
        }
    }
};

MILLRACE_TEST(LabelsTest)
#include "labels_test.moc"
