#include "pipeline/formats/reading/message_formats.h"
#include "pipeline/formats/schemas/avro/avro_schema.h"
#include "pipeline/kafka/kafka_source.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/kafka/cluster_link.h"
#include "ui/kafka/writing/writing.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace millrace;
using namespace millrace::test;
using namespace std::string_literals;

namespace {

/// A message as `key value name=header`, with `~` for null.
std::string spelt(const RawBatch& batch, int32_t row) {
    std::string text(batch.key(row).value_or("~"));
    text.append(" ").append(batch.records[row].tombstone ? "~" : batch.value(row));
    for (const RawBatch::Header& header : batch.headers(row))
        text.append(" ").append(header.name).append("=").append(header.value.value_or("~"));
    return text;
}

RawBatch contentOf(const std::string& topic) {
    const auto source =
        openKafkaSource(brokerConnection(), topic, {parseFrom("beginning"), parseUntil("end")}, {});
    RawBatch all;
    for (RawBatch batch; !batch.finished;) {
        source->read(batch = {}, {});
        for (int32_t row = 0; row < batch.size(); ++row)
            all.addFrom(batch, row);
    }
    return all;
}

const std::string schema =
    R"({"type":"record","name":"R","fields":[{"name":"a","type":"long"},{"name":"b","type":"string"}]})";
const std::string savedRecord = R"({"key":"k","headers":[["h",null]],"format":"tombstone","value":null})";

} // namespace

class WritingBrokerTest : public QObject {
    Q_OBJECT

    std::unique_ptr<User> user_;
    std::string topic_;
    Folder folder_;

