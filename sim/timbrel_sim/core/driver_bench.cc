// The C driver against the core as Verilator compiles it. Each line of standard input is a command,
// and is answered by a line of numbers:
//
//   load CUT FLIP     load the image less CUT bytes, with FLIP xor its first byte -> error
//   send LAST N ...   stream N samples, the final one with tlast if LAST -> nothing
//   end               close the turn through the register -> nothing
//   wait              run until a result is on offer, and leave it there -> nothing
//   receive CUT FLIP  decode a packet less CUT words, with FLIP xor its CRC -> error, result
//   counts            -> the counters
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "Vtimbrel_axi.h"
#include "timbrel_axi.h"
#include "timbrel_axi_model.h"

namespace {

using Core = Vtimbrel_axi;

void tick(Core &top) {
    for (int level : {0, 1}) {
        top.aclk = level;
        top.eval();
    }
}

// Every output of the core is a function of its state, so it can be read ahead of the edge.
void await(Core &top, const CData &signal) {
    for (long cycles = 0; !signal; tick(top))
        if (++cycles > 2000000) std::abort();
}

void pass(Core &top, CData &ours, const CData &theirs) {
    ours = 1;
    await(top, theirs);
    tick(top);
    ours = 0;
}

uint32_t read_register(void *bus, uint32_t offset) {
    Core &top = *static_cast<Core *>(bus);
    top.s_axil_araddr = offset;
    pass(top, top.s_axil_arvalid, top.s_axil_arready);
    await(top, top.s_axil_rvalid);
    if (top.s_axil_rresp) std::abort();  // A bus fault.
    const uint32_t value = top.s_axil_rdata;
    pass(top, top.s_axil_rready, top.s_axil_rvalid);
    return value;
}

void write_register(void *bus, uint32_t offset, uint32_t value) {
    Core &top = *static_cast<Core *>(bus);
    top.s_axil_awaddr = offset;
    top.s_axil_wdata = value;
    top.s_axil_wstrb = 0xF;
    top.s_axil_wvalid = 1;
    pass(top, top.s_axil_awvalid, top.s_axil_awready);
    top.s_axil_wvalid = 0;
    await(top, top.s_axil_bvalid);
    if (top.s_axil_bresp) std::abort();
    pass(top, top.s_axil_bready, top.s_axil_bvalid);
}

long next() {
    long number = 0;
    std::cin >> number;
    return number;
}

void say(long number) { std::cout << number << ' '; }

void load(timbrel_axi &core) {
    std::vector<uint8_t> image(timbrel_axi_image, std::end(timbrel_axi_image) - next());
    image[0] ^= next();
    say(timbrel_axi_load(&core, image.data(), image.size()));
}

void send(Core &top) {
    const bool last = next();
    for (long left = next(); left--;) {
        top.s_axis_tdata = next();
        top.s_axis_tlast = last && !left;
        pass(top, top.s_axis_tvalid, top.s_axis_tready);
    }
}

void receive(Core &top, const timbrel_axi &core) {
    std::vector<uint16_t> words;
    for (bool last = false; !last; pass(top, top.m_axis_tready, top.m_axis_tvalid)) {
        await(top, top.m_axis_tvalid);
        words.push_back(top.m_axis_tdata);
        last = top.m_axis_tlast;
    }
    const size_t count = words.size() - next();
    words[TIMBREL_AXI_HEADER_WORDS - 1] ^= next();
    timbrel_axi_result result;
    const timbrel_axi_error error = timbrel_axi_decode(&core, words.data(), count, &result);
    say(error);
    if (error) return;
    say(result.status), say(result.speech_frames), say(result.saturations), say(result.best);
    for (uint32_t n = 0; n < result.outputs; n++) say(result.logits[n]);
    for (uint32_t n = 0; n < result.outputs; n++) say(result.scores[n]);
}

void count(const timbrel_axi &core) {
    const timbrel_axi_counts counts = timbrel_axi_read_counts(&core);
#define SAY(field, offset) say(counts.field);
    TIMBREL_AXI_COUNTERS(SAY)
}

}  // namespace

int main() {
    Core top;
    tick(top);
    top.aresetn = 1;
    timbrel_axi core;
    if (timbrel_axi_open_bus(&core, read_register, write_register, &top)) return 1;
    for (std::string command; std::cin >> command; std::cout << '\n') {
        if (command == "load") load(core);
        if (command == "send") send(top);
        if (command == "end") timbrel_axi_end_turn(&core);
        if (command == "wait") await(top, top.m_axis_tvalid);
        if (command == "receive") receive(top, core);
        if (command == "counts") count(core);
    }
}
