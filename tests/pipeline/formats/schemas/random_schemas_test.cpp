#include "pipeline/formats/schemas/avro/avro_schema.h"
#include "pipeline/formats/schemas/protobuf/protobuf_schema.h"
#include "pipeline/formats/writing/row_writer.h"
#include "tests/pipeline/formats/schemas/schema_checks.h"

#include <QtEndian>

#include <map>

namespace millrace::test {
namespace {

/// With keys in order, and only the last of those that repeat.
std::string sortedJson(Datum value) {
    if (value.kind() < DatumKind::List)
        return toJson(value);
    std::string text;
    std::map<std::string_view, Datum> fields;
    for (const Datum inner : value) {
        if (value.kind() == DatumKind::List)
            text.append(text.empty() ? "" : ",").append(sortedJson(inner));
        else
            fields[inner.key()] = inner;
    }
    for (const auto& [key, field] : fields) {
        appendJsonString(text.append(text.empty() ? "" : ","), key);
        text.append(":").append(sortedJson(field));
    }
    return value.kind() == DatumKind::List ? "[" + text + "]" : "{" + text + "}";
}

} // namespace

class RandomSchemasTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_PYTHON(); }

    void avroAgreesWithFastavro() {
        const QJsonArray cases = casesOf("random_avro.py");
        QCOMPARE(cases.size(), 200);
        DatumTree tree;
        for (const QJsonValue one : cases) {
            const AvroSchema schema(one["schema"].toString().toStdString());
            QCOMPARE(schema.canonicalForm().c_str(), one["canonical"].toString());
            QCOMPARE(schema.fingerprint, qbswap(one["fingerprint"].toString().toULongLong(nullptr, 16)));
            for (const QJsonValue message : one["messages"].toArray()) {
                const std::string body = hex(qPrintable(message["hex"].toString()));
                QCOMPARE(decoded(schema, body), message["json"].toString());
                MILLRACE_CONTAINS(decoded(schema, body + 'x'), "has bytes left over");
                size_t size = 0;
                QVERIFY(!schema.measure(body + "more", size));
                QCOMPARE(size, body.size());
                for (size_t cut = 0; cut < body.size(); ++cut) {
                    tree.clear();
                    QVERIFY(schema.decode(body.substr(0, cut), {}, tree));
                    QVERIFY(schema.measure(body.substr(0, cut), size));
                }
            }
        }
    }

    void protobufAgreesWithPython() {
        const QJsonArray cases = casesOf("random_protobuf.py");
        QCOMPARE(cases.size(), 45);
        DatumTree tree;
        for (const QJsonValue one : cases) {
            const ProtobufSchema schema(one["schema"].toString().toStdString());
            for (const QJsonValue message : one["messages"].toArray()) {
                const std::string body = hex(qPrintable(message["hex"].toString()));
                tree.clear();
                QCOMPARE(schema.decode(body, {}, tree).value_or(Fault{}).text(), "");
                QCOMPARE(sortedJson(tree.root()).c_str(), message["json"].toString());
                QString cuts;
                for (size_t cut = 0; cut < std::min<size_t>(body.size(), 300); ++cut) {
                    tree.clear();
                    cuts += schema.decode(body.substr(0, cut), {}, tree) ? 'n' : 'y';
                }
                QCOMPARE(cuts, message["cuts"].toString());
            }
        }
    }
};

MILLRACE_TEST(RandomSchemasTest)

} // namespace millrace::test

#include "random_schemas_test.moc"
