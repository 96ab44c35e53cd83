#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace millrace::playground {

/// A picture that is drawn from boxes with round corners, without a toolkit.
class Sketch {
public:
    Sketch(int32_t width, int32_t height)
        : width_(width), height_(height), pixels_(size_t{3} * width * height) {}

    /// `colour` is 0xRRGGBB. The edge is smooth, so that a slow box does not move in jerks.
    void box(double left, double top, double width, double height, uint32_t colour, double radius = 0,
             double opacity = 1) {
        const std::array tones{colour >> 16, colour >> 8 & 0xFF, colour & 0xFF};
        for (int32_t y = within(top, height_); y < within(top + height + 1, height_); ++y)
            for (int32_t x = within(left, width_); x < within(left + width + 1, width_); ++x) {
                const double across = std::abs(x + 0.5 - left - width / 2) - width / 2 + radius;
                const double down = std::abs(y + 0.5 - top - height / 2) - height / 2 + radius;
                const double outside = (across > 0 && down > 0 ? std::sqrt(across * across + down * down)
                                                               : std::max(across, down)) -
                                       radius;
                const double cover = opacity * std::clamp(0.5 - outside, 0.0, 1.0);
                uint8_t* pixel = &pixels_[(static_cast<size_t>(y) * width_ + x) * 3];
                for (const uint32_t tone : tones) {
                    *pixel = static_cast<uint8_t>(*pixel * (1 - cover) + tone * cover + 0.25);
                    ++pixel;
                }
            }
    }

    void disc(double x, double y, double radius, uint32_t colour, double opacity = 1) {
        box(x - radius, y - radius, 2 * radius, 2 * radius, colour, radius, opacity);
    }

    const uint8_t* pixels() const { return pixels_.data(); }

private:
    static int32_t within(double place, int32_t size) {
        return static_cast<int32_t>(std::clamp<double>(place, 0, size));
    }

    int32_t width_;
    int32_t height_;
    std::vector<uint8_t> pixels_;
};

} // namespace millrace::playground
