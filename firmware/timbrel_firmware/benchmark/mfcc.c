/* Timbrel's MFCC stage, and the set-up of CMSIS-DSP's, as functions that the emulator can call. */
#include "dsp/transform_functions.h"
#include "timbrel_model.h"

#define KEPT __attribute__((used, retain))

KEPT void mfcc(const int32_t *samples, int16_t *frame, timbrel_point *points)
{
    const timbrel_tables *tables = &timbrel_trained_model.tables;
    timbrel_spectrum(tables, samples, timbrel_mean(samples), points);
    timbrel_mel(tables, points, frame);
}

/* `tables` are the DCT, the filters' first bins, lengths and weights, and the window. */
#define CMSIS(format)                                                                              \
    KEPT void init_##format(arm_mfcc_instance_##format *instance, const void **tables)             \
    {                                                                                              \
        arm_mfcc_init_512_##format(instance, TIMBREL_BANDS, TIMBREL_CEPSTRA, tables[0], tables[1], \
                                   tables[2], tables[3], tables[4]);                               \
    }                                                                                              \
    KEPT void mfcc_##format(format##_t *samples, format##_t *cepstra, q31_t *scratch,              \
                            const arm_mfcc_instance_##format *instance)                            \
    {                                                                                              \
        arm_mfcc_##format(instance, samples, cepstra, scratch);                                    \
    }

CMSIS(q15)
CMSIS(q31)
