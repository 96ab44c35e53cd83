#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/reading/json_reader.h"
#include "pipeline/formats/schemas/avro/avro_schema.h"
#include "pipeline/formats/writing/avro_writer.h"
#include "tests/support/test.h"

#include <random>

using namespace millrace;

namespace {

/// The bytes in hex, or the fault. In both arguments `'` stands for a double quote.
QString encoded(QString schema, QString json) {
    DatumTree tree;
    std::string bytes;
    auto fault = JsonReader().read(json.replace('\'', '"').toStdString(), tree);
    if (!fault)
        fault = appendAvro(bytes, AvroSchema(schema.replace('\'', '"').toStdString()).types(), tree.root());
    return fault ? QString::fromStdString(fault->text()) : QByteArray::fromStdString(bytes).toHex(' ');
}

const QString record =
    "{'type':'record','name':'test','fields':[{'name':'a','type':'long'},{'name':'b','type':'string'}]}";
const QString decimal = "{'type':'bytes','logicalType':'decimal','precision':30,'scale':2}";
const QString millis = "{'type':'long','logicalType':'timestamp-millis'}";
const QString suit = "{'type':'enum','name':'E','symbols':['A','B']}";

} // namespace

class AvroWriterTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void encodes_data() {
        QTest::addColumn<QString>("schema");
        QTest::addColumn<QString>("json");
        QTest::addColumn<QString>("expected");
        int count = 0;
        const auto row = [&](const QString& schema, const QString& json, const QString& expected) {
            QTest::addRow("%d", ++count) << schema << json << expected;
        };
        // The first six are the examples in Avro's specification.
        row("'long'", "-64", "7f");
        row("'int'", "64", "80 01");
        row(record, "{'b':'foo','a':27}", "36 06 66 6f 6f");
        row("{'type':'array','items':'long'}", "[3,27]", "04 06 36 00");
        row("['null','string']", "null", "00");
        row("['null','string']", "'a'", "02 02 61");
        row("['double','null']", "null", "02");
        row("['double','long']", "1", "02 02");
        row("['null','float']", "1", "02 00 00 80 3f");
        row("{'type':'map','values':'boolean'}", "{'a':true}", "02 02 61 01 00");
        row(suit, "'B'", "02");
        row("'bytes'", "'//4AQQ=='", "08 ff fe 00 41");
        row(decimal, "12.34", "04 04 d2");
        row(decimal, "-12.340", "04 fb 2e");
        row(decimal, "1.28", "04 00 80");
        row(decimal, "-1.28", "02 80");
        row("{'type':'fixed','name':'F','size':3,'logicalType':'decimal','precision':4,'scale':1}", "-1",
            "ff ff f6");
        row(millis, "'2023-11-14T22:13:20.123Z'", "f6 a1 ab fe f9 62");
        row("{'type':'int','logicalType':'date'}", "'2024-10-04'", "c0 b8 02");
        row("{'type':'int','logicalType':'time-millis'}", "'00:00:00.064'", "80 01");

        row("'int'", "2147483648", "The value takes int, not 2147483648.");
        row("'float'", "1e300", "The value takes float, not 1e300.");
        row(decimal, "0.125", "The value takes a number with up to 2 decimals, not 0.125.");
        row(suit, "1", "The value takes A or B, not 1.");
        row(record, "{'a':1}", "The field b is missing.");
        row(record, "{'a':1,'b':'','c':2}", "The schema has no field c.");
        row("['null'," + record + "]", "{'a':1.5,'b':''}", "a takes long, not 1.5.");
    }
    void encodes() {
        QFETCH(QString, schema);
        QFETCH(QString, json);
        QFETCH(QString, expected);
        QCOMPARE(encoded(schema, json), expected);
    }

    void decimalsOfAnySizeDecodeAsTheyWereWritten() {
        const AvroSchema schema(QString(decimal).replace('\'', '"').toStdString());
        std::mt19937 random(3);
        for (int trial = 0; trial < 500; ++trial) {
            std::string number = (random() % 2 == 0 ? "-" : "") + std::to_string(1 + random() % 9);
            for (auto digits = 2 + random() % 28; digits > 0; --digits)
                number += (digits == 2 ? "." : "") + std::to_string(random() % 10);
            DatumTree tree;
            QVERIFY(!schema.decode(
                QByteArray::fromHex(encoded(decimal, number.c_str()).toLatin1()).toStdString(), {}, tree));
            QCOMPARE(toJson(tree.root()), number);
        }
    }
};

MILLRACE_TEST(AvroWriterTest)
#include "avro_writer_test.moc"
