// The clock of cosim.v under Verilator. The dump goes to standard output.
#include "Vtwin.h"
#include "standard_output.h"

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
