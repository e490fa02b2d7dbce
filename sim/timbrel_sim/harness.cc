// Plays runs on a CXXRTL model; `bench.py` says what a run is, and `cxxrtl.py` how it is encoded.
// design.h holds the model, and ports.h names its top and its streams.

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <random>
#include <tuple>
#include <vector>

#include <poll.h>
#include <unistd.h>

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
        pause = get();
        to_send.resize(expected = get());
        for (Word &beat : to_send) beat = get();
    }

    // An output's pause is counted only while it is offered a beat.
    void clock(bool offered, bool moves, Word cycle, Word value, Word longest_pause) {
        if (moves) {
            log.insert(log.end(), {cycle, value});
            pause = chance() % 2 * (chance() % (longest_pause + 1));
        } else if (offered && pause) {
            pause--;
        }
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

// With a terminal, the bytes of `host_sends` come from it, and those of `board_sends` go to it.
#ifdef TERMINAL
static int terminal;

static void exchange(Stream &host_sends, Stream &board_sends) {
    uint8_t bytes[256];
    pollfd readable = {terminal, POLLIN, 0};
    if (!host_sends.sending() && poll(&readable, 1, 0) > 0) {
        const ssize_t count = read(terminal, bytes, sizeof bytes);
        host_sends.to_send.insert(host_sends.to_send.end(), bytes, bytes + std::max<ssize_t>(count, 0));
    }
    size_t count = 0;
    for (; count < board_sends.beats(); count++) bytes[count] = board_sends.log[2 * count + 1];
    // As on a real line, what nobody reads is lost.
    if (count) std::ignore = write(terminal, bytes, count);
    board_sends.log.clear();
}
#endif

static void play() {
    const Word idle = get(), stall = get(), linger = get(), patience = get();
#define X(name, valid, ready, payload) Stream name; name.load(); valid.set(false);
    INPUTS
#undef X
#define X(name, valid, ready, payload) Stream name; name.expected = get();
    OUTPUTS
#undef X

    top.p_rst.set(true);
    for (int cycle = 0; cycle < 2; cycle++) settle(), rise();
    top.p_rst.set(false);

    for (Word cycle = 0, quiet = 0, lingered = 0; quiet < patience && lingered <= linger; cycle++) {
#define X(name, valid, ready, payload) \
    valid.set(name.sending());         \
    if (name.sending()) payload.set(name.to_send[name.beats()]);
        INPUTS
#undef X
#define X(name, valid, ready, payload) ready.set(!name.pause);
        OUTPUTS
#undef X
        settle();

        bool moved = false, complete = true;
        const auto clock = [&](Stream &stream, bool offered, bool moves, Word value, Word pause) {
            moved |= moves && stream.beats() < stream.expected;
            stream.clock(offered, moves, cycle, value, pause);
            complete &= stream.beats() >= stream.expected;
        };
#define X(name, valid, ready, payload) \
    clock(name, true, valid.get<bool>() && ready.get<bool>(), payload.get<Word>(), idle);
        INPUTS
#undef X
#define X(name, valid, ready, payload) \
    clock(name, valid.get<bool>(), valid.get<bool>() && ready.get<bool>(), payload.get<Word>(), stall);
        OUTPUTS
#undef X
        rise();
        quiet = moved ? 0 : quiet + 1;
        lingered += complete;
#ifdef TERMINAL
        if (terminal && cycle % 1024 == 0) exchange(host_sends, board_sends);
#endif
    }

#define X(name, valid, ready, payload) name.save();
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
#ifdef TERMINAL
    if (count > 1) terminal = std::atoi(arguments[1]);
#endif
    for (Word runs = get(); runs; runs--) play();
}
