/* Samples to frames, frames to turns, and turns to results. */
#include "timbrel.h"

#include "timbrel_arithmetic.h"

#define FULL_SCALE (INT32_C(1) << (TIMBREL_SAMPLE_BITS - 1))

static void begin_turn(timbrel_state *state)
{
    state->turn_samples = state->buffered = 0;
    state->machine.saturations = 0;
    timbrel_reset_gate(&state->gate);
    timbrel_run(&state->machine, &state->model->start);
}

static void take_frame(timbrel_state *state)
{
    const timbrel_model *model = state->model;
    int16_t *frame = state->machine.vector + model->frame;
    timbrel_describe(&model->tables, state->samples, &state->workspace, frame);
    const bool speech = timbrel_step_gate(&state->gate, frame);
    timbrel_run(&state->machine, &model->each_frame);
    if (speech) {
        timbrel_run(&state->machine, &model->each_speech);
    }

    state->buffered = TIMBREL_FRAME - TIMBREL_HOP;
    for (int n = 0; n < TIMBREL_FRAME - TIMBREL_HOP; n++) {
        state->samples[n] = state->samples[n + TIMBREL_HOP];
    }
}

static uint32_t argmax(const int16_t *logits, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        best = logits[i] > logits[best] ? i : best;
    }
    return best;
}

/* 2^-gap in Q15, for a gap between logits. */
static uint32_t power(const uint16_t *powers, int32_t gap)
{
    const int32_t whole = least(gap >> TIMBREL_LOGIT_FRACTION, TIMBREL_SCORE_BITS + 1);
    return (uint32_t)powers[gap % (1 << TIMBREL_LOGIT_FRACTION)] >> whole;
}

static void softmax(const timbrel_model *model, const int16_t *logits, int32_t top, int16_t *scores)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < model->outputs; i++) {
        total += power(model->powers, top - logits[i]);
    }
    for (uint32_t i = 0; i < model->outputs; i++) {
        const uint32_t weight = power(model->powers, top - logits[i]);
        scores[i] = (int16_t)least((int32_t)((weight << TIMBREL_SCORE_BITS) / total), INT16_MAX);
    }
}

void timbrel_open(timbrel_state *state, const timbrel_model *model, int16_t *vector, int64_t *sums,
                  timbrel_listener *listener, void *context)
{
    state->model = model;
    state->listener = listener;
    state->context = context;
    state->machine.vector = vector;
    state->machine.sums = sums;
    /* A program may copy a word that it has not set, or weigh it by zero. */
    for (uint32_t i = 0; i < model->vector_size; i++) {
        vector[i] = 0;
    }
    begin_turn(state);
}

void timbrel_push(timbrel_state *state, const int32_t *samples, size_t count)
{
    while (count > 0) {
        if (state->turn_samples == TIMBREL_MAX_TURN) {
            timbrel_finish(state);
        }
        const size_t room = (size_t)least((int32_t)(TIMBREL_FRAME - state->buffered),
                                          (int32_t)(TIMBREL_MAX_TURN - state->turn_samples));
        const uint32_t taken = (uint32_t)(count < room ? count : room);
        int32_t *buffer = state->samples + state->buffered;
        for (uint32_t n = 0; n < taken; n++) {
            buffer[n] = least(most(*samples++, -FULL_SCALE), FULL_SCALE - 1);
        }
        count -= taken;
        state->turn_samples += taken;
        state->buffered += taken;
        if (state->buffered == TIMBREL_FRAME) {
            take_frame(state);
        }
    }
}

void timbrel_finish(timbrel_state *state)
{
    const timbrel_model *model = state->model;
    const int16_t *logits = state->machine.vector + model->logits;
    int16_t *scores = state->machine.vector + model->scores;
    const timbrel_status status = timbrel_turn_status(&state->gate);
    const bool ok = status == TIMBREL_OK;
    uint32_t best = 0;
    if (ok) {
        timbrel_run(&state->machine, &model->finish);
        best = argmax(logits, model->outputs);
        softmax(model, logits, logits[best], scores);
    }
    const timbrel_result result = {
        .status = status,
        .speech_frames = state->gate.speech_frames,
        .saturations = state->machine.saturations,
        .outputs = ok ? model->outputs : 0,
        .best = best,
        .label = ok ? model->labels[best] : NULL,
        .logits = ok ? logits : NULL,
        .scores = ok ? scores : NULL,
    };
    state->listener(state->context, &result);
    begin_turn(state);
}

bool timbrel_hears_speech(const timbrel_state *state)
{
    return state->gate.hangover > 0;
}
