#include "pipeline/files/picture_folder.h"

#include "pipeline/kafka/security/small_file.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace millrace::files {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostFileBytes = 256 << 20;
/// Pictures are all alike to a survey, and large.
constexpr int32_t mostSampled = 10;

bool isPictureName(const fs::path& path) {
    const std::string extension = lowerCase(path.extension().string());
    return (extension == ".jpg" || extension == ".jpeg" || extension == ".png") &&
           !path.filename().string().starts_with("._");
}

/// Each run of digits is made as long as any that a name can have.
std::string sortKey(const fs::path& path) {
    const std::string name = path.filename().string();
    std::string key;
    for (size_t place = 0; place < name.size();) {
        const size_t digits = std::strspn(&name[place], "0123456789");
        key.append(digits > 0 ? 255 - std::min<size_t>(digits, 255) : 0, '0')
            .append(name, place, std::max<size_t>(digits, 1));
        place += std::max<size_t>(digits, 1);
    }
    return key;
}

class PictureFolder final : public Source {
public:
    PictureFolder(const fs::path& path, std::optional<int32_t> sample) {
        std::error_code error;
        name_ = fs::canonical(path, error).filename().string();
        if (!error && !fs::is_directory(path))
            files_.emplace_back("", path);
        else if (!error)
            list(path, error);
        if (error)
            throw std::runtime_error(error.message() + ".");
        if (files_.empty())
            throw std::runtime_error(
                "It is a folder with no .jpg or .png file. Only those are read from a folder.");
        std::ranges::sort(files_);
        if (sample)
            files_.resize(std::min<size_t>(files_.size(), std::min(*sample, mostSampled)));
    }

    void read(RawBatch& batch, const ReadLimits& limits) override {
        batch.topic = name_;
        batch.notices = std::exchange(notices_, {});
        while (next_ < std::ssize(files_) && batch.size() < limits.rows &&
               batch.bytes.size() < limits.bytes) {
            const fs::path& file = files_[next_++].second;
            try {
                batch.add(0, next_, noTime, name_, kafka::readSmallFile(file, mostFileBytes));
                batch.addHeader({"file", file.filename().string()});
            } catch (const std::invalid_argument& error) {
                batch.notices.push_back(fmt::format("{} It is left out.", error.what()));
            }
        }
        batch.finished = next_ == std::ssize(files_);
        batch.partitions.push_back({0, next_, std::ssize(files_), batch.finished, batch.finished});
    }

private:
    void list(const fs::path& folder, std::error_code& error) {
        int64_t others = 0;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
            if (isPictureName(entry.path()))
                files_.emplace_back(sortKey(entry.path()), entry.path());
            else
                ++others;
        }
        if (others > 0)
            notices_.push_back(
                fmt::format("{}: {} left out, since only .jpg and .png files are read.", name_,
                            others == 1 ? "1 entry is" : fmt::format("{} entries are", others)));
    }

    std::string name_;
    std::vector<std::pair<std::string, fs::path>> files_; ///< With their sortKey().
    int64_t next_ = 0;
    std::vector<std::string> notices_;
};

} // namespace

bool holdsPictures(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) || isPictureName(path);
}

std::unique_ptr<Source> openPictures(const fs::path& path, std::optional<int32_t> sample) {
    return std::make_unique<PictureFolder>(path, sample);
}

} // namespace millrace::files
