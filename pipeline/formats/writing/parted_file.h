#pragma once

#include "pipeline/formats/writing/output_file.h"

#include <span>
#include <vector>

namespace millrace {

/// A file that fixes its columns at its start, for rows whose columns may change. After a change, rows go to
/// a further part beside it, and the parts are joined early, so that closing seldom has that left to do. Each
/// part is a sound file, so nothing is lost if a stop or a full disk cuts the joining short.
/// The parts of a stream lie in a temporary folder, and it gets the whole at the end.
class PartedFile {
public:
    /// Call it often. It throws once there is no more time.
    using GoOn = std::function<void()>;
    /// Writes the rows of all parts to the file `whole`.
    using Join = std::function<void(std::span<const std::filesystem::path> parts,
                                    const std::filesystem::path& whole, const GoOn& goOn)>;

    /// Makes the first part, empty. `extension` is for the parts of a stream.
    PartedFile(const std::filesystem::path& path, std::string_view extension, Patience patience);
    PartedFile(const PartedFile&) = delete;
    PartedFile& operator=(const PartedFile&) = delete;
    /// Removes all that it has made but the file itself, unless salvage() has kept that.
    ~PartedFile();

    const std::filesystem::path& lastPart() const { return parts_.back(); }
    const std::filesystem::path& addPart();
    /// For one that a failure has left unreadable.
    void dropLastPart();

    /// Whether parts are still joined before the file is closed.
    bool wouldJoin() const { return !givenUp_; }
    bool awaitsJoin() const { return parts_.size() > 1 && wouldJoin(); }
    /// Whether joining now would keep it within its share of the time.
    bool mayJoin() const;
    /// False if that failed. The parts are then as they were, and are left until close().
    bool tryToJoin(const Join& join);
    /// The parts must be complete.
    void close(const Join& join);

    /// As in RowWriter.
    std::string salvage();
    std::string warning() const;

private:
    void joinParts(const Join& join, Deadline::Span margin);
    GoOn pacing(std::string cause, std::string failure, Deadline::Span margin);
    void copyToStream(OutputFile& stream);
    std::filesystem::path numbered(int number) const;

    std::string name_;
    Patience patience_;
    std::optional<OutputFile> stream_;
    std::filesystem::path whole_;
    std::vector<std::filesystem::path> parts_;
    int firstNumber_ = 0;
    Deadline::Clock::time_point nextJoinAt_;
    bool givenUp_ = false;
    bool kept_ = false;
};

} // namespace millrace
