#include "timbrel_axi.h"

/* A read takes two of the core's cycles at least, and a result that nothing stalls leaves in a few
 * thousand. */
#define POLLS 10000u

static volatile uint32_t *mapped(void *base, uint32_t offset) {
    return (volatile uint32_t *)base + offset / sizeof(uint32_t);
}

static uint32_t read_mapped(void *base, uint32_t offset) { return *mapped(base, offset); }

static void write_mapped(void *base, uint32_t offset, uint32_t value) {
    *mapped(base, offset) = value;
}

/* The status once its bits in `mask` are no longer `unsettled`, or as it last was. */
static uint32_t settled_status(const timbrel_axi *core, uint32_t mask, uint32_t unsettled) {
    uint32_t status, polls = 0;
    do {
        status = core->read(core->bus, TIMBREL_AXI_STATUS);
    } while ((status & mask) == unsettled && ++polls < POLLS);
    return status;
}

/* Up to four bytes, the first lowest. */
static uint32_t word_of(const uint8_t *bytes, size_t count) {
    uint32_t word = 0;
    for (size_t n = 0; n < count && n < sizeof word; n++) word |= (uint32_t)bytes[n] << 8 * n;
    return word;
}

timbrel_axi_error timbrel_axi_open(timbrel_axi *core, void *base) {
    return timbrel_axi_open_bus(core, read_mapped, write_mapped, base);
}

timbrel_axi_error timbrel_axi_open_bus(timbrel_axi *core, timbrel_axi_reader *read,
                                       timbrel_axi_writer *write, void *bus) {
    *core = (timbrel_axi){.read = read, .write = write, .bus = bus};
    if (read(bus, TIMBREL_AXI_IDENTITY) != TIMBREL_AXI_IDENTITY_VALUE) return TIMBREL_AXI_NOT_FOUND;
    core->classes = read(bus, TIMBREL_AXI_CLASSES);
    return core->classes <= TIMBREL_AXI_MAX_CLASSES ? TIMBREL_AXI_OK : TIMBREL_AXI_NOT_FOUND;
}

timbrel_axi_error timbrel_axi_reset(timbrel_axi *core) {
    const uint32_t resetting = TIMBREL_AXI_STATUS_RESETTING;
    core->write(core->bus, TIMBREL_AXI_CONTROL, TIMBREL_AXI_CONTROL_RESET);
    return settled_status(core, resetting, resetting) & resetting ? TIMBREL_AXI_BUSY
                                                                  : TIMBREL_AXI_OK;
}

timbrel_axi_error timbrel_axi_load(timbrel_axi *core, const uint8_t *image, size_t size) {
    const uint32_t verdicts = TIMBREL_AXI_STATUS_LOADED | TIMBREL_AXI_STATUS_REFUSED;
    if (size != core->read(core->bus, TIMBREL_AXI_IMAGE_BYTES)) return TIMBREL_AXI_WRONG_SIZE;
    if (timbrel_axi_reset(core) != TIMBREL_AXI_OK) return TIMBREL_AXI_BUSY;
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        core->write(core->bus, TIMBREL_AXI_IMAGE, word_of(image + at, size - at));
    if (!(settled_status(core, verdicts, 0) & TIMBREL_AXI_STATUS_LOADED))
        return TIMBREL_AXI_REFUSED;
    core->image_crc = word_of(image + size - sizeof(uint32_t), sizeof(uint32_t));
    return TIMBREL_AXI_OK;
}

void timbrel_axi_end_turn(const timbrel_axi *core) {
    core->write(core->bus, TIMBREL_AXI_CONTROL, TIMBREL_AXI_CONTROL_END_TURN);
}

timbrel_axi_counts timbrel_axi_read_counts(const timbrel_axi *core) {
    timbrel_axi_counts counts;
#define READ(field, offset) counts.field = core->read(core->bus, offset);
    TIMBREL_AXI_COUNTERS(READ)
#undef READ
    return counts;
}

timbrel_axi_error timbrel_axi_decode(const timbrel_axi *core, const uint16_t *words, size_t count,
                                     timbrel_axi_result *result) {
    if (count < TIMBREL_AXI_HEADER_WORDS) return TIMBREL_AXI_BAD_PACKET;
    const uint32_t status = words[0] & 0xFFu, best = words[0] >> 8;
    const uint32_t outputs = status == TIMBREL_AXI_TURN_OK ? core->classes : 0;
    if (count != TIMBREL_AXI_HEADER_WORDS + 2 * outputs || status > TIMBREL_AXI_TURN_TOO_SHORT ||
        (best && best >= outputs))
        return TIMBREL_AXI_BAD_PACKET;
    if ((words[3] | (uint32_t)words[4] << 16) != core->image_crc) return TIMBREL_AXI_OTHER_IMAGE;

    *result = (timbrel_axi_result){.status = (timbrel_axi_turn)status,
                                   .speech_frames = words[1],
                                   .saturations = words[2],
                                   .outputs = outputs,
                                   .best = best};
    for (uint32_t n = 0; n < outputs; n++) {
        const uint16_t *pair = words + TIMBREL_AXI_HEADER_WORDS + 2 * n;
        result->logits[n] = (int16_t)((int32_t)(pair[0] ^ 0x8000u) - 0x8000);
        result->scores[n] = pair[1];
    }
    return TIMBREL_AXI_OK;
}
