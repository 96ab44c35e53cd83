#include "pipeline/playground/generator.h"
#include "pipeline/playground/random.h"
#include "pipeline/playground/story.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace millrace::playground {
namespace {

/// How one kind of payer behaves. Amounts and distances are log-normal.
struct Habit {
    double amount;
    double amountSpread;
    double distance;
    double online; ///< A chance, as are the next two.
    double newDevice;
    double atNight;
    double earlier; ///< The usual number of the card's payments in the hour before.
    bool fraud;
};

constexpr Habit everyday{28, 0.9, 4, 0.3, 0.04, 0.04, 0.5, false};
constexpr Habit traveller{70, 1.0, 900, 0.15, 0.1, 0.15, 1.2, false};
constexpr Habit stolenCard{260, 0.8, 350, 0.55, 0.7, 0.45, 2.5, true};
/// Tries out stolen numbers with tiny payments. No one line divides both kinds of fraud from the rest.
constexpr Habit cardTester{1.6, 0.6, 60, 0.97, 0.8, 0.3, 6, true};
constexpr std::array shops{"groceries", "fuel", "restaurant", "clothes", "electronics", "games", "travel"};
constexpr int32_t partitions = 3;
constexpr int32_t cards = 5'000;

class Payments final : public Generator {
public:
    explicit Payments(uint64_t seed) : random_(seed + 5) {}

    Message next(int64_t time) override {
        const double testing = 0.008 + 0.09 * swell(std::fmod(clock_.seconds(time), 70), 25, 20);
        const Habit& habit = happens(testing) ? cardTester
                             : happens(0.02)  ? stolenCard
                             : happens(0.07)  ? traveller
                                              : everyday;
        const int32_t card = random_.below(cards);
        const double amount = std::max(0.5, habit.amount * std::exp(habit.amountSpread * random_.noise()));
        const double distance = habit.distance * std::exp(1.3 * random_.noise());
        const int32_t hour = happens(habit.atNight) ? random_.below(6) : 6 + random_.below(18);
        const auto earlier =
            static_cast<int>(habit.earlier * std::exp(0.6 * random_.noise()) + random_.between(-0.4, 0.6));
        const bool online = happens(habit.online);
        const bool newDevice = happens(habit.newDevice);
        key_ = fmt::format("card-{:04}", card);
        text_ =
            fmt::format(R"({{"ts":{},"card":"{}","shop":"{}","amount":{:.2f},"distance_km":{:.1f},"hour":{},)"
                        R"("recent":{},"online":{},"new_device":{},"is_fraud":{}}})",
                        time / 1000, key_, shops.at(random_.below(shops.size())), amount, distance, hour,
                        earlier, online, newDevice, habit.fraud);
        return {card % partitions, key_, text_};
    }

private:
    bool happens(double chance) { return random_.between(0, 1) < chance; }

    Random random_;
    StoryClock clock_;
    std::string key_;
    std::string text_;
};

} // namespace

GeneratorType payments() {
    return {"payments",
            "Card payments that are marked where they are fraud, with a wave of card testing now and then.",
            partitions, create<Payments>, 120};
}

} // namespace millrace::playground
