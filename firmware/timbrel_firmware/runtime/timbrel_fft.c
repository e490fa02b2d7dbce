/* A frame's magnitude spectrum: a 256-point complex FFT with a split. Every pass halves. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

#define QUARTER (TIMBREL_POINTS / 2) /* A right angle, in steps of the sine table. */
#define TO_Q31 (INT32_C(1) << (32 - TIMBREL_PRODUCT_SHIFT)) /* Only a sine of 1 would not fit. */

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

/* The same after `b` turns. With a Q31 sine, the rounded half is the high word of the sum. */
static inline void turning_butterfly(timbrel_point a, timbrel_point b, int32_t cos, int32_t sin,
                                     timbrel_point *upper, timbrel_point *lower)
{
    const int64_t half = INT64_C(1) << 31;
    const int64_t re = (a.re + 1) * half + (int64_t)b.re * cos + (int64_t)b.im * sin;
    const int64_t im = (a.im + 1) * half + (int64_t)b.im * cos + (int64_t)b.re * -sin;
    const timbrel_point sum = {(int32_t)(re >> 32), (int32_t)(im >> 32)};
    *lower = (timbrel_point){a.re - sum.re, a.im - sum.im};
    *upper = sum;
}

/* The complex FFT, in place, by decimation in time. */
static void transform(const int16_t *sine, timbrel_point *points)
{
    const timbrel_point *end = points + TIMBREL_POINTS;
    for (int span = 1, step = TIMBREL_POINTS; span < TIMBREL_POINTS; span *= 2, step /= 2) {
        const int half = span / 2;
        /* Half a span on, the turn is a right angle more. The first two need no products. */
        for (timbrel_point *a = points; a != end; a += 2 * span) {
            butterfly(a[0], a[span], a, a + span);
            if (half) {
                timbrel_point *b = a + half;
                butterfly(b[0], (timbrel_point){b[span].im, -b[span].re}, b, b + span);
            }
        }
        for (int offset = 1; offset < half; offset++) {
            const int32_t cos = sine[offset * step + QUARTER] * TO_Q31;
            const int32_t sin = sine[offset * step] * TO_Q31;
            for (timbrel_point *block = points; block != end; block += 2 * span) {
                timbrel_point *a = block + offset, *b = a + half;
                turning_butterfly(a[0], a[span], cos, sin, a, a + span);
                turning_butterfly(b[0], b[span], -sin, cos, b, b + span);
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
        const int32_t cos = -sine[a] * TO_Q31, sin = cosine(sine, a) * TO_Q31;
        turning_butterfly(even, odd, cos, sin, &points[a], mirror);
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
