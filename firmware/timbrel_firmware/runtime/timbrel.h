/* Timbrel's streaming recogniser: C99 with no heap, no floating point and no global state.
 *
 * Include timbrel_model.h, which adds `timbrel_init` and the memory that your model needs.
 */
#ifndef TIMBREL_H
#define TIMBREL_H

#include <stddef.h>

#include "timbrel_frontend.h"
#include "timbrel_operations.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a turn ended. The pointers hold until the listener returns. */
typedef struct {
    timbrel_status status;
    uint16_t speech_frames;
    uint16_t saturations; /* Stops at 65535. */
    /* The rest are 0 or NULL unless the status is TIMBREL_OK. */
    uint32_t outputs;      /* The length of `logits` and `scores`. */
    uint32_t best;         /* The index of the first greatest logit. */
    const char *label;     /* UTF-8. */
    const int16_t *logits; /* Base 2, with TIMBREL_LOGIT_FRACTION fraction bits. */
    const int16_t *scores; /* Probabilities, Q15. */
} timbrel_result;

/* Hears each turn's result. It must not push to, or finish, the state that calls it. */
typedef void timbrel_listener(void *context, const timbrel_result *result);

/* A trained model, all of it constant. */
typedef struct {
    timbrel_tables tables;
    const uint16_t *powers; /* 2^-f for each fraction f of a logit, Q15. */
    const char *const *labels;
    timbrel_list start, each_frame, each_speech, finish;
    uint32_t frame, logits, scores; /* Addresses in vector memory. */
    uint32_t outputs, vector_size;
} timbrel_model;

/* One stream of audio. Its fields are private. */
typedef struct {
    const timbrel_model *model;
    timbrel_listener *listener;
    void *context;
    timbrel_machine machine;
    timbrel_gate gate;
    uint32_t turn_samples, buffered;
    int32_t samples[TIMBREL_FRAME];
    timbrel_workspace workspace;
} timbrel_state;

/* What `timbrel_init` calls, with memories of the model's sizes. */
void timbrel_open(timbrel_state *state, const timbrel_model *model, int16_t *vector, int64_t *sums,
                  timbrel_listener *listener, void *context);

/* Take any number of 24-bit samples at 16 kHz; values beyond 24 bits are clipped.
 * A turn that would pass 60 s is finished there, and the remaining samples begin the next. */
void timbrel_push(timbrel_state *state, const int32_t *samples, size_t count);

/* End the turn, give its result to the listener, and begin the next turn. */
void timbrel_finish(timbrel_state *state);

/* Whether the gate is open. It closes about 170 ms after the last vowel. */
bool timbrel_hears_speech(const timbrel_state *state);

#ifdef __cplusplus
}
#endif

#endif
