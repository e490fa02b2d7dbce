/* From 24-bit samples to frames, and from frames to the speech gate's decisions. */
#ifndef TIMBREL_FRONTEND_H
#define TIMBREL_FRONTEND_H

#include <stdbool.h>

#include "timbrel_definition.h"

/* The front end's coefficients, which a model stores. */
typedef struct {
    const int16_t *window; /* The first half of the Hamming window, Q15. */
    const int16_t *sine;   /* Half a period, Q14. */
    const int16_t *edges;  /* Band b rises from bin edges[b], and falls from edges[b + 1]. */
    const int16_t *rise;   /* Each bin's weight in the band that rises over it. */
    const int16_t *dct;    /* [CEPSTRA][BANDS], with the lifter. */
    const int16_t *log;    /* The fraction of log2, for the bits after the leading one. */
    const uint8_t *reversed; /* Each point of the FFT, with its bits in reverse order. */
} timbrel_tables;

typedef struct {
    int32_t re, im;
} timbrel_point;

/* Room for one frame's work, which keeps the stack small. */
typedef struct {
    timbrel_point points[TIMBREL_POINTS];
    int16_t narrow[TIMBREL_FRAME];
    int16_t low[TIMBREL_LOW_SAMPLES + TIMBREL_LANES - 1]; /* Ends in zeros. */
} timbrel_workspace;

typedef struct {
    int32_t energy_floor, level_floor, previous_energy;
    uint16_t hangover, frames, speech_frames;
} timbrel_gate;

/* Every column of the frame that TIMBREL_FRAME samples give. */
void timbrel_describe(const timbrel_tables *tables, const int32_t *samples,
                      timbrel_workspace *workspace, int16_t *frame);

/* Its parts. `timbrel_spectrum` leaves the magnitude of bin k in points[k].re. */
int32_t timbrel_mean(const int32_t *samples);
void timbrel_spectrum(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                      timbrel_point *points);
void timbrel_mel(const timbrel_tables *tables, const timbrel_point *spectrum, int16_t *frame);
void timbrel_pitch(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                   timbrel_workspace *workspace, int16_t *frame);
int32_t timbrel_log2(const timbrel_tables *tables, uint32_t value);

void timbrel_reset_gate(timbrel_gate *gate);
/* Whether the frame TIMBREL_CONTEXT before this one is speech. */
bool timbrel_step_gate(timbrel_gate *gate, const int16_t *frame);
timbrel_status timbrel_turn_status(const timbrel_gate *gate);

#endif
