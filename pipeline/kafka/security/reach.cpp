#include "pipeline/kafka/security/reach.h"

#include "pipeline/kafka/client/queries.h"
#include "pipeline/stopping/stragglers.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <future>
#include <list>
#include <thread>

namespace millrace::kafka {
namespace {

using namespace std::chrono_literals;

Reach resolved(const std::string& address, const Dialler& dialler, int family) {
    Reach reach{address};
    const addrinfo hints{.ai_family = family, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int error = dialler.resolve(address, &hints, &first); error != 0) {
        reach.problem =
            fmt::format("The host of {} is not known here: {}. Check its spelling, and that the VPN "
                        "or DNS server that knows it is in use.",
                        dialler.describe(address), gai_strerror(error));
        return reach;
    }
    const Handle<addrinfo, freeaddrinfo> owner(first);
    for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
        std::array<char, NI_MAXHOST> number{};
        getnameinfo(found->ai_addr, found->ai_addrlen, number.data(), number.size(), nullptr, 0,
                    NI_NUMERICHOST);
        reach.endpoints.push_back({.size = found->ai_addrlen, .number = number.data()});
        std::memcpy(&reach.endpoints.back().place, found->ai_addr, found->ai_addrlen);
    }
    return reach;
}

/// A connection under way, which is closed again without a word.
class Call {
public:
    explicit Call(const Endpoint& endpoint)
        : socket_(socket(endpoint.place.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
        if (socket_ < 0 ||
            connect(socket_, reinterpret_cast<const sockaddr*>(&endpoint.place), endpoint.size) != 0)
            error_ = errno;
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { close(socket_); }

    /// 0 once connected, and EINPROGRESS until it is decided.
    int error() {
        pollfd ready{.fd = socket_, .events = POLLOUT};
        socklen_t size = sizeof error_;
        if (error_ == EINPROGRESS && poll(&ready, 1, 0) > 0)
            getsockopt(socket_, SOL_SOCKET, SO_ERROR, &error_, &size);
        return error_;
    }

private:
    int socket_;
    int error_ = 0;
};

/// The best that any of a host's endpoints has done.
int outcomeOf(std::list<Call>& calls) {
    int best = EHOSTUNREACH;
    for (Call& call : calls) {
        const int error = call.error();
        if (error == 0)
            return 0;
        if (best != EINPROGRESS && (error == EINPROGRESS || best != ECONNREFUSED))
            best = error;
    }
    return best;
}

} // namespace

void lookUp(std::vector<Reach>& reaches, const Dialler& dialler, int family, const std::stop_token& stop) {
    std::vector<std::future<Reach>> answers;
    answers.reserve(reaches.size());
    for (const Reach& reach : reaches)
        answers.push_back(
            startAside([=, address = reach.address] { return resolved(address, dialler, family); }));
    const auto deadline = Steady::now() + Queries::patience;
    for (size_t i = 0; i < reaches.size(); ++i) {
        while (answers[i].wait_for(20ms) != std::future_status::ready && Steady::now() < deadline)
            throwIfStopped(stop);
        if (answers[i].wait_for(0ms) == std::future_status::ready)
            reaches[i] = answers[i].get();
        else
            reaches[i].problem = fmt::format("No DNS server answers about {}. Check the network or the VPN.",
                                             dialler.describe(reaches[i].address));
    }
}

void knock(std::vector<Reach>& reaches, const Dialler& dialler, const std::stop_token& stop) {
    std::vector<std::list<Call>> calls(reaches.size());
    for (size_t i = 0; i < reaches.size(); ++i)
        for (const Endpoint& endpoint : reaches[i].endpoints)
            calls[i].emplace_back(endpoint);
    const auto deadline = Steady::now() + Queries::patience;
    for (size_t i = 0; i < reaches.size(); ++i) {
        while (outcomeOf(calls[i]) == EINPROGRESS && Steady::now() < deadline && sleepFor(5ms, stop)) {
        }
        throwIfStopped(stop);
        const int error = outcomeOf(calls[i]);
        if (error != 0 && reaches[i].problem.empty())
            reaches[i].problem = fmt::format(
                "Cannot connect to {}: {}. {}", dialler.describe(reaches[i].address),
                error == EINPROGRESS ? "No answer" : std::generic_category().message(error),
                error == ECONNREFUSED
                    ? "Nothing listens there: check the port, and that the broker or the tunnel runs."
                    : "Check the address, the firewall and the VPN.");
    }
}

} // namespace millrace::kafka
