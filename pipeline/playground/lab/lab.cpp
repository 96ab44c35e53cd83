#include "pipeline/playground/lab/lab.h"

#include "pipeline/kafka/client/waiting.h"
#include "pipeline/playground/lab/group_member.h"
#include "pipeline/playground/lab/order_producer.h"
#include "pipeline/playground/mock_cluster.h"
#include "pipeline/playground/playground.h"

#include <deque>
#include <list>

namespace millrace {
namespace {

using namespace std::chrono_literals;
using kafka::Steady;
using Seconds = std::chrono::duration<double>;
using Phase = LabState::Consumer::Phase;

constexpr auto roundTime = 100ms;
constexpr auto longestWaitForGroup = 5s;
constexpr auto rateSpan = 3s;

LabSettings withinLimits(LabSettings settings) {
    settings.rate = std::clamp(settings.rate, 0.0, LabSettings::mostRate);
    settings.skew = std::clamp(settings.skew, 0.0, 1.0);
    settings.disorder = std::clamp(settings.disorder, 0.0, LabSettings::mostDisorder);
    settings.speed = std::clamp(settings.speed, LabSettings::leastSpeed, LabSettings::mostSpeed);
    settings.consumers = std::clamp(settings.consumers, 0, LabSettings::mostConsumers);
    std::erase_if(settings.stopped, [](int32_t broker) { return broker < 1 || broker > labBrokers; });
    return settings;
}

playground::MockCluster& withTopic(playground::MockCluster& brokers) {
    constexpr int32_t firstRebalanceMillis = 1'500;
    brokers.createTopic(labTopic, labPartitions);
    rd_kafka_mock_group_initial_rebalance_delay_ms(brokers.get(), firstRebalanceMillis);
    return brokers;
}

} // namespace

/// All that the lab's thread works with.
class Lab::Bench {
public:
    explicit Bench(std::shared_ptr<Playground> playground)
        : playground_(std::move(playground)), brokers_(withTopic(playground_->brokers())),
          producer_(playground_->connection()) {}
    Bench(const Bench&) = delete;
    Bench& operator=(const Bench&) = delete;
    ~Bench() {
        try {
            clear();
        } catch (const std::exception&) {
            // A broker that cannot start stays down.
            members_.clear();
        }
    }

    const LabState& runRound(const Requests& requests, const std::stop_token& stop) {
        if (requests.resets != state_.resets)
            reset(requests.resets, stop);
        state_.settings = requests.settings;
        ledger_->speed = state_.settings.speed;
        for (int32_t broker = 1; broker <= labBrokers; ++broker)
            brokers_.setUp(broker, state_.isUp(broker));
        for (const LabAction action : requests.actions)
            act(action);
        followConsumers();

        const auto now = Steady::now();
        owed_ += state_.settings.rate * std::min(Seconds(now - std::exchange(written_, now)).count(), 1.0);
        // The first orders wait for the group, so that a lesson does not begin with a lag.
        if (state_.rebalances == 0 && state_.settings.consumers > 0 && now < resetAt_ + longestWaitForGroup)
            owed_ = 0;
        const auto due = static_cast<int32_t>(owed_);
        owed_ -= due;
        producer_.send(state_, due);
        if (const int32_t partition = turn_ = (turn_ + 1) % labPartitions;
            state_.isUp(state_.partitions.at(partition).leader))
            producer_.askBegin(state_, partition);
        // Long enough for this round's answers, so that only a broker that is down leaves messages waiting.
        kafka::sleepFor(roundTime / 3, stop);
        producer_.takeAnswers(state_);
        takeStock();
        return state_;
    }

private:
    /// The brokers come first, since a consumer cannot leave without its coordinator.
    void clear() {
        state_.settings.stopped.clear();
        for (int32_t broker = 1; broker <= labBrokers; ++broker)
            brokers_.setUp(broker, true);
        for (playground::GroupMember& member : members_)
            member.leave();
        members_.clear();
    }

    void reset(int64_t number, const std::stop_token& stop) {
        clear();
        ledger_ = std::make_shared<playground::GroupLedger>();
        ledger_->group = "shipping-" + std::to_string(number);
        LabState fresh;
        fresh.resets = number;
        fresh.group = ledger_->group;
        fresh.partitions = state_.partitions;
        state_ = std::move(fresh);
        act(LabAction::Elect);
        while (state_.waiting() > 0 && kafka::sleepFor(10ms, stop))
            producer_.takeAnswers(state_);
        state_.confirmed = numbered_ = 0;
        for (int32_t partition = 0; partition < labPartitions; ++partition)
            ledger_->positions.at(partition) = state_.partitions.at(partition).end;
        if (std::ranges::max(ledger_->positions) > 0)
            playground::commitPositions(playground_->connection(), *ledger_);
        past_.clear();
        written_ = resetAt_ = Steady::now();
    }

    /// `own` if it is up, or else the next that is. `own` again if none is.
    int32_t firstUp(int32_t own) const {
        for (int32_t step = 0; step < labBrokers; ++step)
            if (const int32_t broker = (own - 1 + step) % labBrokers + 1; state_.isUp(broker))
                return broker;
        return own;
    }

