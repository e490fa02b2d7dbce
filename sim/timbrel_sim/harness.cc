// Plays runs on a CXXRTL model; `bench.py` says what a run is, and `cxxrtl.py` how it is encoded.
// design.h holds the model, and ports.h names its top and its streams.

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <random>
#include <vector>

#include "design.h"
#include "ports.h"
#ifdef WAVES
#include <cxxrtl/cxxrtl_vcd.h>
#endif

using Word = uint64_t;

// Stands in for the `ready` port of a stream that has none.
[[maybe_unused]] static struct {
    void set(bool) {}
    template <class> bool get() const { return true; }
} always;

static Top top;
static std::minstd_rand chance;

static Word get() {
    Word word = 0;
    return std::fread(&word, sizeof word, 1, stdin) ? word : 0;
}

struct Stream {
    std::vector<Word> to_send, log;
    Word expected = 0, pause = 0;

    Word beats() const { return log.size() / 2; }
    bool sending() const { return !pause && beats() < to_send.size(); }

    void load() {
        to_send.resize(expected = get());
        for (Word &beat : to_send) beat = get();
    }

    // Returns whether a beat moved. An output's pause is counted only while it is offered a beat.
    bool clock(bool offered, bool moves, Word cycle, Word value, Word longest_pause) {
        if (moves) {
            log.insert(log.end(), {cycle, value});
            pause = chance() % 2 * (chance() % (longest_pause + 1));
        } else if (offered && pause) {
            pause--;
        }
        return moves;
    }

    void save() const {
        Word count = beats();
        std::fwrite(&count, sizeof count, 1, stdout);
        std::fwrite(log.data(), sizeof count, log.size(), stdout);
    }
};

#ifdef WAVES
static cxxrtl::vcd_writer vcd;
static std::ofstream vcd_file;

static void record() {
    static Word time = 0;
    vcd.sample(time += 5);
    vcd_file << vcd.buffer;
    vcd.buffer.clear();
}

static void settle() {
    top.p_clk.set(false);
    top.step();
    record();
}

static void rise() {
    top.p_clk.set(true);
    top.step();
    top.step();
    record();
}
#else
// In a design without feedback, one evaluation gives both the outputs before an edge and the
// state after it, which halves the work.
static bool converges = false;

static void settle() {
    top.p_clk.set(false);
    if (converges) {
        top.prev_p_clk.set(false);
        top.p_clk.set(true);
        top.eval();
    } else {
        converges = top.eval();
        top.step();
    }
}

static void rise() {
    if (top.p_clk.get<bool>()) {
        top.commit();
    } else {
        top.p_clk.set(true);
        top.step();
    }
}
#endif

static void play() {
    const Word idle = get(), stall = get(), linger = get(), patience = get();
#define X(name, ready) Stream name; name.load(); top.p_##name##__valid.set(false);
    INPUTS
#undef X
#define X(name, ready) Stream name; name.expected = get();
    OUTPUTS
#undef X

    top.p_rst.set(true);
    for (int cycle = 0; cycle < 2; cycle++) settle(), rise();
    top.p_rst.set(false);

    for (Word cycle = 0, quiet = 0, lingered = 0; quiet < patience && lingered <= linger; cycle++) {
#define X(name, ready)                                                                   \
    top.p_##name##__valid.set(name.sending());                                           \
    if (name.sending()) top.p_##name##__payload.set(name.to_send[name.beats()]);
        INPUTS
#undef X
#define X(name, ready) ready.set(!name.pause);
        OUTPUTS
#undef X
        settle();

        bool moved = false, complete = true;
#define CLOCK(name, ready, offered, longest_pause)                                       \
    moved |= name.clock(offered, top.p_##name##__valid.get<bool>() && ready.get<bool>(), \
                        cycle, top.p_##name##__payload.get<Word>(), longest_pause);      \
    complete &= name.beats() >= name.expected;
#define X(name, ready) CLOCK(name, ready, true, idle)
        INPUTS
#undef X
#define X(name, ready) CLOCK(name, ready, top.p_##name##__valid.get<bool>(), stall)
        OUTPUTS
#undef X
        rise();
        quiet = moved ? 0 : quiet + 1;
        lingered += complete;
    }

#define X(name, ready) name.save();
    INPUTS OUTPUTS
#undef X
}

int main([[maybe_unused]] int count, [[maybe_unused]] char **arguments) {
#ifdef WAVES
    cxxrtl::debug_items items;
    top.debug_info(&items, nullptr, "");
    vcd_file.open(arguments[1]);
    vcd.timescale(1, "ns");
    vcd.add_without_memories(items);
#endif
    for (Word runs = get(); runs; runs--) play();
}
