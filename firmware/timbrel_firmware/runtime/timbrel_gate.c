/* The speech gate, and the status of a turn that follows from it. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

/* A floor drops at once and rises slowly. */
static int32_t follow(int32_t floor, int32_t value)
{
    return value < floor ? value : floor + ((value - floor) >> TIMBREL_FLOOR_SHIFT);
}

void timbrel_reset_gate(timbrel_gate *gate)
{
    gate->energy_floor = gate->level_floor = INT32_MAX;
    gate->previous_energy = 0;
    gate->hangover = gate->frames = gate->speech_frames = 0;
}

bool timbrel_step_gate(timbrel_gate *gate, const int16_t *frame)
{
    const int32_t energy = frame[TIMBREL_ENERGY];
    int32_t level = 0;
    for (int band = 0; band < TIMBREL_BANDS; band++) {
        level += frame[TIMBREL_DESCRIPTORS + band];
    }
    gate->energy_floor = follow(gate->energy_floor, energy);
    gate->level_floor = follow(gate->level_floor, level);
    const bool trigger = frame[TIMBREL_VOICING] >= TIMBREL_TRIGGER_VOICING &&
                         absolute(energy - gate->previous_energy) >= TIMBREL_ENERGY_CHANGE &&
                         energy - gate->energy_floor >= TIMBREL_ENERGY_MARGIN &&
                         level - gate->level_floor >= TIMBREL_LEVEL_MARGIN;
    gate->hangover = (uint16_t)(trigger ? TIMBREL_HANGOVER : most(0, gate->hangover - 1));
    gate->previous_energy = energy;

    const bool speech = gate->hangover > 0 && gate->frames >= 2 * TIMBREL_CONTEXT;
    gate->frames++;
    if (speech) {
        gate->speech_frames++;
    }
    return speech;
}

timbrel_status timbrel_turn_status(const timbrel_gate *gate)
{
    if (gate->speech_frames >= TIMBREL_MIN_SPEECH) {
        return TIMBREL_OK;
    }
    const bool heard_enough = gate->frames >= TIMBREL_MIN_SPEECH + 2 * TIMBREL_CONTEXT;
    return heard_enough && gate->speech_frames == 0 ? TIMBREL_NO_SPEECH : TIMBREL_TOO_SHORT;
}
