/* From a magnitude spectrum to log mel bands and cepstra. */
#include "timbrel_arithmetic.h"
#include "timbrel_frontend.h"

/* log2 with TIMBREL_LOG_FRACTION fraction bits. Zero counts as one. */
int32_t timbrel_log2(const timbrel_tables *tables, uint32_t value)
{
    const int exponent = bit_length(value | 1) - 1;
    const uint32_t after_leading_one = value << (31 - exponent) << 1;
    const uint32_t mantissa = after_leading_one >> (32 - TIMBREL_LOG_INDEX_BITS);
    return (exponent << TIMBREL_LOG_FRACTION) + tables->log[mantissa];
}

void timbrel_mel(const timbrel_tables *tables, const timbrel_point *spectrum, int16_t *frame)
{
    int16_t *bands = frame + TIMBREL_DESCRIPTORS;
    /* Between two edges, one band rises and the band below it falls. */
    int64_t below = 0;
    for (int edge = 0; edge <= TIMBREL_BANDS; edge++) {
        int64_t rising = 0;
        for (int k = tables->edges[edge]; k < tables->edges[edge + 1]; k++) {
            const int32_t rise = tables->rise[k];
            rising += (int64_t)spectrum[k].re * rise;
            below += (int64_t)spectrum[k].re * (TIMBREL_BAND_ONE - rise);
        }
        if (edge > 0) {
            const uint32_t band = (uint32_t)round_shift(below, TIMBREL_PRODUCT_SHIFT);
            bands[edge - 1] = (int16_t)timbrel_log2(tables, band);
        }
        below = rising;
    }

    const int16_t *dct = tables->dct;
    for (int order = 0; order < TIMBREL_CEPSTRA; order++) {
        int64_t total = 0;
        for (int band = 0; band < TIMBREL_BANDS; band += 2, dct += 2) {
            total = dot2(bands + band, dct, total);
        }
        frame[order] = (int16_t)round_shift(total, TIMBREL_PRODUCT_SHIFT);
    }
}
