// What the two benchmark peers share: the command line, CSV input, tracing and the result.
#pragma once

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <verilated.h>
#if VM_TRACE
#include <verilated_vcd_c.h>
#endif

[[noreturn]] inline void fail(const std::string& why) {
    std::fprintf(stderr, "error: %s\n", why.c_str());
    std::exit(2);
}

inline uint64_t number(std::string_view text, int base = 10) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) fail("`" + std::string(text) + "` is no number");
    return value;
}

// Calls `visit` with the named columns of each row.
template <typename Visit>
void read_csv(const char* path, const std::vector<std::string_view>& names, Visit visit) {
    std::FILE* file = std::fopen(path, "r");
    if (!file) fail(std::string("cannot open ") + path);
    std::vector<std::string_view> fields, row(names.size());
    std::vector<size_t> columns;
    char* line = nullptr;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;) {
        while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r')) --length;
        if (length == 0) continue;
        fields.clear();
        for (ssize_t from = 0, at = 0; at <= length; ++at)
            if (at == length || line[at] == ',') fields.emplace_back(line + from, at - from), from = at + 1;
        const bool header = columns.empty();
        for (size_t i = 0; i < names.size(); ++i) {
            if (header) columns.push_back(std::find(fields.begin(), fields.end(), names[i]) - fields.begin());
            if (columns[i] >= fields.size()) fail("a row lacks the column " + std::string(names[i]));
            row[i] = fields[columns[i]];
        }
        if (!header) visit(row);
    }
    std::free(line);
    std::fclose(file);
}

// FNV-1a, over 64-bit values in place of bytes.
struct Digest {
    uint64_t hash = 0xcbf29ce484222325;
    void add(uint64_t value) { hash = (hash ^ value) * 0x100000001b3; }
};

template <typename Model>
void clock_edge(Model& model) {
    model.clk = 0;
    model.eval();
    model.clk = 1;
    model.eval();
}

class Run {
public:
    VerilatedContext context;
    uint64_t cycle = 0;

    // The arguments are the input, and in a tracing build the dump to write.
    Run(int argc, char** argv) : dump_path(argv[argc - 1]) {
        if (argc != 2 + VM_TRACE) fail(std::string("usage: ") + argv[0] + " FILE.csv" + (VM_TRACE ? " FILE.vcd" : ""));
        context.traceEverOn(VM_TRACE);
    }

    template <typename Model>
    void trace([[maybe_unused]] Model& model) {
#if VM_TRACE
        model.trace(&dump, 99);
#endif
    }

    // Dumps the present cycle.
    void sample() {
#if VM_TRACE
        if (cycle == 0) dump.open(dump_path);
        if (!dump.isOpen()) fail(std::string("cannot write ") + dump_path);
        dump.dump(40 * cycle);
#endif
    }

    void report(Digest digest) {
#if VM_TRACE
        dump.close();
#endif
        std::printf("cycles %" PRIu64 " digest %016" PRIx64 "\n", cycle, digest.hash);
    }

private:
    const char* dump_path;
#if VM_TRACE
    VerilatedVcdC dump;
#endif
};
