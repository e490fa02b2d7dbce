/* Energy, zero crossings, voicing and F0, from the frame's top bits. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

typedef struct {
    int32_t voicing, period;
} peak;

/* Keep the top TIMBREL_NARROW_BITS bits, and return how many were dropped. */
static int narrowed(const int32_t *samples, int32_t mean, int16_t *narrow)
{
    uint32_t used = 0;
    for (int n = 0; n < TIMBREL_FRAME; n++) {
        const int32_t centred = samples[n] - mean;
        used |= (uint32_t)(centred ^ centred >> 31);
    }
    const int dropped = (int)most(0, bit_length(used) + 1 - TIMBREL_NARROW_BITS);
    for (int n = 0; n < TIMBREL_FRAME; n++) {
        narrow[n] = (int16_t)((samples[n] - mean) >> dropped);
    }
    return dropped;
}

static int32_t correlation(const int16_t *signal, int length, int lag)
{
    return (int32_t)dot(signal, signal + lag, (uint32_t)(length - lag), 0);
}

static int32_t crossings(const int16_t *signal)
{
    int32_t count = 0;
    for (int n = 0; n < TIMBREL_FRAME - 1; n++) {
        count += (signal[n] ^ signal[n + 1]) < 0;
    }
    return count;
}

/* Sum in fours, then smooth by 1, 2, 1. */
static void low_band(const int16_t *signal, int16_t *low)
{
    int32_t oldest = 0, middle = 0;
    for (int n = -2; n < TIMBREL_LOW_SAMPLES; n++) {
        int32_t newest = 0;
        for (int phase = 0; phase < TIMBREL_DECIMATION; phase++) {
            newest += *signal++;
        }
        if (n >= 0) {
            low[n] = (int16_t)((oldest + 2 * middle + newest) >> 4);
        }
        oldest = middle;
        middle = newest;
    }
    for (int n = 0; n < TIMBREL_LANES - 1; n++) {
        low[TIMBREL_LOW_SAMPLES + n] = 0;
    }
}

/* part / whole with TIMBREL_RATIO_BITS fraction bits, from 0 to just under 1; part <= whole. */
static int32_t ratio(int32_t part, int32_t whole)
{
    if (part <= 0) {
        return 0;
    }
    const uint32_t top = (uint32_t)part, bottom = (uint32_t)whole;
    uint32_t quotient;
    if (top <= UINT32_MAX >> TIMBREL_RATIO_BITS) {
        quotient = (top << TIMBREL_RATIO_BITS) / bottom;
    } else {
        /* So large a divisor can drop its low bits: the quotient is then right, or one too high. */
        quotient = top / (bottom >> TIMBREL_RATIO_BITS);
        quotient -= (uint64_t)quotient * bottom > (uint64_t)top << TIMBREL_RATIO_BITS;
    }
    return least((int32_t)quotient, (1 << TIMBREL_RATIO_BITS) - 1);
}

/* The best peak of the normalised square difference, and the top of the parabola through it. */
static peak periodicity(const int16_t *low)
{
    peak found = {0, 0};
    int32_t energy = 2 * correlation(low, TIMBREL_LOW_SAMPLES, 0);
    int32_t best = 0, before = 0, likeness = 0;
    for (int lag = 0; lag <= TIMBREL_MAX_LAG; lag++) {
        const int32_t first = low[lag], last = low[TIMBREL_LOW_SAMPLES - 1 - lag];
        energy -= first * first + last * last;
        if (lag + 2 < TIMBREL_MIN_LAG) {
            continue;
        }
        const int32_t after = ratio(2 * correlation(low, TIMBREL_LOW_SAMPLES, lag + 1), energy);
        const int32_t rise = likeness - before, fall = likeness - after;
        const int32_t merit = likeness - TIMBREL_LAG_COST * lag;
        if (lag >= TIMBREL_MIN_LAG && rise > 0 && fall >= 0 && merit > best) {
            found.period = (int32_t)(2 * lag - 1) << (TIMBREL_RATIO_BITS - 1);
            found.period += ratio(rise, rise + fall);
            found.voicing = likeness;
            best = merit;
        }
        before = likeness;
        likeness = after;
    }
    return found;
}

void timbrel_pitch(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                   timbrel_workspace *workspace, int16_t *frame)
{
    const int dropped = narrowed(samples, mean, workspace->narrow);
    low_band(workspace->narrow, workspace->low);
    const peak found = periodicity(workspace->low);
    const bool voiced = found.voicing >= TIMBREL_VOICED_FROM;
    const uint32_t energy = (uint32_t)correlation(workspace->narrow, TIMBREL_FRAME, 0);
    const int32_t log_energy = timbrel_log2(tables, energy) / 2 + (dropped << TIMBREL_LOG_FRACTION);
    const int32_t log_f0 = TIMBREL_F0_OFFSET - timbrel_log2(tables, (uint32_t)found.period);

    frame[TIMBREL_ENERGY] = (int16_t)log_energy;
    frame[TIMBREL_LOG_F0] = (int16_t)(voiced ? log_f0 : 0);
    frame[TIMBREL_VOICING] = (int16_t)found.voicing;
    frame[TIMBREL_CROSSINGS] = (int16_t)(crossings(workspace->narrow) << TIMBREL_CROSSING_SHIFT);
    frame[TIMBREL_VOICED] = voiced;
}
