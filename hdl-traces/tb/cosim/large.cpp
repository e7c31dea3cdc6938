// Does for a large machine what cosim.v does for a small one, with the same files and the same dump.
#include <deque>
#include <fstream>

#include "Vcluster.h"
#include "Vfabric.h"
#include "standard_output.h"
#include "wiring.h"

namespace {
constexpr int PORTS = 1 << STAGES, LINKS = (STAGES + 1) * PORTS;
enum Input { FINISH = 0, FLIP = 1, SETTING = 4, SLOWDOWN = 5 };

void set(Vcluster& cluster, int setting, uint32_t value) {
    if (setting == 0) cluster.retry_wait = value;
    if (setting == 1) cluster.watchdog = value;
    if (setting == 2) cluster.timeout = value;
    if (setting == 3) cluster.receive_slots = value;
    if (setting == 4) cluster.stall_when_full = value;
}
}  // namespace

int main(int argc, char** argv) {
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.traceEverOn(true);
    const std::string folder = context.commandArgsPlusMatch("stimulus=");
    std::ifstream inputs(folder.substr(folder.find('=') + 1) + "/inputs");

    std::deque<Vcluster> clusters;
    std::deque<Vfabric> networks;
    for (int c = 0; c < CLUSTERS; ++c)
        clusters.emplace_back(&context, ("dut.clusters[" + std::to_string(c) + "]").c_str()).cluster = c;
    for (const char* name : {"dut.network[0]", "dut.network[1]"}) networks.emplace_back(&context, name);
    const auto each = [&](auto visit) {
        for (auto& cluster : clusters) visit(cluster);
        for (auto& network : networks) visit(network);
    };

    StandardOutput output;
    VerilatedVcdC dump(&output);
    each([&](auto& model) { model.trace(&dump, 99); });
    dump.open("-");
    each([](auto& model) { model.rst = 1, model.clk = 0, model.eval(); });

    uint64_t at, kind, index, value;
    const auto read_line = [&] { return bool(inputs >> std::hex >> at >> kind >> index >> value); };
    bool more = read_line();
    for (uint64_t cycle = 0; more; ++cycle) {
        each([](auto& model) { model.clk = 1, model.eval(); });
        for (; more && at == cycle; more = kind != FINISH && read_line()) {
            if (kind == FLIP) networks[index / LINKS].flips[index % LINKS] = value;
            if (kind == SLOWDOWN) clusters[index / 8].slowdowns[index % 8] = value;
            if (kind == SETTING)
                for (auto& cluster : clusters) set(cluster, index, value);
        }
        // A flip on a network's first or last link shows at its ports at once.
        for (auto& network : networks) network.eval();
        for (int side = 0; side < 2; ++side) join(clusters, networks[side], side, PORTS);
        each([](auto& model) { model.rst = 0, model.clk = 0, model.eval(); });
        dump.dump(2 * cycle + 3);
    }
    dump.close();
}
