// The C interface of a Verilated design, which library.rs calls. It is the same for every design.
#include <cstdarg>
#include <cstring>
#include <mutex>
#include <sstream>

#include "Vdesign.h"
#include "Vdesign__Syms.h"
#include "verilated_syms.h"

namespace {

enum Flags { ASSERTS = 1, ECHOES = 2 };
struct Fatal {};

struct Instance {
    VerilatedContext context;
    std::unique_ptr<Vdesign> model;
    // The last error that the design printed in this evaluation, and why it stopped.
    std::string error, failure, description;
    uint64_t ticks_per_ns = 1;
    int flags = -1;
    // After an error of Verilator's own, it cannot be evaluated again.
    bool is_dead = false;
};

thread_local Instance* current = nullptr;
thread_local std::vector<char> remembered;

char* state_of(Instance* instance) { return reinterpret_cast<char*>(instance->model->rootp->vlSymsp); }

void enter(Instance* instance) {
    current = instance;
    Verilated::threadContextp(&instance->context);
}

void stop(const char* file, int line, const std::string& what) {
    if (!current || !current->failure.empty()) return;
    current->failure = current->error.empty() ? std::string(file) + ":" + std::to_string(line) + ": " + what : current->error;
}

// The outermost packed range and the width. Old versions have only a flattened range.
template <class Var>
auto packed(const Var& var, std::ostream& out, int) -> decltype(var.packedRanges(), void()) {
    const auto& ranges = var.packedRanges();
    int width = 1;
    for (const auto& range : ranges) width *= range.elements();
    out << (ranges.empty() ? 0 : ranges[0].left()) << '\t' << (ranges.empty() ? 0 : ranges[0].right()) << '\t' << width;
}
template <class Var>
void packed(const Var& var, std::ostream& out, long) {
    out << var.packed().left() << '\t' << var.packed().right() << '\t' << var.packed().elements();
}

}  // namespace

int multiplus_printf(const char* format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (!current) return length;
    if (current->flags > 0 && current->flags & ECHOES) fputs(text, stderr);
    for (const char* mark : {"%Error: ", "%Fatal: "})
        if (const char* error = strstr(text, mark)) current->error = error + strlen(mark);
    return length;
}

void vl_finish(const char* file, int line, const char*) { stop(file, line, "$finish"); }
void vl_stop(const char* file, int line, const char*) { stop(file, line, "$stop"); }

// It must not return.
void vl_fatal(const char* file, int line, const char*, const char* message) {
    if (current) {
        current->error.clear();
        current->failure.clear();
        current->is_dead = true;
    }
    stop(file, line, message);
    throw Fatal{};
}

#define EXPORT extern "C" __attribute__((visibility("default")))

// Registers start as zeros if `power_up` is 0, as ones if it is 1, and else at random from that seed.
EXPORT Instance* multiplus_create(int power_up) {
    // Seeding one context restarts the random numbers of every thread.
    static std::mutex seeding;
    const std::lock_guard<std::mutex> lock{seeding};
    try {
        auto instance = std::make_unique<Instance>();
        enter(instance.get());
        instance->context.threads(1);
        instance->context.randReset(power_up < 2 ? power_up : 2);
        instance->context.randSeed(power_up < 2 ? 1 : power_up);
        instance->model = std::make_unique<Vdesign>(&instance->context, "TOP");
        for (int power = instance->context.timeprecision(); power < -9; power++) instance->ticks_per_ns *= 10;
        return instance.release();
    } catch (...) {
        current = nullptr;
        return nullptr;
    }
}

EXPORT void multiplus_destroy(Instance* instance) {
    enter(instance);
    current = nullptr;
    delete instance;
}

EXPORT char* multiplus_state(Instance* instance, size_t* size) {
    *size = sizeof(Vdesign__Syms);
    return state_of(instance);
}

// Returns why the design has stopped, or null.
EXPORT const char* multiplus_eval(Instance* instance, uint64_t nanoseconds, int flags, bool* is_dead) {
    if (!instance->is_dead) {
        enter(instance);
        if (flags != instance->flags) instance->context.assertOn(flags & ASSERTS);
        instance->flags = flags;
        instance->error.clear();
        instance->failure.clear();
        instance->context.time(nanoseconds * instance->ticks_per_ns);
        try {
            instance->model->eval();
        } catch (...) {
            instance->is_dead = true;
            stop("the model", 0, "a C++ exception");
        }
    }
    *is_dead = instance->is_dead;
    return instance->failure.empty() ? nullptr : instance->failure.c_str();
}

EXPORT void multiplus_remember(Instance* instance) {
    remembered.assign(state_of(instance), state_of(instance) + sizeof(Vdesign__Syms));
}

EXPORT bool multiplus_has_changed(Instance* instance) {
    return remembered.empty() || memcmp(remembered.data(), state_of(instance), remembered.size()) != 0;
}

// A line for each variable of plain bits, with the fields that variables.rs names.
EXPORT const char* multiplus_describe(Instance* instance) {
    std::ostringstream out;
    for (const auto& scope : *instance->context.scopeNameMap()) {
        if (!scope.second->varsp()) continue;
        for (const auto& named : *scope.second->varsp()) {
            const VerilatedVar& var = named.second;
            if (var.vltype() < VLVT_UINT8 || var.vltype() > VLVT_WDATA || var.udims() > 1) continue;
            const char* data = static_cast<const char*>(var.datap());
            uint64_t place = reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(state_of(instance));
            if (var.isParam()) {
                if (var.udims() > 0 || var.entSize() > sizeof place) continue;
                place = 0;
                memcpy(&place, data, var.entSize());
            }
            const char* role = var.isParam() ? "parameter" : var.vldir() == VLVD_IN ? "input" : "other";
            out << scope.first << '\t' << named.first << '\t' << role << '\t' << place << '\t' << var.entSize() << '\t';
            packed(var, out, 0);
            if (var.udims() == 1) out << '\t' << var.low(1) << '\t' << var.elements(1);
            out << '\n';
        }
    }
    instance->description = out.str();
    return instance->description.c_str();
}
