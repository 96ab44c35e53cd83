#include "pipeline/images/picture.h"
#include "pipeline/playground/generator.h"
#include "pipeline/playground/random.h"
#include "pipeline/playground/sketch.h"
#include "pipeline/playground/story.h"

#include <fmt/format.h>

#include <deque>

namespace millrace::playground {
namespace {

constexpr int32_t width = 512;
constexpr int32_t height = 288;
constexpr double framesASecond = 10;
constexpr double roadTop = 58;
constexpr double laneHeight = 43;
constexpr uint32_t glass = 0x1F2B38;
constexpr uint32_t paint = 0xE8E6DC;

struct Model {
    const char* name;
    double length;
    double breadth;
};

constexpr std::array models{Model{"car", 46, 22}, Model{"truck", 80, 27}, Model{"bus", 98, 27}};
constexpr std::array carColours{0xD8453CU, 0x2F7FD1U, 0xEDEFF2U, 0x2EA36BU,
                                0xB9C0C9U, 0x8B5CC7U, 0xE9822EU, 0x1FB3C2U};
constexpr std::array busColours{0xF2C230U, 0xC9352BU};

struct Vehicle {
    size_t model = 0;
    uint32_t colour = 0;
    double length = 0;
    double travelled = 0; ///< By its front, from the edge where it came in.
    double drift = 0;     ///< From the middle of its lane.
};

struct Lane {
    double speed; ///< Pixels a second. A negative one goes left.
    std::deque<Vehicle> vehicles{};
    double gap = 0; ///< That the next will leave.
};

Sketch drawRoad(Random& random) {
    Sketch sketch(width, height);
    sketch.box(0, 0, width, height, 0x5E8F4E);
    sketch.box(0, roadTop - 13, width, 4 * laneHeight + 26, 0xB4B2A8);
    sketch.box(0, roadTop - 2, width, 4 * laneHeight + 4, 0x474B52);
    for (const double side : {-2.5, 1.0})
        sketch.box(0, roadTop + 2 * laneHeight + side, width, 1.5, 0xE6BE48);
    for (int32_t x = 6; x < width; x += 36)
        for (const int lane : {1, 3})
            sketch.box(x, roadTop + lane * laneHeight - 1, 18, 2, paint);
    for (int32_t x = 20; x < width; x += 44)
        for (const double y : {20.0, height - 20.0}) {
            const double radius = random.between(9, 17);
            const double place = x + random.between(-10, 10);
            sketch.disc(place + 3, y + 4, radius, 0, 0.25);
            sketch.disc(place, y, radius, 0x2F6B3A);
            sketch.disc(place - radius / 4, y - radius / 4, radius * 0.6, 0x3F8447);
        }
    return sketch;
}

/// A road with four lanes, from above. A comment in each JPEG lists the true boxes.
class Camera final : public Generator {
public:
    explicit Camera(uint64_t seed) : random_(seed + 6), road_(drawRoad(random_)) {
        for (int step = 0; step < 100; ++step)
            drive(1 / framesASecond, 0);
    }

    Message next(int64_t time) override {
        // By frames and not by the clock, whose steps are uneven.
        drive(1 / framesASecond, swell(std::fmod(clock_.seconds(time), 50), 6, 26));
        Sketch sketch = road_;
        std::string truth;
        for (size_t lane = 0; lane < lanes_.size(); ++lane)
            for (const Vehicle& vehicle : lanes_.at(lane).vehicles)
                truth += draw(sketch, vehicle, lane);
        jpeg_ = encodeJpeg(sketch.pixels(), width, height, 80, truth);
        return {0, "high-street", jpeg_};
    }

private:
    /// In the rush, from 0 to 1, they go slower and closer.
    void drive(double seconds, double rush) {
        for (Lane& lane : lanes_) {
            for (Vehicle& vehicle : lane.vehicles)
                vehicle.travelled += std::abs(lane.speed) * (1 - 0.35 * rush) * seconds;
            std::erase_if(lane.vehicles,
                          [](const Vehicle& vehicle) { return vehicle.travelled - vehicle.length > width; });
            if (!lane.vehicles.empty() &&
                lane.vehicles.back().travelled - lane.vehicles.back().length < lane.gap)
                continue;
            const int32_t lot = random_.below(std::abs(lane.speed) < 100 ? 5 : 14);
            const size_t model = lot < 2 ? lot + 1 : 0;
            lane.vehicles.push_back({model,
                                     model == 2 ? busColours.at(random_.below(2))
                                                : carColours.at(random_.below(carColours.size())),
                                     models.at(model).length * random_.between(0.9, 1.1), 0,
                                     random_.between(-3, 3)});
            lane.gap = 20 + random_.between(0, 1) * (420 - 370 * rush);
        }
    }

    /// Gives its line of the truth.
    std::string draw(Sketch& sketch, const Vehicle& vehicle, size_t lane) const {
        const bool rightwards = lanes_.at(lane).speed > 0;
        const double breadth = models.at(vehicle.model).breadth;
        const double left = rightwards ? vehicle.travelled - vehicle.length : width - vehicle.travelled;
        const double top =
            roadTop + (static_cast<double>(lane) + 0.5) * laneHeight + vehicle.drift - breadth / 2;
        // From and to a share of its length, counted from the front.
        const auto part = [&](double from, double to, double inset, uint32_t colour, double radius) {
            sketch.box(left + vehicle.length * (rightwards ? 1 - to : from), top + inset,
                       vehicle.length * (to - from), breadth - 2 * inset, colour, radius);
        };
        sketch.box(left + 2, top + 3, vehicle.length, breadth, 0, 5, 0.35);
        if (vehicle.model == 0) {
            part(0, 1, 0, vehicle.colour, 7);
            part(0.25, 0.86, 2.5, glass, 5);
            part(0.41, 0.74, 3, vehicle.colour, 2);
        } else if (vehicle.model == 1) {
            part(0, 0.24, 1.5, vehicle.colour, 4);
            part(0.05, 0.11, 3.5, glass, 2);
            part(0.26, 1, 0, 0xD9DDE2, 1);
            for (int rib = 0; rib < 5; ++rib)
                part(0.36 + 0.13 * rib, 0.375 + 0.13 * rib, 1, 0xAEB4BC, 0);
        } else {
            part(0, 1, 0, vehicle.colour, 4);
            part(0.02, 0.07, 2.5, glass, 2);
            for (const double hatch : {0.2, 0.47, 0.74})
                part(hatch, hatch + 0.13, 7, paint, 2);
        }
        return fmt::format("{} {:.1f} {:.1f} {:.1f} {:.1f}\n", models.at(vehicle.model).name, left, top,
                           left + vehicle.length, top + breadth);
    }

    Random random_;
    Sketch road_;
    StoryClock clock_;
    std::array<Lane, 4> lanes_{Lane{-78}, Lane{-118}, Lane{124}, Lane{72}};
    std::string jpeg_;
};

} // namespace

GeneratorType camera() {
    return {"camera",
            "JPEG frames of a drawn road, with cars, trucks, buses and a rush hour.",
            1,
            create<Camera>,
            framesASecond,
            15};
}

} // namespace millrace::playground
