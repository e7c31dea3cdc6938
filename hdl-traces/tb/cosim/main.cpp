// The clock of cosim.v under Verilator. The dump goes to standard output.
#include <verilated_vcd_c.h>

#include <cstdio>

#include "Vtwin.h"

namespace {
struct StandardOutput : VerilatedVcdFile {
    bool open(const std::string&) override { return true; }
    void close() override { std::fflush(stdout); }
    ssize_t write(const char* bytes, ssize_t count) override { return std::fwrite(bytes, 1, count, stdout); }
};
}  // namespace

// Verilator's own would print into the dump.
void vl_finish(const char*, int, const char*) { Verilated::threadContextp()->gotFinish(true); }

int main(int argc, char** argv) {
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.traceEverOn(true);
    Vtwin twin(&context);
    StandardOutput output;
    VerilatedVcdC dump(&output);
    twin.trace(&dump, 99);
    dump.open("-");
    twin.clk = 0;
    twin.eval();
    for (uint64_t time = 3; !context.gotFinish(); time += 2) {
        twin.clk = 1;
        twin.eval();
        twin.clk = 0;
        twin.eval();
        dump.dump(time);
    }
    dump.close();
}
