#include "pipeline/expr/expr.h"
#include "pipeline/images/picture.h"
#include "pipeline/text/text.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/test.h"
#include "tests/ui/browser/browser_rig.h"
#include "ui/browser/detail/detail_pane.h"
#include "ui/browser/detail/message_tree.h"
#include "ui/browser/detail/picture_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QSignalSpy>
#include <QTabBar>
#include <QTextDocumentFragment>

using namespace millrace;
using namespace millrace::test;

namespace {

struct Rig {
    void showTab(int tab) const { screen.find<QTabBar>("detailTabs")->setCurrentIndex(tab); }
    QStringList tree(const MessageRef& message) const {
        pane->showMessages({message});
        return screen.lines("messageTree");
    }
    /// `newer` is selected first.
    QStringList diff(std::optional<std::string_view> older, std::optional<std::string_view> newer) const {
        pane->showMessages({messageOf(newer, {}, {}, 1), messageOf(older)});
        return screen.lines("messageDiff");
    }

    DetailPane* pane = new DetailPane(true);
    Screen screen{pane};
};

const std::string numbers = R"({"id":9007199254740993,"a":3.0,"b":0.10,"s":"12.5","n":null})";
const std::string order =
    "{\"who\":{\"full name\":\"O'Neil\"},\"items\":[{\"sku\":7}],\"gone\":null,\"ok\":true}";
const std::string before = R"({"same":1,"n":3,"gone":"x","list":[1,2],"deep":{"a":1}})";
const std::string after = R"({"deep":{"a":1,"b":null},"same":1,"n":3.0,"list":[1,5,6]})";

} // namespace

class DetailPaneTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsValuesAsTheyWereWritten() {
        const Rig rig;
        QCOMPARE(
            rig.tree(messageOf(numbers)).mid(3),
            QStringList({" id | 9007199254740993", " a | 3.0", " b | 0.10", " s | \"12.5\"", " n | null"}));
        const QAbstractItemModel* model = rig.pane->tree()->model();
        MILLRACE_CONTAINS(model->index(1, 1, model->index(2, 0)).data(Qt::ToolTipRole).toString(), "float");
    }

    void previewsAnImage() {
        const Rig rig;
        const auto* view = rig.pane->findChild<PictureView*>();
        const std::string jpeg = encodeJpeg(std::vector<uint8_t>(size_t{3} * 16 * 8, 200).data(), 16, 8, 100);
        rig.pane->showMessages({messageOf(jpeg)});
        QTRY_COMPARE(view->accessibleDescription(), "JPEG, 16 × 8");
        QCOMPARE(view->image().pixelColor(3, 3), QColor(200, 200, 200));
        rig.pane->showMessages({messageOf(R"({"a":[{"photo":")" + toBase64(jpeg) + R"("}]})")});
        QTRY_COMPARE(view->accessibleDescription(), "photo: JPEG, 16 × 8");
        rig.pane->showMessages({messageOf(jpeg.substr(0, 100))});
        QTRY_VERIFY(view->accessibleDescription().startsWith("The JPEG cannot be decoded."));
        rig.pane->showMessages({messageOf(numbers)});
        QVERIFY(!view->isVisible());
    }

    void showsEveryHeaderInOrder() {
        const Rig rig;
        QCOMPARE(rig.tree(messageOf({}, "k", {{"a", {}}, {"b", ""}, {"hop", "1"}, {"hop", "2"}})),
                 QStringList({"key | \"k\"", "headers | 4", " a | null", " b | \"\"", " hop | \"1\"",
                              " hop | \"2\"", "value | tombstone"}));
        QCOMPARE(rig.tree(messageOf("", {}, {}, 7, noTime)),
                 QStringList({"key | null", "headers | none", "value | empty"}));
        QCOMPARE(rig.screen.text("detailTitle"), "Partition 0, offset 7");
        MILLRACE_CONTAINS(rig.screen.text("detailFacts"), "no time");
    }

    void showsBytesInHex() {
        const Rig rig;
        QCOMPARE(rig.tree(messageOf(std::string("\xff\xfe\x00\x41", 4), "key")).last(),
                 "value | ff fe 00 41");
        MILLRACE_CONTAINS(rig.screen.text("detailFacts"), "Value: bytes, 4 B");
        rig.showTab(2);
        QCOMPARE(rig.screen.text("rawHexNote"), "4 bytes.");
        QCOMPARE(rig.screen.text("rawHex").simplified(), "0000 ff fe 00 41 ...A");
        rig.showTab(1);
        QCOMPARE(rig.screen.text("rawText"), "\\xff\\xfe\\x00A");
        rig.screen.find<QTabBar>("detailParts")->setCurrentIndex(1);
        QCOMPARE(rig.screen.text("rawText"), "key");
    }

    void saysWhyAMessageDidNotDecode() {
        const Rig rig;
        rig.tree(messageOf("{\"s\":\"\\u12\"}"));
        MILLRACE_CONTAINS(rig.screen.text("detailFault"), "escape");
        rig.tree(messageOf("{\"s\":\"ok\"}"));
        QCOMPARE(rig.screen.text("detailFault"), "");
    }

    void cutsALargeMessageAndSaysSo() {
        const Rig rig;
        const std::string large = "{\"v\":1,\"pad\":\"" + std::string(20'000'000, 'x') + "\"}";
        // Nothing is there until the event loop has run, so it was not decoded on this thread.
        QCOMPARE(rig.tree(messageOf(large)), QStringList());
        WAIT_FOR_EQUAL(rig.screen.lines("messageTree").value(3), " v | 1");
        QVERIFY(rig.screen.lines("messageTree")[4].startsWith(" pad | (cut from 20,000,000 bytes) \"xxx"));
        rig.showTab(1);
        MILLRACE_CONTAINS(rig.screen.text("rawTextNote"), "20,000,016 bytes. Cut: only the first 64,000");
        QCOMPARE(rig.screen.text("rawText").toStdString(), large.substr(0, 64'000));
        rig.showTab(2);
        MILLRACE_CONTAINS(rig.screen.text("rawHexNote"), "Cut");

        rig.showTab(0);
        rig.screen.openFieldMenu("pad");
        pick({"Copy value"});
        WAIT_FOR_EQUAL(QGuiApplication::clipboard()->text().size(), 20'000'000);
    }

    void aLaterSelectionWinsOverALargeOne() {
        const Rig rig;
        rig.tree(messageOf(std::string(40'000, 'a')));
        rig.tree(messageOf("small"));
        Rig later;
        later.tree(messageOf(std::string(5'000'000, 'a')));
        WAIT_UNTIL(!later.screen.lines("messageTree").isEmpty());
        QCOMPARE(rig.screen.lines("messageTree").last(), "value | \"small\"");
    }

    void groupsTheItemsOfALongList() {
        const Rig rig;
        std::string list = "[0";
        for (int item = 1; item < 450; ++item)
            list += "," + std::to_string(item);
        QCOMPARE(
            rig.tree(messageOf(list + "]")).mid(3),
            QStringList({" [0…99] | ", " [100…199] | ", " [200…299] | ", " [300…399] | ", " [400…449] | "}));
        const QAbstractItemModel* model = rig.pane->tree()->model();
        rig.pane->tree()->expand(model->index(4, 0, model->index(2, 0)));
        QCOMPARE(rig.screen.lines("messageTree").last(), "  [449] | 449");
    }

    void keepsWhatTheUserClosed() {
        const Rig rig;
        QVERIFY(rig.tree(messageOf(order)).contains("  full name | \"O'Neil\""));
        const QAbstractItemModel* model = rig.pane->tree()->model();
        rig.pane->tree()->collapse(model->index(0, 0, model->index(2, 0)));
        const QStringList next = rig.tree(messageOf(order));
        QVERIFY(!next.contains("  full name | \"O'Neil\"") && next.contains("   sku | 7"));
    }

    void actsOnAField_data() {
        QTest::addColumn<QString>("field");
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("json");
        QTest::addColumn<QString>("condition");
        QTest::newRow("odd name") << "full name" << "\"who.full name\"" << "\"O'Neil\"" << " = 'O''Neil'";
        QTest::newRow("in a list") << "sku" << "items[0].sku" << "7" << " = 7";
        QTest::newRow("null") << "gone" << "gone" << "null" << " is null";
        QTest::newRow("bool") << "ok" << "ok" << "true" << " = true";
        QTest::newRow("header") << "trace" << "header('trace')" << "\"t1\"" << " = 't1'";
        QTest::newRow("key") << "key" << "_key" << "\"k-1\"" << " = 'k-1'";
    }
    void actsOnAField() {
        QFETCH(QString, field);
        QFETCH(QString, path);
        QFETCH(QString, condition);
        const Rig rig;
        rig.tree(messageOf(order, "k-1", {{"trace", "t1"}}));
        const QSignalSpy filtered(rig.pane->tree(), &MessageTree::filterAsked);
        const auto use = [&](const QString& entry) {
            rig.screen.openFieldMenu(field);
            pick({entry});
            return QGuiApplication::clipboard()->text();
        };
        QCOMPARE(use("Copy path"), path);
        QTEST(use("Copy as JSON"), "json");
        use("Filter by this value");
        QCOMPARE(filtered.value(0).value(0).toString(), path + condition);
        QVERIFY_THROWS_NO_EXCEPTION(parseExpr((path + condition).toStdString()));
    }

    void neverReadsMarkup() {
        const Rig rig;
        QCOMPARE(rig.tree(messageOf("{\"m\":\"<b>hi</b>\"}")).last(), " m | \"<b>hi</b>\"");
        const QAbstractItemModel* model = rig.pane->tree()->model();
        const QString tip = model->index(0, 1, model->index(2, 0)).data(Qt::ToolTipRole).toString();
        MILLRACE_CONTAINS(QTextDocumentFragment::fromHtml(tip).toPlainText(), "<b>hi</b>");
        for (const QLabel* label : rig.pane->findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        rig.showTab(1);
        QCOMPARE(rig.screen.text("rawText"), "{\"m\":\"<b>hi</b>\"}");
    }

    void comparesByField() {
        const Rig rig;
        QCOMPARE(rig.diff(before, after),
                 QStringList({"~ n | 3 | 3.0", "- gone | \"x\" | ", "~ list[1] | 2 | 5", "+ list[2] |  | 6",
                              "+ deep.b |  | null"}));
        QCOMPARE(rig.screen.text("detailTitle"), "5 differences");
        QCOMPARE(rig.diff(before, before), QStringList());
        QCOMPARE(rig.screen.text("detailTitle"), "0 differences");
        QCOMPARE(rig.diff("{\"a\":1}", {}), {"~ value | {\"a\":1} | tombstone"});
        QCOMPARE(rig.diff("", {}), {"~ value | empty | tombstone"});
    }

    void comparesKeysAndHeaders() {
        const Rig rig;
        rig.pane->showMessages({messageOf("x", {}, {{"a", {}}, {"hop", "1"}}),
                                messageOf("x", "k", {{"a", ""}, {"hop", "1"}, {"hop", "2"}}, 1)});
        QCOMPARE(rig.screen.lines("messageDiff"),
                 QStringList({"~ key | null | k", "~ header a | null | \"\"", "+ header hop |  | \"2\""}));
    }

    void comparesTextAndBytes() {
        const Rig rig;
        QCOMPARE(rig.diff("one\ntwo\nthree\nfour", "zero\none\nthree\n4"),
                 QStringList({"+ value, line 1 |  | \"zero\"", "- value, line 2 | \"two\" | ",
                              "~ value, line 4 | \"four\" | \"4\""}));
        const std::string same(500, 'a');
        QCOMPARE(rig.diff(same + "x", same + "y"), {"~ value | …aaaaaax\" | …aaaaaay\""});
        QCOMPARE(rig.diff("\xff\xfe\x01\x02\x03", "\xff\xfe\x08\x09\x03\xfd\xfc"),
                 QStringList({"~ value, byte 2 | 01 02 | 08 09", "+ value, byte 5 |  | fd fc"}));
    }

    void countsTheDifferencesThatItDoesNotList() {
        const auto list = [](char digit) {
            std::string text = "[0";
            for (int item = 0; item < 1'500; ++item)
                text += {',', digit};
            return text + "]";
        };
        const MessageRef ones = messageOf(list('1'));
        const MessageRef twos = messageOf(list('2'));
        MessageReader reader;
        const MessageDiff diff = compareMessages(DecodedMessage(ones, reader), DecodedMessage(twos, reader));
        QCOMPARE(diff.total, 1'500);
        QCOMPARE(diff.differences.size(), 1'000);
    }
};

MILLRACE_TEST(DetailPaneTest)
#include "detail_pane_test.moc"
