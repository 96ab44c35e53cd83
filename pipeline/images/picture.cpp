#include "pipeline/images/picture.h"

#include "pipeline/text/base64.h"

#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace millrace {
namespace {

constexpr std::string_view jpegStart = "\xFF\xD8\xFF";
constexpr std::string_view pngStart = "\x89PNG\r\n\x1A\n";

/// The base64 of a picture, or nothing.
std::string_view base64In(std::string_view text) {
    if (const size_t comma = text.substr(0, 64).find(";base64,");
        text.starts_with("data:") && comma != text.npos)
        text.remove_prefix(comma + 8);
    return text.starts_with("/9j/") || text.starts_with("_9j_") || text.starts_with("iVBORw0KGg") ? text : "";
}

std::optional<std::string> unwrap(std::string_view base64) {
    if (auto plain = fromBase64(base64))
        return plain;
    // Mail breaks it into lines, and URLs spell two of its digits otherwise.
    std::string usual(base64);
    std::erase_if(usual, [](char letter) { return letter == '\n' || letter == '\r' || letter == ' '; });
    std::ranges::replace(usual, '-', '+');
    std::ranges::replace(usual, '_', '/');
    return fromBase64(usual);
}

class Jpeg {
public:
    explicit Jpeg(int purpose) : handle_(tj3Init(purpose), tj3Destroy) {
        if (!handle_)
            throw std::bad_alloc();
    }

    tjhandle get() const { return handle_.get(); }

    /// Cameras often leave stray bytes between markers, which is the one warning that costs no pixels.
    void check(int status) const {
        const std::string cause = status != 0 ? tj3GetErrorStr(get()) : "";
        if (status != 0 &&
            (tj3GetErrorCode(get()) != TJERR_WARNING || cause.find("extraneous") == cause.npos))
            throw PictureError("The JPEG cannot be decoded.", cause + ".");
    }

    void readHeader(std::string_view bytes) const {
        check(tj3DecompressHeader(get(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
    }

private:
    std::unique_ptr<void, void (*)(tjhandle)> handle_;
};

struct Png : png_image {
    explicit Png(std::string_view bytes) : png_image{.opaque = nullptr, .version = PNG_IMAGE_VERSION} {
        check(png_image_begin_read_from_memory(this, bytes.data(), bytes.size()));
    }
    Png(const Png&) = delete;
    Png& operator=(const Png&) = delete;
    ~Png() { png_image_free(this); }

    void check(int succeeded) const {
        if (succeeded == 0)
            throw PictureError("The PNG cannot be decoded.", fmt::format("libpng says: {}.", message));
    }
};

/// libpng would convert the stored numbers, which are what models are trained on.
std::string withoutColourSpace(std::string_view png) {
    std::string kept(png.substr(0, pngStart.size()));
    // A chunk is its data's length, its name, the data and a checksum.
    for (png.remove_prefix(kept.size()); png.size() >= 12;) {
        const std::string_view chunk =
            png.substr(0, size_t{12} + png_get_uint_32(reinterpret_cast<png_const_bytep>(png.data())));
        if (const std::string_view name = chunk.substr(4, 4);
            name != "gAMA" && name != "cHRM" && name != "iCCP" && name != "cICP")
            kept += chunk;
        png.remove_prefix(chunk.size());
    }
    return kept;
}

void decodePng(std::string_view bytes, uint8_t* pixels) {
    const std::string plain = withoutColourSpace(bytes);
    Png png(plain);
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    // Asked for RGB, libpng would blend with whatever the buffer held.
    png.format = PNG_FORMAT_RGBA;
    std::vector<uint8_t> withAlpha(size_t{4} * png.width * png.height);
    png.check(png_image_finish_read(&png, nullptr, withAlpha.data(), 0, nullptr));
    for (size_t first = 0; first < withAlpha.size(); first += 4)
        pixels = std::copy_n(&withAlpha[first], 3, pixels);
}

} // namespace

bool EncodedPicture::recognises(std::string_view message) {
    return message.starts_with(jpegStart) || message.starts_with(pngStart) || !base64In(message).empty();
}

EncodedPicture::EncodedPicture(std::string_view message, int64_t mostPixels) : message_(message) {
    if (!recognises(message))
        throw PictureError("It is not a JPEG or PNG image, as bytes or in base64.");
    if (const std::string_view base64 = base64In(message); !base64.empty()) {
        unwrapped_ = unwrap(base64);
        if (!unwrapped_)
            throw PictureError("It starts as an image in base64, but the rest is not base64.");
    }
    png_ = bytes().starts_with('\x89');
    if (png_) {
        const Png png(bytes());
        width_ = static_cast<int32_t>(png.width);
        height_ = static_cast<int32_t>(png.height);
    } else {
        const Jpeg jpeg(TJINIT_DECOMPRESS);
        jpeg.readHeader(bytes());
        width_ = tj3Get(jpeg.get(), TJPARAM_JPEGWIDTH);
        height_ = tj3Get(jpeg.get(), TJPARAM_JPEGHEIGHT);
    }
    if (width_ <= 0 || height_ <= 0)
        throw PictureError("The JPEG cannot be decoded.", "It holds no image.");
    if (int64_t{width_} * height_ > mostPixels)
        throw PictureError(fmt::format("The image has more than the limit of {} pixels.", mostPixels),
                           fmt::format("It is {} by {}.", width_, height_));
}

void EncodedPicture::decodeInto(void* pixels) const {
    if (png_)
        return decodePng(bytes(), static_cast<uint8_t*>(pixels));
    const Jpeg jpeg(TJINIT_DECOMPRESS);
    // Each scan of a progressive JPEG may take a few bytes, and a pass over every pixel.
    tj3Set(jpeg.get(), TJPARAM_SCANLIMIT, 100);
    jpeg.readHeader(bytes());
    if (const int colours = tj3Get(jpeg.get(), TJPARAM_COLORSPACE);
        colours == TJCS_CMYK || colours == TJCS_YCCK)
        throw PictureError("The JPEG is in CMYK. Only grey and colour (RGB) images are decoded.");
    jpeg.check(tj3Decompress8(jpeg.get(), reinterpret_cast<const uint8_t*>(bytes().data()), bytes().size(),
                              static_cast<uint8_t*>(pixels), 0, TJPF_RGB));
}

std::string encodeJpeg(const uint8_t* pixels, int32_t width, int32_t height, int quality,
                       std::string_view comment) {
    const Jpeg jpeg(TJINIT_COMPRESS);
    tj3Set(jpeg.get(), TJPARAM_QUALITY, quality);
    tj3Set(jpeg.get(), TJPARAM_SUBSAMP, TJSAMP_420);
    tj3Set(jpeg.get(), TJPARAM_NOREALLOC, 1);
    size_t size = tj3JPEGBufSize(width, height, TJSAMP_420);
    const auto room = std::make_unique_for_overwrite<uint8_t[]>(size);
    uint8_t* start = room.get();
    jpeg.check(tj3Compress8(jpeg.get(), pixels, width, 0, height, TJPF_RGB, &start, &size));
    std::string file(start, start + size);
    if (!comment.empty()) {
        // After the JFIF segment, which must come first. A segment's length counts its own two bytes.
        const size_t length = comment.size() + 2;
        file.insert(
            4 + (room[4] << 8 | room[5]),
            std::string{'\xFF', '\xFE', static_cast<char>(length >> 8), static_cast<char>(length)}.append(
                comment));
    }
    return file;
}

} // namespace millrace
