// Drives the twin's fabric from a message file, as docs/hardware/switch.md has it under "Bare fabric".
#include <numeric>
#include <queue>
#include <utility>

#include "Vfabric.h"
#include "peer.h"
#include "wiring.h"

namespace {
constexpr uint32_t NONE = ~0u;
constexpr int STAGES = 7, PORTS = 1 << STAGES, WORDS = PORTS / 32;
constexpr uint8_t LENGTHS[] = {4, 5, 6, 8, 12, 13, 14, 16, 20, 28, 36, 44, 68, 76, 132, 140};

struct Message {
    uint64_t at, injected, delivered;
    uint32_t next_of_source, next_of_pair;
    uint8_t from, to, packets, size;
};

// A source's or sink's place in a message.
struct Cursor {
    uint32_t message = NONE, packet = 0;
};

unsigned packet_of(const Message& message, uint32_t index) {
    const uint8_t byte = index == 0 ? message.to : index < 3 ? 0x11 * message.size : message.from + index;
    return byte | !__builtin_parity(byte) << 8;
}

template <typename Visit>
void each_port(int word, uint32_t mask, Visit visit) {
    for (; mask; mask &= mask - 1) visit(32 * word + __builtin_ctz(mask));
}

std::vector<Message> read_messages(const char* path) {
    std::vector<Message> messages;
    read_csv(path, {"at", "from", "to", "packets"}, [&](const auto& row) {
        const uint64_t from = number(row[1]), to = number(row[2]), packets = number(row[3]);
        const auto size = std::find(LENGTHS, LENGTHS + 16, packets) - LENGTHS;
        if (from >= PORTS || to >= PORTS || size == 16) fail("a message has no such port or length");
        messages.push_back({number(row[0]), 0, 0, NONE, NONE,
                            uint8_t(from), uint8_t(to), uint8_t(packets), uint8_t(size)});
    });
    return messages;
}
}  // namespace

int main(int argc, char** argv) {
    Run run(argc, argv);
    Vfabric twin(&run.context);
    run.trace(twin);
    std::vector<Message> messages = read_messages(argv[1]);

    // Messages from one port to another arrive in the order sent, which is how a sink knows them.
    std::vector<uint32_t> order(messages.size()), pairs(PORTS * PORTS, NONE);
    std::iota(order.begin(), order.end(), 0);
    const auto earlier = [&](uint32_t a, uint32_t b) { return messages[a].at < messages[b].at; };
    if (!std::is_sorted(order.begin(), order.end(), earlier)) std::stable_sort(order.begin(), order.end(), earlier);
    Cursor sources[PORTS], sinks[PORTS];
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
        Message& message = messages[*id];
        message.next_of_source = std::exchange(sources[message.from].message, *id);
        message.next_of_pair = std::exchange(pairs[message.from * PORTS + message.to], *id);
    }

    using Alarm = std::pair<uint64_t, int>;
    std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> waiting;
    const auto await_next = [&](int port) {
        if (sources[port].message != NONE) waiting.emplace(messages[sources[port].message].at, port);
    };
    const auto offer_due = [&](uint64_t cycle) {
        for (; !waiting.empty() && waiting.top().first <= cycle; waiting.pop()) {
            const int port = waiting.top().second;
            twin.next_valid[port / 32] |= 1u << port % 32;
            set_packet(twin.next_data, port, packet_of(messages[sources[port].message], 0));
        }
    };
    for (int port = 0; port < PORTS; ++port) await_next(port);
    offer_due(0);
    twin.rst = 1;
    clock_edge(twin);
    twin.rst = 0;

    for (size_t left = messages.size(); left > 0; ++run.cycle) {
        run.sample();
        for (int word = 0; word < WORDS; ++word) {
            each_port(word, twin.next_valid[word] & twin.in_ready[word], [&](int port) {
                Cursor& source = sources[port];
                Message& message = messages[source.message];
                if (source.packet == 0) message.injected = run.cycle;
                if (++source.packet < message.packets)
                    return set_packet(twin.next_data, port, packet_of(message, source.packet));
                source = {message.next_of_source, 0};
                twin.next_valid[word] &= ~(1u << port % 32);
                set_packet(twin.next_data, port, 0);
                await_next(port);
            });
            each_port(word, twin.out_valid[word], [&](int port) {
                Cursor& sink = sinks[port];
                if (sink.packet == 0) {
                    uint32_t& first = pairs[((get_packet(twin.out_data, port) & 0xff) >> (8 - STAGES)) * PORTS + port];
                    if (first == NONE) fail("a message arrived that nobody sent");
                    sink = {first, messages[first].packets};
                    first = messages[first].next_of_pair;
                }
                if (--sink.packet == 0) messages[sink.message].delivered = run.cycle, --left;
            });
        }
        offer_due(run.cycle + 1);
        clock_edge(twin);
    }

    Digest digest;
    for (const Message& message : messages) digest.add(message.injected), digest.add(message.delivered);
    run.report(digest);
}
