/* One frame from its samples. */
#include "timbrel_frontend.h"

#include "timbrel_arithmetic.h"

int32_t timbrel_mean(const int32_t *samples)
{
    /* Half a frame's total fits 32 bits. */
    int32_t first = 0, second = 0;
    for (int n = 0; n < TIMBREL_FRAME / 2; n++) {
        first += samples[n];
        second += samples[n + TIMBREL_FRAME / 2];
    }
    return floor_divide((int64_t)first + second + TIMBREL_FRAME / 2, TIMBREL_FRAME);
}

void timbrel_describe(const timbrel_tables *tables, const int32_t *samples,
                      timbrel_workspace *workspace, int16_t *frame)
{
    const int32_t mean = timbrel_mean(samples);
    timbrel_spectrum(tables, samples, mean, workspace->points);
    timbrel_mel(tables, workspace->points, frame);
    timbrel_pitch(tables, samples, mean, workspace, frame);
}
