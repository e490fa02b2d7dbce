/* The integer rules that every back end shares. Private to the runtime. */
#ifndef TIMBREL_ARITHMETIC_H
#define TIMBREL_ARITHMETIC_H

#include <stdint.h>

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

/* C leaves the shift of a negative value to the compiler. Compilers fold this into one shift. */
static inline int32_t floor_shift(int32_t value, int shift)
{
    return value < 0 ? ~(~value >> shift) : value >> shift;
}

/* Divide by 2^shift, to the nearest integer; halves go up. */
static inline int64_t round_shift(int64_t value, int shift)
{
    value += UINT32_C(1) << shift >> 1;
    return value < 0 ? ~(~value >> shift) : value >> shift;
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

/* The exact sum of products of two runs of words. Most of a frame's time is spent here. */
static inline int64_t dot(const int16_t *a, const int16_t *b, uint32_t count)
{
    int64_t total = 0;
    for (uint32_t n = count / 4; n > 0; n--, a += 4, b += 4) {
        total += (int64_t)a[0] * b[0];
        total += (int64_t)a[1] * b[1];
        total += (int64_t)a[2] * b[2];
        total += (int64_t)a[3] * b[3];
    }
    for (uint32_t n = 0; n < count % 4; n++) {
        total += (int64_t)a[n] * b[n];
    }
    return total;
}

#endif