    void act(LabAction action) {
        if (action == LabAction::Burst)
            return producer_.send(state_, labBurst);
        if (action == LabAction::Poison)
            return producer_.sendBroken(state_);
        for (int32_t partition = 0; partition < labPartitions; ++partition) {
            const int32_t own = partition % labBrokers + 1;
            // A broker's two partitions go to different stand-ins.
            const int32_t leader =
                state_.isUp(own) ? own : firstUp((own + partition / labBrokers) % labBrokers + 1);
            if (state_.isUp(leader) &&
                std::exchange(state_.partitions.at(partition).leader, leader) != leader)
                brokers_.setLeader(labTopic, partition, leader);
        }
        if (std::exchange(state_.coordinator, firstUp(1)) != firstUp(1))
            brokers_.setCoordinator(state_.group, state_.coordinator);
    }

    void followConsumers() {
        members_.remove_if([](const playground::GroupMember& member) { return member.hasLeft(); });
        int32_t staying = 0;
        for (playground::GroupMember& member : members_)
            if (member.state().phase != Phase::Leaving && ++staying > state_.settings.consumers)
                member.leave();
        for (; staying < state_.settings.consumers; ++staying)
            members_.emplace_back(playground_->connection(), ledger_, ++numbered_);
    }

    void takeStock() {
        const bool wasSettled = state_.settled();
        state_.consumers.clear();
        for (const playground::GroupMember& member : members_)
            state_.consumers.push_back(member.state());
        state_.rebalances += !wasSettled && state_.settled() && shareEverything() ? 1 : 0;
        {
            const std::scoped_lock lock(ledger_->mutex);
            state_.totals = ledger_->totals;
            for (int32_t partition = 0; partition < labPartitions; ++partition)
                state_.partitions.at(partition).position = ledger_->positions.at(partition);
        }
        const auto now = Steady::now();
        while (past_.size() > 1 && past_.front().first < now - rateSpan)
            past_.pop_front();
        past_.emplace_back(now, state_);
        const auto& [then, before] = past_.front();
        state_.steady = now - then > rateSpan / 2 && std::ranges::all_of(past_, [this](const auto& earlier) {
                            return earlier.second.settings == state_.settings;
                        });
        const double seconds = std::max(Seconds(now - then).count(), 0.1);
        for (int32_t index = 0; index < labPartitions; ++index) {
            LabState::Partition& partition = state_.partitions.at(index);
            partition.rate = static_cast<double>(partition.end - before.partitions.at(index).end) / seconds;
            partition.handledRate =
                static_cast<double>(partition.position - before.partitions.at(index).position) / seconds;
        }
        for (LabState::Consumer& consumer : state_.consumers) {
            const auto old =
                std::ranges::find(before.consumers, consumer.number, &LabState::Consumer::number);
            consumer.rate =
                static_cast<double>(consumer.handled - (old != before.consumers.end() ? old->handled : 0)) /
                seconds;
        }
    }

    bool shareEverything() const {
        size_t owned = 0;
        for (const LabState::Consumer& consumer : state_.consumers)
            owned += consumer.partitions.size();
        return owned == labPartitions;
    }

    std::shared_ptr<Playground> playground_;
    playground::MockCluster& brokers_;
    playground::OrderProducer producer_;
    std::shared_ptr<playground::GroupLedger> ledger_;
    std::list<playground::GroupMember> members_;
    LabState state_;
    std::deque<std::pair<Steady::time_point, LabState>> past_;
    Steady::time_point resetAt_;
    Steady::time_point written_;
    double owed_ = 0; ///< The fraction of a message left over from the last round.
    int32_t numbered_ = 0;
    int32_t turn_ = 0;
};

Lab::Lab(Host host, const LabSettings& settings)
    : requests_{withinLimits(settings), {}, 1}, first_(requests_.settings),
      thread_([this, host = std::move(host)](const std::stop_token& stop) { run(host, stop); }) {}

void Lab::run(const Host& host, const std::stop_token& stop) {
    std::optional<Bench> bench;
    int64_t failedReset = 0;
    for (auto due = Steady::now(); kafka::sleepUntil(due, stop);) {
        due = Steady::now() + roundTime;
        std::unique_lock lock(mutex_);
        const Requests requests{requests_.settings, std::exchange(requests_.actions, {}), requests_.resets};
        lock.unlock();
        if (requests.resets == failedReset)
            continue;
        auto next = std::make_shared<LabState>();
        try {
            *next = (bench ? *bench : bench.emplace(host())).runRound(requests, stop);
        } catch (const std::exception& error) {
            next->failure = error.what();
            failedReset = requests.resets;
        }
        lock.lock();
        state_ = std::move(next);
    }
}

LabSettings Lab::settings() const {
    const std::scoped_lock lock(mutex_);
    return requests_.settings;
}

void Lab::set(const LabSettings& settings) {
    const std::scoped_lock lock(mutex_);
    requests_.settings = withinLimits(settings);
}

void Lab::act(LabAction action) {
    const std::scoped_lock lock(mutex_);
    requests_.actions.push_back(action);
}

int64_t Lab::reset(const std::optional<LabSettings>& settings) {
    const std::scoped_lock lock(mutex_);
    first_ = withinLimits(settings.value_or(first_));
    requests_ = {first_, {}, requests_.resets + 1};
    return requests_.resets;
}

std::shared_ptr<const LabState> Lab::state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
}

} // namespace millrace
