// Runs the twin's machine on a list of accesses.
#include <deque>

#include "Vcluster.h"
#include "Vfabric.h"
#include "peer.h"
#include "wiring.h"

namespace {
constexpr int CLUSTERS = 128;

struct Access {
    uint64_t word, end;
    size_t data;  // where its bytes are in `bytes`
    bool fetch;
    int status;

    unsigned size() const { return 1u << (word >> 40 & 7); }
    bool is_read() const { return word >> 36 & 1; }

    // Calls `visit` with each byte of a beat, and the lowest line that it travels on.
    template <typename Visit>
    void each_byte(int beat, Visit visit) const;
};

struct Core {
    std::vector<uint32_t> list;
    size_t begun = 0;
};

std::vector<Access> accesses;
std::vector<uint8_t> bytes;
Core cores[2048];  // by {cluster, module}
size_t ended;
const uint64_t* now;

template <typename Visit>
void Access::each_byte(int beat, Visit visit) const {
    const unsigned first_lane = word & 7 & ~(size() - 1);
    for (unsigned i = 0; i < std::min(size(), 8u); ++i) visit(bytes[data + 8 * beat + i], 56 - 8 * (first_lane + i));
}

Access& current(int id) { return accesses[cores[id].list[cores[id].begun - 1]]; }

// A node's number, or `io3.1`.
int core_of(std::string_view master) {
    uint64_t cluster, module;
    if (const size_t dot = master.find('.'); master.substr(0, 2) == "io" && dot != master.npos)
        cluster = number(master.substr(2, dot - 2)), module = 8 + number(master.substr(dot + 1));
    else
        cluster = number(master) / 8, module = number(master) % 8;
    if (cluster >= CLUSTERS || module > 9) fail("there is no master " + std::string(master));
    return 16 * cluster + module;
}

void read_access(const std::vector<std::string_view>& row) {
    const std::string_view op = row[1], data = row[4];
    const bool write = op == "write";
    if (!write && op != "read" && op != "fetch") fail("the op " + std::string(op) + " is not a single access");
    const uint64_t address = number(row[2].substr(row[2].substr(0, 2) == "0x" ? 2 : 0), 16), size = number(row[3]);
    if (address >> 36 || size > 128 || __builtin_popcountll(size) != 1 || (write && data.size() != 2 * size))
        fail("an access has a bad address, size or data");
    cores[core_of(row[0])].list.push_back(accesses.size());
    const uint64_t word = address | uint64_t(!write) << 36 | uint64_t(__builtin_ctzll(size)) << 40;
    accesses.push_back({word, 0, bytes.size(), op == "fetch", 0});
    for (size_t i = 0; i < size; ++i) bytes.push_back(write ? number(data.substr(2 * i, 2), 16) : 0);
}

template <typename Model>
void reset(Model& model, Run& run) {
    run.trace(model);
    model.rst = 1;
    clock_edge(model);
    clock_edge(model);
    model.rst = 0;
}
}  // namespace

extern "C" {
int multiplus_next(int id, unsigned char rewind) {
    Core& core = cores[id];
    if (rewind) core.begun = 0;
    if (core.begun == core.list.size()) return 0;
    ++core.begun;
    return current(id).fetch << 1 | 1;
}

long long multiplus_word(int id) { return cores[id].begun ? current(id).word : 0; }

long long multiplus_written(int id, int beat) {
    uint64_t lines = 0;
    current(id).each_byte(beat, [&](uint8_t byte, int line) { lines |= uint64_t(byte) << line; });
    return lines;
}

void multiplus_read(int id, int beat, long long lines) {
    current(id).each_byte(beat, [&](uint8_t& byte, int line) { byte = lines >> line; });
}

void multiplus_end(int id, int status) {
    current(id).end = *now;
    current(id).status = status;
    ++ended;
}
}

int main(int argc, char** argv) {
    Run run(argc, argv);
    now = &run.cycle;
    read_csv(argv[1], {"master", "op", "address", "size", "data"}, read_access);

    std::deque<Vcluster> clusters;
    std::deque<Vfabric> networks;
    for (int number = 0; number < CLUSTERS; ++number) {
        Vcluster& cluster = clusters.emplace_back(&run.context, ("cluster_" + std::to_string(number)).c_str());
        cluster.number = number;
        reset(cluster, run);
    }
    for (const char* name : {"data_network", "instruction_network"})
        reset(networks.emplace_back(&run.context, name), run);

    for (; ended < accesses.size(); ++run.cycle) {
        for (int side = 0; side < 2; ++side) join(clusters, networks[side], side, CLUSTERS);
        // A dump must come between the two edges. Without one, both are given while a cluster is in the cache.
        for (Vcluster& cluster : clusters) {
            cluster.clk = 0;
            cluster.eval();
            if (!VM_TRACE) cluster.clk = 1, cluster.eval();
        }
        for (Vfabric& network : networks) network.clk = 0, network.eval();
        run.sample();
        if (VM_TRACE)
            for (Vcluster& cluster : clusters) cluster.clk = 1, cluster.eval();
        for (Vfabric& network : networks) network.clk = 1, network.eval();
    }

    Digest digest;
    for (const Access& access : accesses) {
        digest.add(access.end);
        digest.add(access.status);
        if (!access.is_read() || access.status == 0)
            for (unsigned i = 0; i < access.size(); ++i) digest.add(bytes[access.data + i]);
    }
    run.report(digest);
}
