#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace millrace {

/// The text is a sentence about one message.
class PictureError : public std::runtime_error {
public:
    PictureError(const std::string& kind, const std::string& detail = {})
        : std::runtime_error(detail.empty() ? kind : kind + " " + detail), kind(kind) {}

    std::string kind; ///< The part that is the same for every message with this fault.
};

/// Enough for 8K video, and 100 MB as pixels.
constexpr int64_t usualMostPixels = 34'000'000;

/// A JPEG or PNG whose header has been read.
class EncodedPicture {
public:
    /// Takes the bytes, which it views, or their base64, with or without `data:image/...;base64,`.
    /// Throws PictureError.
    explicit EncodedPicture(std::string_view message, int64_t mostPixels = usualMostPixels);

    /// Goes only by the first bytes.
    static bool recognises(std::string_view message);

    const char* format() const { return png_ ? "PNG" : "JPEG"; }
    int32_t width() const { return width_; }
    int32_t height() const { return height_; }
    size_t pixelBytes() const { return size_t{3} * width_ * height_; }

    /// Writes red, green and blue bytes, row by row. Transparency is dropped. Throws PictureError.
    void decodeInto(void* pixels) const;

private:
    std::string_view bytes() const { return unwrapped_ ? *unwrapped_ : message_; }

    std::string_view message_;
    std::optional<std::string> unwrapped_;
    bool png_ = false;
    int32_t width_ = 0;
    int32_t height_ = 0;
};

/// Of red, green and blue bytes. `comment` goes into the file, and is shorter than 64 kB.
std::string encodeJpeg(const uint8_t* pixels, int32_t width, int32_t height, int quality,
                       std::string_view comment = {});

} // namespace millrace
