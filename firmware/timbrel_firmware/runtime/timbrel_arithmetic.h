/* The integer rules that every back end shares. Private to the runtime. */
#ifndef TIMBREL_ARITHMETIC_H
#define TIMBREL_ARITHMETIC_H

#include "timbrel_definition.h"

/* C leaves these two to the compiler. One that differs stops here. */
typedef char int_has_32_bits[sizeof(int) >= sizeof(int32_t) ? 1 : -1];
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

/* Divide by 2^shift, to the nearest integer; halves go up. No shift passes 31; the mask says so
 * to the compiler, which then leaves out the longer case. */
static inline int64_t round_shift(int64_t value, int shift)
{
    return (value + (UINT32_C(1) << shift >> 1)) >> (shift & 31);
}

/* The floor of a 48-bit value over a positive word, if it fits 32 bits. It needs no library. */
static inline int32_t floor_divide(int64_t value, int32_t divisor)
{
    const uint64_t size = (uint64_t)(value < 0 ? ~value : value);
    const uint32_t high = (uint32_t)(size >> 16), low = (uint16_t)size, by = (uint32_t)divisor;
    const int32_t quotient = (int32_t)((high / by << 16) + ((high % by << 16) + low) / by);
    return value < 0 ? ~quotient : quotient;
}

static inline int bit_length(uint32_t value)
{
#if defined(__GNUC__) && defined(__ARM_FEATURE_CLZ)
    return value ? 32 - __builtin_clz(value) : 0;
#else
    int length = 0;
    for (int step = 16; step > 0; step /= 2) {
        if (value >> step) {
            value >>= step;
            length += step;
        }
    }
    return length + (int)value;
#endif
}

#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32)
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

static inline int64_t dot4(const int16_t *a, const int16_t *b, int64_t total)
{
    return dot2(a + 2, b + 2, dot2(a, b, total));
}

/* `total` and the products of two runs of words, exactly. Most of a model's time is spent here.
 * `count` is rounded up to a multiple of TIMBREL_LANES, so one of the runs must end in zeros. */
static inline int64_t dot(const int16_t *a, const int16_t *b, uint32_t count, int64_t total)
{
    for (const int16_t *end = a + count / 16 * 16; a != end; a += 16, b += 16) {
        total = dot4(a + 4, b + 4, dot4(a, b, total));
        total = dot4(a + 12, b + 12, dot4(a + 8, b + 8, total));
    }
    for (uint32_t n = 0; n < count % 16; n += TIMBREL_LANES) {
        total = dot4(a + n, b + n, total);
    }
    return total;
}

#endif
