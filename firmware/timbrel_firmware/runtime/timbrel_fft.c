/* A frame's magnitude spectrum: a 256-point complex FFT with a split. Every pass halves. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

#define QUARTER (TIMBREL_POINTS / 2) /* A right angle, in steps of the sine table. */

static inline int32_t cosine(const int16_t *sine, int angle)
{
    return angle < QUARTER ? sine[angle + QUARTER] : -sine[angle - QUARTER];
}

static inline int32_t weighted(int32_t sample, int32_t previous, int32_t window)
{
    const int32_t emphasised = (sample - previous) * (1 << TIMBREL_PRE_EMPHASIS_SHIFT) + previous;
    return (int32_t)round_shift((int64_t)emphasised * window, TIMBREL_PRODUCT_SHIFT - 1);
}

/* Pre-emphasise and window; pack even and odd samples as points in bit-reversed order. */
static void windowed(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                     timbrel_point *points)
{
    const uint8_t *place = tables->reversed;
    int32_t previous = samples[0] - mean;
    for (int step = 1; step >= -1; step -= 2) { /* Up the half window, then down it. */
        for (int n = 0; n < TIMBREL_FRAME / 4; n++, samples += 2) {
            const int32_t even = samples[0] - mean, odd = samples[1] - mean;
            const int at = step > 0 ? 2 * n : TIMBREL_FRAME / 2 - 1 - 2 * n;
            points[*place++] = (timbrel_point){weighted(even, previous, tables->window[at]),
                                               weighted(odd, even, tables->window[at + step])};
            previous = odd;
        }
    }
    for (int n = TIMBREL_FRAME / 2; n < TIMBREL_POINTS; n++) {
        points[*place++] = (timbrel_point){0, 0};
    }
}

/* (a + b + 1) >> 1, whose sum would not fit. */
static inline int32_t half_sum(int32_t a, int32_t b)
{
    return (a | b) - ((a ^ b) >> 1);
}

/* Half the sum of two points into `upper`, and half their difference into `lower`. */
static inline void butterfly(timbrel_point a, timbrel_point b, timbrel_point *upper,
                             timbrel_point *lower)
{
    const timbrel_point sum = {half_sum(a.re, b.re), half_sum(a.im, b.im)};
    *lower = (timbrel_point){a.re - sum.re, a.im - sum.im};
    *upper = sum;
}

/* Rounding down here and halving in the butterfly give the bits of a single rounding. */
static inline timbrel_point turned(timbrel_point point, int32_t cos, int32_t sin)
{
    const int64_t re = (int64_t)point.re * cos + (int64_t)point.im * sin;
    const int64_t im = (int64_t)point.im * cos + (int64_t)point.re * -sin;
    const int shift = TIMBREL_PRODUCT_SHIFT - 1;
    return (timbrel_point){(int32_t)(re >> shift), (int32_t)(im >> shift)};
}

/* The complex FFT, in place, by decimation in time. */
static void transform(const int16_t *sine, timbrel_point *points)
{
    for (int span = 1, step = TIMBREL_POINTS; span < TIMBREL_POINTS; span *= 2, step /= 2) {
        for (int a = 0; a < TIMBREL_POINTS; a += 2 * span) { /* These turn by no angle. */
            butterfly(points[a], points[a + span], &points[a], &points[a + span]);
        }
        for (int offset = 1; offset < span; offset++) {
            const int32_t cos = cosine(sine, offset * step), sin = sine[offset * step];
            for (int a = offset; a < TIMBREL_POINTS; a += 2 * span) {
                timbrel_point *upper = points + a, *lower = upper + span;
                butterfly(*upper, turned(*lower, cos, sin), upper, lower);
            }
        }
    }
}

/* Turn the packed transform into bins 1 to 255 of the real one, but for their phase. */
static void split(const int16_t *sine, timbrel_point *points)
{
    for (int a = 1; a <= QUARTER; a++) {
        timbrel_point *mirror = &points[TIMBREL_POINTS - a], even, odd;
        butterfly(points[a], (timbrel_point){mirror->re, -mirror->im}, &even, &odd);
        /* The odd samples' spectrum carries a factor j, so it turns by a further right angle. */
        butterfly(even, turned(odd, -sine[a], cosine(sine, a)), &points[a], mirror);
    }
}

/* Each bin's longest projection on evenly spread directions. Those past the diagonal mirror the
 * others, so only half are tried. In Q32, a projection is the high word of its products. */
static void magnitudes(const int16_t *sine, timbrel_point *points)
{
    uint32_t cos[TIMBREL_DIRECTIONS / 2], sin[TIMBREL_DIRECTIONS / 2];
    for (int n = 0; n < TIMBREL_DIRECTIONS / 2; n++) {
        const int angle = (2 * n + 1) * QUARTER / (2 * TIMBREL_DIRECTIONS);
        cos[n] = (uint32_t)cosine(sine, angle) << (33 - TIMBREL_PRODUCT_SHIFT);
        sin[n] = (uint32_t)sine[angle] << (33 - TIMBREL_PRODUCT_SHIFT);
    }
    points[0].re = 0;
    for (int k = 1; k < TIMBREL_POINTS; k++) {
        const int32_t re = absolute(points[k].re), im = absolute(points[k].im);
        const uint64_t greater = (uint32_t)most(re, im), lesser = (uint32_t)least(re, im);
        uint64_t longest = greater * cos[0] + lesser * sin[0];
        for (int n = 1; n < TIMBREL_DIRECTIONS / 2; n++) {
            const uint64_t projection = greater * cos[n] + lesser * sin[n];
            if (projection <= longest) {
                break; /* They rise to a single peak. */
            }
            longest = projection;
        }
        points[k].re = (int32_t)((longest + (UINT32_C(1) << 31)) >> 32);
    }
}

void timbrel_spectrum(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                      timbrel_point *points)
{
    windowed(tables, samples, mean, points);
    transform(tables->sine, points);
    split(tables->sine, points);
    magnitudes(tables->sine, points);
}
