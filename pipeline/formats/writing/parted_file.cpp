#include "pipeline/formats/writing/parted_file.h"

#include "pipeline/formats/writing/disk.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// Before a file is closed, joining gets a fifth of the time at most, however often its columns change.
constexpr int pauseForEachJoin = 4;
/// So little is always finished, however late it is.
constexpr uintmax_t trifle = 4 << 20;

fs::path temporaryFolder() {
    std::string name = fs::temp_directory_path() / "millrace.XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "Cannot create " + name);
    return name;
}

/// Among the parts that other runs have left, which must not be written over.
int highestNumber(const fs::path& whole) {
    const std::string prefix = whole.stem().string() + ".part";
    int highest = 0;
    for (const auto& entry : fs::directory_iterator(fs::absolute(whole).parent_path())) {
        const std::string name = entry.path().filename();
        int16_t number = 0;
        if (name.starts_with(prefix) && name.ends_with(whole.extension().string()))
            std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
        highest = std::max<int>(highest, number);
    }
    return highest;
}

} // namespace

PartedFile::PartedFile(const fs::path& path, std::string_view extension, Patience patience)
    : name_(outputName(path)), patience_(std::move(patience)), whole_(path) {
    if (isStream(path)) {
        stream_.emplace(path, patience_);
        whole_ = temporaryFolder() / fmt::format("rows{}", extension);
    }
    OutputFile(whole_).close();
    if (fs::is_symlink(whole_))
        whole_ = fs::canonical(whole_);
    parts_.push_back(whole_);
}

PartedFile::~PartedFile() {
    if (kept_)
        return;
    std::error_code ignored;
    if (stream_)
        fs::remove_all(whole_.parent_path(), ignored);
    else
        std::for_each(parts_.begin() + 1, parts_.end(), removeSoon);
}

fs::path PartedFile::numbered(int number) const {
    return whole_.parent_path() /
           fmt::format("{}.part{}{}", whole_.stem().string(), number, whole_.extension().string());
}

const fs::path& PartedFile::addPart() {
    if (parts_.size() == 1)
        firstNumber_ = highestNumber(whole_) + 1;
    const fs::path part = numbered(firstNumber_ + static_cast<int>(parts_.size()));
    OutputFile(part, {}, OutputFile::Mode::New).close();
    std::error_code ignored;
    fs::permissions(part, fs::status(whole_, ignored).permissions(), ignored);
    return parts_.emplace_back(part);
}

void PartedFile::dropLastPart() {
    std::error_code ignored;
    if (parts_.size() == 1)
        return fs::resize_file(whole_, 0, ignored);
    fs::remove(parts_.back(), ignored);
    parts_.pop_back();
}

bool PartedFile::mayJoin() const {
    return !givenUp_ && !patience_.deadline().isSet() && Deadline::Clock::now() >= nextJoinAt_;
}

bool PartedFile::tryToJoin(const Join& join) {
    const auto began = Deadline::Clock::now();
    try {
        joinParts(join, Deadline::toEndChores);
    } catch (const std::runtime_error&) {
        // If the cause lasts, close() meets it again and tells it.
        givenUp_ = true;
    }
    patience_.goesOn();
    const auto ended = Deadline::Clock::now();
    nextJoinAt_ = ended + pauseForEachJoin * (ended - began);
    return !givenUp_;
}

void PartedFile::close(const Join& join) {
    // What a stop has cut short once would not fit into the little time that is left.
    if (parts_.size() > 1)
        joinParts(join, givenUp_ ? Deadline::toEndChores : Deadline::toEndWaits);
    if (stream_)
        copyToStream(*stream_);
    patience_.goesOn();
}

PartedFile::GoOn PartedFile::pacing(std::string cause, std::string failure, Deadline::Span margin) {
    uintmax_t bytes = 0;
    for (const fs::path& part : parts_)
        bytes += fs::file_size(part);
    return [this, bytes, cause = std::move(cause), failure = std::move(failure), margin] {
        patience_.waitsFor([&] { return cause; }, false);
        if (bytes > trifle && patience_.deadline().isWithin(margin))
            throw std::runtime_error(failure);
    };
}

void PartedFile::joinParts(const Join& join, Deadline::Span margin) {
    const GoOn goOn = pacing(fmt::format("The columns have changed, so {} is being rewritten.", name_),
                             fmt::format("Stopped before the parts of {} could be joined.", name_), margin);
    goOn();
    const fs::path draft = makeDraft(whole_);
    try {
        join(parts_, draft, goOn);
        fs::permissions(draft, fs::status(whole_).permissions());
        replaceSoon(draft, whole_);
    } catch (const std::exception&) {
        // If it has filled the disk, the next rows need its room at once.
        if (std::error_code ignored; !patience_.deadline().isSet())
            fs::remove(draft, ignored);
        else
            removeSoon(draft);
        throw;
    }
    for (; parts_.size() > 1; parts_.pop_back())
        removeSoon(parts_.back());
}

void PartedFile::copyToStream(OutputFile& stream) {
    const GoOn goOn = pacing(fmt::format("The rows that were held back are going to {}.", name_),
                             fmt::format("Stopped before all had gone to {}.", name_), Deadline::toEndWaits);
    readBlocks(whole_, [&](std::string_view block) {
        goOn();
        stream.write(block);
    });
    stream.close();
}

std::string PartedFile::salvage() {
    std::error_code error;
    // Unless it was stopped, a stream fails because its reader has gone, who wants no more.
    kept_ = !stream_ || (patience_.deadline().isSet() && fs::file_size(whole_, error) > 0);
    if (!kept_ || (parts_.size() == 1 && !stream_))
        return {};
    if (parts_.size() == 1)
        return fmt::format("Its rows are in {}.", whole_.string());
    // A part must not pass for the whole.
    if (const fs::path first = numbered(firstNumber_); !fs::exists(first, error)) {
        fs::rename(whole_, first, error);
        parts_.front() = error ? whole_ : first;
    }
    return fmt::format("Its rows are in {} {} {}, whose columns differ.", parts_.front().string(),
                       parts_.size() == 2 ? "and" : "to", parts_.back().filename().string());
}

std::string PartedFile::warning() const {
    if (parts_.size() == 1 || stream_ || kept_)
        return {};
    return fmt::format("The columns have changed, so the latest rows are in {} until that is joined to {}.",
                       parts_.back().filename().string(), whole_.filename().string());
}

} // namespace millrace
