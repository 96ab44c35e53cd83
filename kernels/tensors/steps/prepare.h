#pragma once

#include "kernels/tensors/steps/elements.h"

namespace millrace {

enum class Fit : uint8_t { Stretch, Letterbox, LetterboxTopLeft, Crop };

/// Where a picture lies on a model's input, in pixels of that. A cropped one reaches beyond it.
struct Placement {
    int64_t left = 0;
    int64_t top = 0;
    int64_t width = 0;
    int64_t height = 0;
};

struct Framing {
    int32_t width = 0;
    int32_t height = 0;
    Fit fit = Fit::Stretch;

    bool operator==(const Framing&) const = default;
    MILLRACE_ROW Placement place(int32_t pictureWidth, int32_t pictureHeight) const {
        if (fit == Fit::Stretch)
            return {0, 0, width, height};
        const double across = static_cast<double>(width) / pictureWidth;
        const double down = static_cast<double>(height) / pictureHeight;
        const double scale = fit == Fit::Crop ? fmax(across, down) : fmin(across, down);
        const auto wide = static_cast<int64_t>(fmax(1.0, rint(pictureWidth * scale)));
        const auto high = static_cast<int64_t>(fmax(1.0, rint(pictureHeight * scale)));
        if (fit == Fit::LetterboxTopLeft)
            return {0, 0, wide, high};
        return {(width - wide) / 2, (height - high) / 2, wide, high};
    }
};

enum class Channels : uint8_t { Rgb, Bgr, Grey };

/// Channel `c` of the result is `pixel * gain[c] + offset[c]`, for pixels from 0 to 255.
struct PrepareRule {
    Framing framing;
    Channels channels = Channels::Rgb;
    bool channelsLast = false;
    bool smooth = false; ///< Shrinking takes in every pixel, and not only the nearest four.
    float padding = 0;
    float gain[3] = {1, 1, 1};
    float offset[3] = {};

    MILLRACE_ROW int32_t channelCount() const { return channels == Channels::Grey ? 1 : 3; }
};

namespace steps {

/// The pixels along one axis of a picture that make one of the result, under a triangle of weights.
struct Taps {
    float centre;
    float reach;
    int32_t first;
    int32_t end;

    MILLRACE_ROW Taps(int64_t place, int64_t placed, int32_t size, bool smooth) {
        const float step = static_cast<float>(size) / static_cast<float>(placed);
        centre = (static_cast<float>(place) + 0.5F) * step;
        reach = smooth && step > 1 ? step : 1;
        const float low = centre - reach + 0.5F;
        const float high = centre + reach + 0.5F;
        first = low > 0 ? static_cast<int32_t>(low) : 0;
        first = first < size ? first : size - 1;
        end = static_cast<int32_t>(high);
        end = end > size ? size : end > first ? end : first + 1;
    }
    MILLRACE_ROW float weight(int32_t pixel) const {
        const float height = reach - fabsf(static_cast<float>(pixel) + 0.5F - centre);
        return height > 0 ? height : 1e-30F;
    }
};

/// One pixel of the result, from a column of uint8 [height, width, 3].
struct Prepare {
    PrepareRule rule;
    const void* pictures;
    const int32_t* offsets;
    float* block;

    MILLRACE_ROW void sample(const TensorHeader& picture, int64_t x, int64_t y, float* colour) const {
        const Placement at = rule.framing.place(picture.dims[1], picture.dims[0]);
        if (x < at.left || x >= at.left + at.width || y < at.top || y >= at.top + at.height) {
            colour[0] = colour[1] = colour[2] = rule.padding;
            return;
        }
        const Taps across(x - at.left, at.width, picture.dims[1], rule.smooth);
        const Taps down(y - at.top, at.height, picture.dims[0], rule.smooth);
        const auto* pixels = reinterpret_cast<const uint8_t*>(&picture + 1);
        double total = 0;
        double sums[3] = {};
        for (int32_t line = down.first; line < down.end; ++line)
            for (int32_t column = across.first; column < across.end; ++column) {
                const double weight = static_cast<double>(down.weight(line)) * across.weight(column);
                const uint8_t* pixel = pixels + (int64_t{line} * picture.dims[1] + column) * 3;
                total += weight;
                for (int channel = 0; channel < 3; ++channel)
                    sums[channel] += weight * pixel[channel];
            }
        const double share = 1 / total;
        for (int channel = 0; channel < 3; ++channel)
            colour[channel] = static_cast<float>(sums[channel] * share);
    }

    MILLRACE_ROW void operator()(int32_t row, int32_t pixel) const {
        float colour[3];
        sample(headerAt(pictures, offsets, row), pixel % rule.framing.width, pixel / rule.framing.width,
               colour);
        const int64_t area = int64_t{rule.framing.width} * rule.framing.height;
        const int32_t count = rule.channelCount();
        for (int32_t channel = 0; channel < count; ++channel) {
            const float level = rule.channels == Channels::Grey
                                    ? (299 * colour[0] + 587 * colour[1] + 114 * colour[2]) / 1000
                                    : colour[rule.channels == Channels::Bgr ? 2 - channel : channel];
            block[row * area * count +
                  (rule.channelsLast ? pixel * count + channel : channel * area + pixel)] =
                level * rule.gain[channel] + rule.offset[channel];
        }
    }
};

} // namespace steps
} // namespace millrace
