#include "pipeline/formats/writing/disk.h"

#include "pipeline/stopping/stragglers.h"

#include <array>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// Freeing a gigabyte can take half a second, which a process cannot cut short even by exiting.
bool isLarge(const fs::path& path) {
    std::error_code error;
    return fs::file_size(path, error) > 128 << 20 && !error;
}

bool removeInAnotherProcess(const fs::path& path) {
    std::string program = "/bin/rm";
    std::string flag = "-f";
    std::string name = fs::absolute(path);
    const std::array<char*, 4> arguments{program.data(), flag.data(), name.data(), nullptr};
    std::array<char*, 1> environment{nullptr};
    // It must not keep a pipe open whose reader waits for our end.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclosefrom_np(&actions, 0);
    pid_t child = 0;
    const bool started =
        posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environment.data()) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (started)
        startAside([child] { waitpid(child, nullptr, 0); });
    return started;
}

} // namespace

void startWriteBack(int descriptor) {
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
}

void removeSoon(const fs::path& path) {
    std::error_code ignored;
    if (!isLarge(path) || !removeInAnotherProcess(path))
        fs::remove(path, ignored);
}

void replaceSoon(const fs::path& from, const fs::path& to) {
    // A second name keeps the old file from being freed by the renaming.
    const fs::path old = from.string() + ".old";
    const bool linked = isLarge(to) && link(to.c_str(), old.c_str()) == 0;
    std::error_code error;
    fs::rename(from, to, error);
    if (linked)
        removeSoon(old);
    if (error)
        throw std::system_error(error, "Cannot write " + to.string());
}

} // namespace millrace
