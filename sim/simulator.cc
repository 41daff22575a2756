// Clocks a Probe and records every transfer on its taps. TAPS is how many it has. VALUES(X) applies
// X to the number of each value's port, the number of its tap, and the bits of sign it lacks of 64.
#include <cstdint>
#include <fstream>
#include <vector>

#include "design.cc"
#ifdef WAVES
#include <cxxrtl/cxxrtl_vcd.h>
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

// Mirrored by `Counters` in simulator.py.
struct Counters {
    int64_t clock, period, due, late;
    int64_t watch_stage, watch_left, watch_clock;
    int64_t waves_from, waves_to;
};

struct Simulation {
    Counters n{};
    cxxrtl_design::p_top top;
    std::vector<int64_t> values[TAPS];
#ifdef WAVES
    cxxrtl::vcd_writer vcd;
#endif

    // One rising edge. The outputs are then those that the edge sampled.
    void edge() {
#ifdef WAVES
        const bool shown = n.waves_from <= n.clock && n.clock < n.waves_to;
        top.p_clk.set(false);
        top.step();
        if (shown) vcd.sample(2 * n.clock - 1);
        top.p_clk.set(true);
#endif
        top.eval();
    }

    void settle() {
        top.commit();
#ifdef WAVES
        top.step();
        if (n.waves_from <= n.clock && n.clock < n.waves_to) vcd.sample(2 * n.clock);
#endif
        n.clock++;
    }

    void record(int stage, int64_t value) {
        values[stage].push_back(value);
        if (stage == n.watch_stage && n.watch_left-- == 0) n.watch_clock = n.clock;
    }

    // Offers `words` on one input, and gives up after `patience` clocks with no transfer anywhere.
    template <class Payload, class Bit, class Ready>
    int64_t feed(Payload &payload, Bit &valid, Ready &ready, const int32_t *words, int64_t count,
                 int64_t period, int64_t patience) {
        int64_t sent = 0;
        for (int64_t idle = 0; idle < patience && (sent < count || !words);) {
            const bool offer = words && n.clock >= n.due;
            valid.set(offer);
            if (offer) payload.data[0] = words[sent] & payload.msb_mask;
            edge();
            idle += offer || !words;
            if (offer && ready.template get<bool>()) {
                n.due = period ? n.due + period : 0;
                n.late += period && n.clock >= n.due;
                sent++;
                idle = 0;
            }
            if (top.p_moved) {
#define RECORD(port, tap, spare) \
    if (top.p_moved.bit(tap))    \
        record(tap, int64_t(top.p_value##port.get<uint64_t>() << spare) >> spare);
                VALUES(RECORD)
                idle = 0;
            }
            settle();
        }
        valid.set(false);
        return sent;
    }
};

EXPORT Simulation *create() {
    auto *s = new Simulation;
    s->top.p_o____ready.set(true);
    s->top.p_clk.set(true);
#ifdef WAVES
    cxxrtl::debug_items items;
    s->top.debug_info(&items, nullptr, "");
    s->vcd.timescale(10, "ns");
    s->vcd.add_without_memories(items);
#endif
    return s;
}

EXPORT void destroy(Simulation *s) { delete s; }

// Whether one pass settles the logic, which `edge` relies on.
EXPORT bool one_pass() { return cxxrtl_design::p_top{}.eval(); }

EXPORT int64_t load(Simulation *s, const int32_t *bytes, int64_t count, int64_t patience) {
    auto &t = s->top;
    return s->feed(t.p_load____payload, t.p_load____valid, t.p_load____ready, bytes, count, 0, patience);
}

// With no words, runs until the design falls idle.
EXPORT int64_t send(Simulation *s, const int32_t *words, int64_t count, int64_t patience) {
    auto &t = s->top;
    return s->feed(t.p_i____payload, t.p_i____valid, t.p_i____ready, words, count, s->n.period, patience);
}

// Hands over a stage's values; they stay readable until the next `send`.
EXPORT int64_t take(Simulation *s, int stage, int64_t **values) {
    const int64_t count = s->values[stage].size();
    *values = s->values[stage].data();
    s->values[stage].clear();
    return count;
}

#ifdef WAVES
EXPORT bool save_waves(Simulation *s, const char *path) {
    return bool(std::ofstream(path) << s->vcd.buffer << std::flush);
}
#endif
