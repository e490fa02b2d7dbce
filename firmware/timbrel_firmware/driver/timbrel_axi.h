/* A driver for the core timbrel_axi: C99 with no heap, no floating point and no global state.
 *
 * It works the registers and reads results. Your DMA engine or logic moves the two streams.
 */
#ifndef TIMBREL_AXI_H
#define TIMBREL_AXI_H

#include <stddef.h>
#include <stdint.h>

#include "timbrel_axi_registers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TIMBREL_AXI_OK,
    TIMBREL_AXI_NOT_FOUND,  /* What answers at this address is not the core. */
    TIMBREL_AXI_BUSY,       /* A reset waits for a result to leave. Take it, and call again. */
    TIMBREL_AXI_WRONG_SIZE, /* The image is cut short, or is for another shape. */
    TIMBREL_AXI_REFUSED,    /* The image is damaged, or is for another shape. */
    TIMBREL_AXI_BAD_PACKET, /* The words are not one whole result. */
    TIMBREL_AXI_OTHER_IMAGE /* The result is not from the image that this driver loaded last. */
} timbrel_axi_error;

/* Access to the register that lies `offset` bytes into the core. */
typedef uint32_t timbrel_axi_reader(void *bus, uint32_t offset);
typedef void timbrel_axi_writer(void *bus, uint32_t offset, uint32_t value);

/* One core. Its fields are private. */
typedef struct {
    timbrel_axi_reader *read;
    timbrel_axi_writer *write;
    void *bus;
    uint32_t classes, image_crc;
} timbrel_axi;

#define TIMBREL_AXI_FIELD(field, offset) uint32_t field;
typedef struct {
    TIMBREL_AXI_COUNTERS(TIMBREL_AXI_FIELD)
} timbrel_axi_counts;
#undef TIMBREL_AXI_FIELD

typedef struct {
    timbrel_axi_turn status;
    uint16_t speech_frames;
    uint16_t saturations; /* Stops at 65535. */
    /* The rest are 0 unless the status is TIMBREL_AXI_TURN_OK. */
    uint32_t outputs;                         /* How many logits and scores there are. */
    uint32_t best;                            /* The index of the first greatest logit. */
    int16_t logits[TIMBREL_AXI_MAX_CLASSES];  /* Base 2, in TIMBREL_AXI_LOGIT_FRACTION bits. */
    uint16_t scores[TIMBREL_AXI_MAX_CLASSES]; /* Probabilities, in TIMBREL_AXI_SCORE_BITS bits. */
} timbrel_axi_result;

/* Find a core whose registers are mapped at `base`, as device memory. */
timbrel_axi_error timbrel_axi_open(timbrel_axi *core, void *base);

/* The same, for a core behind your own accessors, which are called with `bus`. */
timbrel_axi_error timbrel_axi_open_bus(timbrel_axi *core, timbrel_axi_reader *read,
                                       timbrel_axi_writer *write, void *bus);

/* Forget the image, the open turn and the counts. */
timbrel_axi_error timbrel_axi_reset(timbrel_axi *core);

/* Reset the core and load an image. One of the wrong size leaves the core as it was. */
timbrel_axi_error timbrel_axi_load(timbrel_axi *core, const uint8_t *image, size_t size);

/* Close the turn after the last sample taken, for a source that has no tlast. */
void timbrel_axi_end_turn(const timbrel_axi *core);

timbrel_axi_counts timbrel_axi_read_counts(const timbrel_axi *core);

/* Read the `count` words of one packet from m_axis. An error leaves `result` as it was. */
timbrel_axi_error timbrel_axi_decode(const timbrel_axi *core, const uint16_t *words, size_t count,
                                     timbrel_axi_result *result);

#ifdef __cplusplus
}
#endif

#endif
