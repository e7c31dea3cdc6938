// Sends Verilator's dump to standard output.
#pragma once

#include <verilated_vcd_c.h>

#include <cstdio>

struct StandardOutput : VerilatedVcdFile {
    bool open(const std::string&) override { return true; }
    void close() override { std::fflush(stdout); }
    ssize_t write(const char* bytes, ssize_t count) override { return std::fwrite(bytes, 1, count, stdout); }
};
