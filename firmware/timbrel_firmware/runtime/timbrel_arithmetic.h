/* The integer rules that every back end shares. Private to the runtime. */
#ifndef TIMBREL_ARITHMETIC_H
#define TIMBREL_ARITHMETIC_H

#include "timbrel_definition.h"

/* C leaves the right shift of a negative value to the compiler. One that differs stops here. */
typedef char shifts_round_down[INT32_C(-3) >> 1 == -2 && INT64_C(-3) >> 1 == -2 ? 1 : -1];

static inline int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t absolute(int32_t value)
{
    return value < 0 ? -value : value;
}

/* Divide by 2^shift, to the nearest integer; halves go up. */
static inline int64_t round_shift(int64_t value, int shift)
{
    return (value + (UINT32_C(1) << shift >> 1)) >> shift;
}

/* The floor of a 48-bit value over a positive word, in two 32-bit divisions. It must fit 32 bits. */
static inline int32_t floor_divide(int64_t value, int32_t divisor)
{
    const uint64_t size = (uint64_t)(value < 0 ? ~value : value);
    const uint32_t high = (uint32_t)(size >> 16), low = (uint16_t)size, by = (uint32_t)divisor;
    const int32_t quotient = (int32_t)((high / by << 16) + ((high % by << 16) + low) / by);
    return value < 0 ? ~quotient : quotient;
}

static inline int bit_length(uint32_t value)
{
    int length = 0;
    for (int step = 16; step > 0; step /= 2) {
        if (value >> step) {
            value >>= step;
            length += step;
        }
    }
    return length + (int)value;
}

#ifdef __ARM_FEATURE_SIMD32
#include <arm_acle.h>

/* A Cortex-M4 multiplies two pairs of words in one instruction. */
static inline int64_t dot2(const int16_t *a, const int16_t *b, int64_t total)
{
    int16x2_t x, y;
    __builtin_memcpy(&x, a, sizeof x);
    __builtin_memcpy(&y, b, sizeof y);
    return __smlald(x, y, total);
}
#else
static inline int64_t dot2(const int16_t *a, const int16_t *b, int64_t total)
{
    return total + a[0] * b[0] + a[1] * b[1];
}
#endif

/* `total` and the products of two runs of words, exactly. Most of a model's time is spent here.
 * `count` is not 0, and is rounded up to a multiple of TIMBREL_LANES: one run must end in zeros. */
static inline int64_t dot(const int16_t *a, const int16_t *b, uint32_t count, int64_t total)
{
    const int16_t *end = a + count;
#ifdef __clang__
#pragma clang loop unroll(disable) /* Most runs are too short to repay it. */
#endif
    do {
        total = dot2(a + 2, b + 2, dot2(a, b, total));
        a += TIMBREL_LANES;
        b += TIMBREL_LANES;
    } while (a < end);
    return total;
}

#endif
