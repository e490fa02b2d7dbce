/* The vector operations that a model is made of. A linker keeps only those that it uses. */
#ifndef TIMBREL_OPERATIONS_H
#define TIMBREL_OPERATIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int16_t *vector;
    int64_t *sums;
    uint16_t saturations;
} timbrel_machine;

typedef struct timbrel_operation timbrel_operation;
typedef void timbrel_kind(timbrel_machine *machine, const timbrel_operation *op);

/* Writes `count` elements upward from `to`. Each kind reads only some of the other fields. */
struct timbrel_operation {
    timbrel_kind *kind;
    uint32_t to, count, a, b;
    int32_t stride;
    uint32_t inputs, outputs; /* Of one group. Also the taps of a mix, and the words of a count. */
    int16_t value;
    uint8_t b_step, shift, packed_bits;
    bool relu;
    const int16_t *weights; /* Rows padded with zeros, taps, or values and then slopes. */
    const uint8_t *packed;  /* Weights of `packed_bits` each, lowest bit first, in their place. */
    const int32_t *biases;
};

typedef struct {
    const timbrel_operation *operations;
    uint32_t length;
} timbrel_list;

void timbrel_run(timbrel_machine *machine, const timbrel_list *list);

timbrel_kind timbrel_fill, timbrel_mix, timbrel_multiply, timbrel_maximum, timbrel_lookup,
    timbrel_dense, timbrel_nearest, timbrel_clear, timbrel_count, timbrel_accumulate,
    timbrel_multiply_sums, timbrel_average, timbrel_deviation;
/* Quicker forms of the commonest mixes, and a smaller form of a dense layer. */
timbrel_kind timbrel_copy, timbrel_mix_two, timbrel_packed_dense;

#endif
