#include "tests/support/test.h"

#include <mimalloc.h>

class AllocatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void memoryComesFromMimalloc() {
        const std::vector<char> bytes(100);
        QVERIFY(mi_is_in_heap_region(bytes.data()));
    }

    // The engine recovers from it.
    void aLackOfMemoryIsAnException() {
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc, std::vector<char>().reserve(size_t{1} << 60));
    }
};

MILLRACE_TEST(AllocatorTest)
#include "allocator_test.moc"
