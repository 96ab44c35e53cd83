#include "pipeline/formats/readable_text.h"
#include "pipeline/images/picture.h"
#include "pipeline/models/filters.h"
#include "pipeline/models/labels.h"
#include "pipeline/text/text.h"
#include "tests/fuzz/target.h"

#include <algorithm>

namespace millrace::fuzz {
namespace {

void readLabels(std::string_view input) {
    try {
        const std::vector<std::string> labels = parseLabels(input);
        require(!labels.empty() && std::ranges::all_of(labels, isUtf8));
    } catch (const std::invalid_argument& error) {
        require(*error.what() != '\0');
    }
}

void readFilters(std::string_view input) {
    std::vector<Filter> filters;
    try {
        filters = parseFilters({std::string(input)});
    } catch (const std::invalid_argument& error) {
        require(*error.what() != '\0');
    }
    for (const Filter& filter : filters)
        require(std::ssize(filter.cells) == filter.width * filter.height &&
                parseFilters({filter.text()}) == std::vector{filter});
}

void readPicture(std::string_view input) {
    constexpr int64_t mostPixels = 10'000;
    try {
        const EncodedPicture picture(input, mostPixels);
        require(picture.pixelBytes() > 0 && picture.pixelBytes() <= 3 * mostPixels);
        picture.decodeInto(std::vector<char>(picture.pixelBytes()).data());
    } catch (const PictureError& error) {
        require(*error.what() != '\0');
    }
}

const std::string jpeg = encodeJpeg(std::vector<uint8_t>(size_t{3} * 9 * 5, 90).data(), 9, 5, 80, "note");
/// One grey pixel.
const std::string png =
    "data:image/"
    "png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

const Target labels("labels",
                    {"cat\ndog\n", "0,cat\n1,dog", R"({"0": ["n1", "cat"]})", "{0: 'cat', 1: \"dog\"}"},
                    readLabels);
const Target filters("filters", {"sobel", "edge: 1 0 -1; 2/3 0 -2; 1e1 0 -1"}, readFilters);
const Target picture("picture", {jpeg, toBase64(jpeg), png}, readPicture);

} // namespace
} // namespace millrace::fuzz
