#include "kernels/tensors/dense.h"
#include "tests/support/test.h"

#include <bit>

using namespace millrace;

class ElementsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// Against the compiler's own float16: every value, the ties between them, and either side of those.
    void halvesRoundAsTheStandardSays() {
        for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
            const auto value = static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
            if (std::isnan(value)) {
                QVERIFY(std::isnan(fromHalf(bits)) && std::isnan(fromHalf(toHalf(value))));
                continue;
            }
            QCOMPARE(std::bit_cast<uint32_t>(fromHalf(bits)), std::bit_cast<uint32_t>(value));
            const float next =
                (bits & 0x7FFF) >= 0x7BFF ? std::copysign(65536.0F, value) : fromHalf(bits + 1);
            const float tie = (value + next) / 2;
            for (const float given : {value, tie, std::nextafter(tie, value), std::nextafter(tie, next)})
                QCOMPARE(toHalf(given), std::bit_cast<uint16_t>(static_cast<_Float16>(given)));
        }
    }

    void wholeElementsRoundAndStayInRange() {
        const auto stored = [](Element element, double value) {
            uint64_t word = 0;
            storeReal(element, &word, 0, value);
            return loadWhole(element, &word, 0);
        };
        QCOMPARE(stored(Element::UInt8, 254.6), 255);
        QCOMPARE(stored(Element::UInt8, 300), 255);
        QCOMPARE(stored(Element::UInt8, -3), 0);
        QCOMPARE(stored(Element::Int8, -300), -128);
        QCOMPARE(stored(Element::Int32, INFINITY), INT32_MAX);
        QCOMPARE(stored(Element::Int64, -1e300), INT64_MIN);
        QCOMPARE(stored(Element::Int64, NAN), 0);
    }
};

MILLRACE_TEST(ElementsTest)
#include "elements_test.moc"
