#include "pipeline/sharing/marks.h"
#include "tests/fuzz/target.h"

namespace millrace::fuzz {
namespace {

void run(std::string_view input) {
    constexpr int64_t offset = 42;
    const sharing::Mark mark = sharing::fromCommit(offset, input);
    require(mark.offset == offset && mark.read >= offset);
    const std::string written = sharing::toMetadata(mark);
    require(sharing::toMetadata(sharing::fromCommit(offset, written)) == written);
}

const Target
    target("commit_metadata",
           {R"({"millrace":1,"offset":42,"read":97,"open":{"w":60000000},"closed":{"w":0},"stop":500})",
            "another tool's"},
           run);

} // namespace
} // namespace millrace::fuzz
