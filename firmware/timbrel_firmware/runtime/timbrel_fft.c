/* A frame's magnitude spectrum: a 256-point complex FFT with a split. Every pass halves. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

#define QUARTER (TIMBREL_POINTS / 2) /* A right angle, in steps of the sine table. */

static inline int32_t rounded(int64_t products)
{
    return (int32_t)round_shift(products, TIMBREL_PRODUCT_SHIFT);
}

static inline int32_t cosine(const int16_t *sine, int angle)
{
    return angle < QUARTER ? sine[angle + QUARTER] : -sine[angle - QUARTER];
}

static inline int32_t weighted(int32_t sample, int32_t previous, int32_t window)
{
    const int32_t emphasised = (sample - previous) * (1 << TIMBREL_PRE_EMPHASIS_SHIFT) + previous;
    return rounded((int64_t)emphasised * (2 * window));
}

/* Pre-emphasise and window; pack even and odd samples as points in bit-reversed order. */
static void windowed(const timbrel_tables *tables, const int32_t *samples, int32_t mean,
                     timbrel_point *points)
{
    const int16_t *window = tables->window;
    int32_t previous = samples[0] - mean;
    for (int n = 0; n < 2 * TIMBREL_POINTS; n += 2) {
        timbrel_point point = {0, 0};
        if (n < TIMBREL_FRAME) {
            const int32_t even = samples[n] - mean, odd = samples[n + 1] - mean;
            point.re = weighted(even, previous, window[least(n, TIMBREL_FRAME - 1 - n)]);
            point.im = weighted(odd, even, window[least(n + 1, TIMBREL_FRAME - 2 - n)]);
            previous = odd;
        }
        points[tables->reversed[n / 2]] = point;
    }
}

/* Half the sum of `a` and a Q14 value, with a single rounding. `a` less this is half the rest. */
static inline int32_t upper(int32_t a, int64_t turned)
{
    return rounded((int64_t)a * TIMBREL_SINE_ONE + turned);
}

static inline void butterfly(timbrel_point *a, timbrel_point *b, int32_t cos, int32_t sin)
{
    const timbrel_point x = *a, y = *b;
    const int32_t re = upper(x.re, (int64_t)y.re * cos + (int64_t)y.im * sin);
    const int32_t im = upper(x.im, (int64_t)y.im * cos + (int64_t)y.re * -sin);
    *b = (timbrel_point){x.re - re, x.im - im};
    *a = (timbrel_point){re, im};
}

/* The complex FFT, in place, by decimation in time. */
static void transform(const int16_t *sine, timbrel_point *points)
{
    for (int span = 1; span < TIMBREL_POINTS; span *= 2) {
        for (int offset = 0; offset < span; offset++) {
            const int angle = offset * (TIMBREL_POINTS / span);
            const int32_t cos = cosine(sine, angle), sin = sine[angle];
            for (int a = offset; a < TIMBREL_POINTS; a += 2 * span) {
                butterfly(&points[a], &points[a + span], cos, sin);
            }
        }
    }
}

/* Turn the packed transform into bins 1 to 255 of the real one, but for their phase. */
static void split(const int16_t *sine, timbrel_point *points)
{
    for (int a = 1; a <= QUARTER; a++) {
        const timbrel_point x = points[a], y = points[TIMBREL_POINTS - a];
        timbrel_point even = {upper(x.re, (int64_t)y.re * TIMBREL_SINE_ONE),
                              upper(x.im, (int64_t)y.im * -TIMBREL_SINE_ONE)};
        timbrel_point odd = {x.re - even.re, x.im - even.im};
        /* The odd samples' spectrum carries a factor j, so it turns by a further right angle. */
        butterfly(&even, &odd, -sine[a], cosine(sine, a));
        points[TIMBREL_POINTS - a] = odd;
        points[a] = even;
    }
}

/* Each bin's longest projection on evenly spread directions. */
static void magnitudes(const int16_t *sine, timbrel_point *points)
{
    points[0].re = 0;
    for (int k = 1; k < TIMBREL_POINTS; k++) {
        const int32_t re = absolute(points[k].re), im = absolute(points[k].im);
        int64_t longest = 0;
        for (int direction = 0; direction < TIMBREL_DIRECTIONS; direction++) {
            const int angle = (2 * direction + 1) * QUARTER / (2 * TIMBREL_DIRECTIONS);
            const int64_t projection = (int64_t)re * cosine(sine, angle) + (int64_t)im * sine[angle];
            longest = projection > longest ? projection : longest;
        }
        points[k].re = rounded(2 * longest);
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
