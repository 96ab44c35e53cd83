#include "pipeline/formats/writing/output_file.h"

#include "pipeline/formats/writing/disk.h"

#include <fmt/format.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <fstream>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace millrace {
namespace {

constexpr std::chrono::milliseconds slice{50};
constexpr size_t bytesBetweenWriteBacks = 32 << 20;

bool hasRoom(int descriptor, std::chrono::milliseconds wait) {
    pollfd wanted{descriptor, POLLOUT, 0};
    return poll(&wanted, 1, static_cast<int>(wait.count())) > 0;
}

bool endsInMidLine(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return file.seekg(-1, std::ios::end) && file.get() != '\n';
}

} // namespace

OutputFile::OutputFile(std::filesystem::path path, Patience patience, Mode mode)
    : path_(std::move(path)), patience_(std::move(patience)) {
    const bool cutShort = mode == Mode::AppendLines && !isStream(path_) && endsInMidLine(path_);
    open(mode);
    struct stat facts = {};
    regular_ = fstat(descriptor_, &facts) == 0 && S_ISREG(facts.st_mode);
    if (cutShort && ::write(descriptor_, "\n", 1) < 0) {
        const int error = errno;
        ::close(descriptor_);
        fail(error);
    }
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0)
        ::close(descriptor_);
}

void OutputFile::open(Mode mode) {
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK |
                      (mode == Mode::Replace ? O_TRUNC
                       : mode == Mode::New   ? O_EXCL
                                             : O_APPEND);
    while ((descriptor_ = path_ == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : ::open(path_.c_str(), flags, 0666)) < 0) {
        if (const int error = errno; error != ENXIO || !std::filesystem::is_fifo(path_))
            fail(error);
        endure(fmt::format("Nothing has opened the pipe {} to read it.", path_.string()));
        std::this_thread::sleep_for(slice);
    }
    patience_.goesOn();
}

void OutputFile::write(std::string_view text) {
    // Two sinks may share standard output, each on a thread of its own.
    while (path_ == "-" && ftrylockfile(stdout) != 0) {
        endure("The reader of standard output is not taking rows.");
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const std::unique_ptr<FILE, void (*)(FILE*)> turn(path_ == "-" ? stdout : nullptr, funlockfile);
    if (regular_)
        writeToFile(text);
    else
        writeToStream(text);
}

void OutputFile::writeToFile(std::string_view text) {
    size_t done = 0;
    try {
        while (done < text.size()) {
            if (const ssize_t count = ::write(descriptor_, text.data() + done, text.size() - done);
                count >= 0) {
                done += count;
                patience_.goesOn();
            } else if ((errno == ENOSPC || errno == EDQUOT) && patience_.outlastsFaults()) {
                endure(fmt::format("The disk has no room for {}.", name()));
                std::this_thread::sleep_for(slice);
            } else if (errno != EINTR) {
                fail(errno);
            }
        }
    } catch (const std::runtime_error&) {
        takeBack(done);
        throw;
    }
    unsent_ += done;
    if (unsent_ < bytesBetweenWriteBacks)
        return;
    startWriteBack(descriptor_);
    unsent_ = 0;
}

void OutputFile::takeBack(size_t bytes) const {
    // Unless another process has added to the file since.
    struct stat facts = {};
    if (fstat(descriptor_, &facts) == 0 && lseek(descriptor_, 0, SEEK_CUR) == facts.st_size)
        std::ignore = ftruncate(descriptor_, facts.st_size - static_cast<off_t>(bytes));
}

void OutputFile::writeToStream(std::string_view text) {
    while (!text.empty()) {
        for (auto wait = 0 * slice; !hasRoom(descriptor_, wait); wait = slice)
            endure(fmt::format("The reader of {} is not taking rows.", name()));
        // A pipe with any room takes this much without blocking. Whole lines are left if the rest is given
        // up.
        std::string_view piece = text.substr(0, PIPE_BUF);
        if (const size_t end = piece.rfind('\n'); end != std::string_view::npos)
            piece = piece.substr(0, end + 1);
        const ssize_t count = ::write(descriptor_, piece.data(), piece.size());
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            fail(errno);
        text.remove_prefix(std::max<ssize_t>(count, 0));
        patience_.goesOn();
    }
}

void OutputFile::endure(const std::string& cause) {
    if (!patience_.waitsFor([&] { return cause; }))
        throw std::runtime_error("Stopped while waiting. " + cause);
}

void OutputFile::sync() {
    if (regular_ && fdatasync(descriptor_) != 0)
        fail(errno);
}

void OutputFile::close() {
    if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0)
        fail(errno);
}

std::string OutputFile::name() const {
    return outputName(path_);
}

void OutputFile::fail(int error) const {
    throw std::runtime_error(
        fmt::format("Cannot write {}{}: {}.", path_ == "-" ? "to " : "", name(), std::strerror(error)));
}

std::string outputName(const std::filesystem::path& path) {
    return path == "-" ? "standard output" : path.string();
}

void readBlocks(const std::filesystem::path& path, const std::function<void(std::string_view)>& take) {
    std::ifstream file(path, std::ios::binary);
    std::string block(1 << 20, '\0');
    while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0)
        take(std::string_view(block).substr(0, file.gcount()));
    if (!file.eof())
        throw std::runtime_error(fmt::format("Cannot read {} back to complete it.", path.string()));
}

std::filesystem::path makeDraft(const std::filesystem::path& stem) {
    std::string name = stem.string() + ".XXXXXX";
    const int descriptor = mkstemp(name.data());
    if (descriptor < 0)
        throw std::system_error(errno, std::generic_category(), "Cannot create " + name);
    ::close(descriptor);
    return name;
}

bool isStream(const std::filesystem::path& path) {
    std::error_code ignored;
    return path == "-" ||
           (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored));
}

} // namespace millrace