    ClusterLink* link() const { return user_->workbench.link(); }
    template <class Widget>
    Widget* field(const QString& name, int index = 0) const {
        return user_->window.findChildren<Widget*>(name).value(index);
    }
    QString text(const QString& label) const { return field<QLabel>(label)->text(); }
    void click(const QString& name, int index = 0) const {
        QTest::mouseClick(field<QAbstractButton>(name, index), Qt::LeftButton);
    }
    void type(const QString& name, const QString& keys, int index = 0) const {
        QTest::keyClick(field<QWidget>(name, index), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(field<QWidget>(name, index), Qt::Key_Delete);
        QTest::keyClicks(field<QWidget>(name, index), keys);
    }
    void pick(const QString& name, const QString& entry, int index = 0) const {
        auto* chooser = field<QComboBox>(name, index);
        WAIT_UNTIL(chooser->findText(entry) >= 0);
        chooser->showPopup();
        chooser->view()->setCurrentIndex(chooser->model()->index(chooser->findText(entry), 0));
        QTest::keyClick(chooser->view(), Qt::Key_Return);
    }
    /// The outcome.
    QString send() const {
        click("writeSend");
        [&] { WAIT_UNTIL(field<QPushButton>("writeSend")->isEnabled()); }();
        return text("writeOutcome");
    }
    void resend(RawBatch batch) const {
        batch.topic = topic_;
        askToWriteMessage(&user_->window, link(), topic_.c_str(),
                          MessageRef{std::make_shared<RawBatch>(std::move(batch))});
    }
    std::string newest() const {
        const RawBatch all = contentOf(topic_);
        return all.size() > 0 ? spelt(all, all.size() - 1) : "";
    }

private Q_SLOTS:
    void initTestCase() {
        MILLRACE_REQUIRE_BROKER();
        user_ = std::make_unique<User>();
        link()->connectTo({brokerAddress()});
    }
    void init() {
        topic_ = createTopic("writing", 1, {{"max.message.bytes", "400000"}, {"retention.ms", "-1"}});
        link()->setWritable(true);
    }
    void cleanup() { qDeleteAll(user_->window.findChildren<QDialog*>(Qt::FindDirectChildrenOnly)); }
    void cleanupTestCase() { user_.reset(); }

    void writesOnlyOnceUnlocked() {
        topic_ = createTopic("writing", 3);
        link()->setWritable(false);
        askToWriteMessage(&user_->window, link(), topic_.c_str());
        QVERIFY(text("writeTarget").contains(topic_.c_str()) &&
                text("writeTarget").contains(brokerAddress().c_str()));
        type("messageValue", "{\"a\":");
        QVERIFY2(text("valueHint").contains("JSON") && !text("valueHint").contains("Valid"),
                 qPrintable(text("valueHint")));
        type("messageValue", "{\"a\":1}");
        QCOMPARE(text("valueHint"), "Valid JSON · 7 B");
        QVERIFY(!field<QPushButton>("writeSend")->isEnabled());

        user_->whenAsked([](QWidget* dialog) {
            for (QAbstractButton* button : dialog->findChildren<QAbstractButton*>())
                if (button->text().contains("Unlock"))
                    return button->click();
        });
        click("writeUnlock");
        WAIT_UNTIL(field<QPushButton>("writeSend")->isEnabled());
        for (int index = 0; index < 4; ++index) {
            click("addHeader");
            type("headerName", QString("h%1").arg(index), index);
        }
        auto* last = field<QWidget>("removeHeader", 3);
        WAIT_UNTIL(last->isVisible());
        last->setFocus();
        QTest::keyClick(last, Qt::Key_Tab);
        QCOMPARE(last->window()->focusWidget()->objectName(), "addHeader");
        pick("headerValueMode", "Null", 0);
        type("headerValue", "x", 2);
        click("removeHeader", 3);
        pick("messagePartition", "2");
        QCOMPARE(send(), "Confirmed at partition 2, offset 0.");
        QCOMPARE(newest(), "~ {\"a\":1} h0=~ h1= h2=x");

        type("messageKey", "k");
        pick("messageValueMode", "Null");
        QCOMPARE(send(), "Confirmed at partition 2, offset 1.");
        QCOMPARE(newest(), "k ~ h0=~ h1= h2=x");
    }

    void resendsWhatIsNotEditedByteForByte_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("CRLF and a no-break space") << QByteArray("a\r\n\xC2\xA0z\r\n");
        QTest::newRow("mixed line ends") << QByteArray("a\r\nb\n");
        QTest::newRow("byte order mark") << QByteArray("\xEF\xBB\xBF{}");
        QTest::newRow("binary") << QByteArray("\xFF\xFE\0A", 4);
        QTest::newRow("empty") << QByteArray();
        QTest::newRow("too large to edit") << QByteArray(300'000, 'x');
    }
    void resendsWhatIsNotEditedByteForByte() {
        QFETCH(QByteArray, bytes);
        const std::string part = bytes.toStdString();
        RawBatch original;
        original.add(0, 5, noTime, part.substr(0, 20), part);
        original.addHeader({"\xFF", part.substr(0, 20)});
        for (int index = 0; index < (bytes.isEmpty() ? 120 : 1); ++index)
            original.addHeader({"hop", std::nullopt});
        resend(original);
        QCOMPARE(send(), "Confirmed at partition 0, offset 0.");
        pick("messageValueMode", "Null");
        pick("messageValueMode", "Hex");
        QCOMPARE(send(), "Confirmed at partition 0, offset 1.");
        const RawBatch copies = contentOf(topic_);
        QVERIFY(spelt(copies, 0) == spelt(original, 0) && spelt(copies, 1) == spelt(original, 0));
    }

    void editsTextAndHex() {
        RawBatch original;
        original.add(0, 5, noTime, "\xFF\0"s, "a\r\n\xC2\xA0");
        resend(original);
        QCOMPARE(field<QPlainTextEdit>("messageKey")->toPlainText(), "ff 00");
        pick("messageKeyMode", "Text");
        QCOMPARE(field<QComboBox>("messageKeyMode")->currentText(), "Hex");
        type("messageKey", "ff 0");
        QVERIFY(send().startsWith("Key: “0” is not hex."));
        QCOMPARE(field<QComboBox>("messagePartition")->currentText(), "By key");
        type("messageKey", "FE01");
        QTest::keyClicks(field<QWidget>("messageValue"), "z");
        QCOMPARE(send(), "Confirmed at partition 0, offset 0.");
        QCOMPARE(newest(), "\xFE\x01 za\r\n\xC2\xA0");
    }

    void encodesAnEditedAvroValueWithItsSchema() {
        RawBatch original;
        original.formats = std::make_shared<MessageFormats>(
            FormatOptions{.valueSchema = std::make_shared<AvroSchema>(schema)});
        original.add(0, 5, noTime, std::nullopt, "\x02\x02x");
        resend(original);
        QCOMPARE(field<QPlainTextEdit>("messageValue")->toPlainText(), "{\n  \"a\": 1,\n  \"b\": \"x\"\n}");
        type("messageValue", "{\"a\":true,\"b\":\"foo\"}");
        QCOMPARE(send(), "Value: a takes long, not true.");
        type("messageValue", "{\"a\":27,\"b\":\"foo\"}");
        QCOMPARE(send(), "Confirmed at partition 0, offset 0.");
        QCOMPARE(newest(), "~ \x36\x06"
                           "foo");

        pick("messageValueMode", "Null");
        type("messageValue", "{}");
        QVERIFY(text("valueHint").startsWith("The original is Avro."));
    }

    void keepsTheTextAfterAFailure() {
        topic_ = createTopic("small", 1, {{"max.message.bytes", "100"}});
        askToWriteMessage(&user_->window, link(), topic_.c_str());
        type("messageValue", QString(120, 'x'));
        QVERIFY(send().contains("max.message.bytes"));
        QCOMPARE(field<QPlainTextEdit>("messageValue")->toPlainText(), QString(120, 'x'));
        QVERIFY(field<QPlainTextEdit>("messageValue")->isEnabled());
    }

    void createsNoTopic() {
        askToWriteMessage(&user_->window, link(), (topic_ + "-gone").c_str());
        QVERIFY2(send().contains("no topic"), qPrintable(text("writeOutcome")));
    }

    void replaysATableUntilStoppedOrLocked() {
        askToReplayFile(&user_->window, link(), topic_.c_str());
        QCOMPARE(send(), "Choose a file first.");
        type("replayPath", folder_.write("in.csv", "id,at\na,2023-11-14 22:13:20\nb,2024-11-14 22:13:20\n"));
        pick("replayKey", "id");
        pick("replayTime", "at");
        QCOMPARE(send(), "Done. Messages confirmed: 2.");
        QCOMPARE(newest(), "b {\"id\":\"b\",\"at\":\"2024-11-14T22:13:20Z\"}");
        QCOMPARE(contentOf(topic_).records[0].time, 1'700'000'000'000'000);

        pick("replaySpeed", "Real time");
        for (const bool lock : {false, true}) {
            click("writeSend");
            WAIT_UNTIL(text("writeOutcome") == "Sending… Messages confirmed: 1.");
            if (lock)
                link()->setWritable(false);
            else
                click("writeClose");
            WAIT_UNTIL(text("writeOutcome") == "Stopped. Messages confirmed: 1.");
        }
        QCOMPARE(contentOf(topic_).size(), 4);
    }

    void recognisesSavedRecords() {
        askToReplayFile(&user_->window, link(), topic_.c_str());
        type("replayPath", (folder_.path() / "absent").c_str());
        WAIT_UNTIL(text("replayAbout").contains("No such file"));
        type("replayPath", folder_.write("saved.jsonl", savedRecord));
        WAIT_UNTIL(field<QCheckBox>("replayRecords")->isChecked());
        QCOMPARE(send(), "Done. Messages confirmed: 1.");
        QCOMPARE(newest(), "k ~ h=~");
    }

    void theToolbarsClusterAndLockApplyToWriteTopic() {
        const std::string in = createTopic("in");
        produceInTurn(in, 1, {"{\"a\":1}"});
        user_->workbench.open(
            chain({"kafka {\"topic\":\"" + in + "\"}", "write_topic {\"topic\":\"" + topic_ + "\"}"}), {});
        user_->workbench.run();
        WAIT_UNTIL(newest() == "~ {\"a\":1}" && user_->workbench.snapshot()->state == RunState::Running);
        link()->setWritable(false);
        WAIT_UNTIL(user_->workbench.snapshot()->state == RunState::Idle);
        user_->workbench.run();
        WAIT_UNTIL(user_->failure().contains("is read-only"));
        QCOMPARE(contentOf(topic_).size(), 1);
    }

    void staysWithTheClusterThatItNames() {
        askToWriteMessage(&user_->window, link(), topic_.c_str());
        link()->choose({});
        QVERIFY(link()->isWritable());
        QVERIFY(!field<QPushButton>("writeSend")->isEnabled());
        QVERIFY(text("writeLockText").contains("another cluster"));
    }
};

MILLRACE_TEST(WritingBrokerTest)
#include "writing_broker_test.moc"
