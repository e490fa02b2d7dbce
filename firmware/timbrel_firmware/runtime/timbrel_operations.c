/* Each operation once. Sums of products are exact, and are rounded a single time. */
#include "timbrel_operations.h"

#include "timbrel_arithmetic.h"

#define SEGMENT (1 << TIMBREL_SEGMENT_BITS)
#define SEGMENTS (1 << (16 - TIMBREL_SEGMENT_BITS))

/* Round an exact value to a word, and count it if it saturates. */
static inline int16_t narrow(timbrel_machine *machine, int64_t exact, int shift, bool relu)
{
    const int64_t value = round_shift(exact, shift);
    if (value >= INT16_MIN && value <= INT16_MAX) {
        return (int16_t)most((int32_t)value, relu ? 0 : INT16_MIN);
    }
    if (relu && value < 0) {
        return 0;
    }
    if (machine->saturations < UINT16_MAX) {
        machine->saturations++;
    }
    return value < 0 ? INT16_MIN : INT16_MAX;
}

static inline int32_t operand(const timbrel_machine *machine, const timbrel_operation *op,
                              uint32_t i)
{
    return machine->vector[op->b + i * op->b_step];
}

/* Each row of packed weights starts on a byte. */
static int64_t packed_dot(const timbrel_operation *op, uint32_t row, const int16_t *x)
{
    const int bits = op->packed_bits;
    const uint8_t *next = op->packed + row * ((op->inputs * op->packed_bits + 7) / 8);
    const uint32_t sign = UINT32_C(1) << (bits - 1);
    uint32_t pending = 0;
    int pending_bits = 0;
    int64_t total = 0;
    for (uint32_t n = 0; n < op->inputs; n++) {
        for (; pending_bits < bits; pending_bits += 8) {
            pending |= (uint32_t)*next++ << pending_bits;
        }
        total += (int64_t)x[n] * ((int32_t)(pending & (sign - 1)) - (int32_t)(pending & sign));
        pending >>= bits;
        pending_bits -= bits;
    }
    return total;
}

/* The inputs of the group that has output `i`. */
static const int16_t *inputs_of(const timbrel_machine *machine, const timbrel_operation *op,
                                uint32_t i)
{
    return machine->vector + op->a + i / op->outputs * op->inputs;
}

/* The words in a row of weights that are not packed. */
static uint32_t row_length(const timbrel_operation *op)
{
    return (op->inputs + TIMBREL_LANES - 1) / TIMBREL_LANES * TIMBREL_LANES;
}

static int32_t quotient(const timbrel_machine *machine, const timbrel_operation *op, uint32_t i)
{
    return floor_divide(machine->sums[op->a + i], most(operand(machine, op, i), 1));
}

static int32_t square_root(uint32_t value)
{
    uint32_t root = 0;
    for (uint32_t bit = UINT32_C(1) << 15; bit > 0; bit >>= 1) {
        if ((root | bit) * (root | bit) <= value) {
            root |= bit;
        }
    }
    return (int32_t)root;
}

void timbrel_run(timbrel_machine *machine, const timbrel_list *list)
{
    for (uint32_t n = 0; n < list->length; n++) {
        list->operations[n].kind(machine, &list->operations[n]);
    }
}

void timbrel_fill(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        machine->vector[op->to + i] = op->value;
    }
}

void timbrel_copy(timbrel_machine *machine, const timbrel_operation *op)
{
    int16_t *to = machine->vector + op->to;
    const int16_t *a = machine->vector + op->a;
    for (uint32_t i = 0; i < op->count; i++) {
        to[i] = a[i];
    }
}

void timbrel_mix(timbrel_machine *machine, const timbrel_operation *op)
{
    int16_t *to = machine->vector + op->to;
    const int16_t *a = machine->vector + op->a;
    for (uint32_t i = 0; i < op->count; i++, a++) {
        int64_t total = 0;
        for (int32_t t = 0; t < (int32_t)op->inputs; t++) {
            total += op->weights[t] * a[t * op->stride];
        }
        to[i] = narrow(machine, total, op->shift, op->relu);
    }
}

void timbrel_mix_two(timbrel_machine *machine, const timbrel_operation *op)
{
    int16_t *to = machine->vector + op->to, *end = to + op->count;
    const int16_t *a = machine->vector + op->a, *b = a + op->stride;
    const int32_t first = op->weights[0], second = op->weights[1];
    while (to != end) {
        const int64_t total = (int64_t)first * *a++ + (int64_t)second * *b++;
        *to++ = narrow(machine, total, op->shift, op->relu);
    }
}

void timbrel_multiply(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const int32_t product = machine->vector[op->a + i] * operand(machine, op, i);
        machine->vector[op->to + i] = narrow(machine, product, op->shift, false);
    }
}

void timbrel_maximum(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const int32_t greater = most(machine->vector[op->a + i], operand(machine, op, i));
        machine->vector[op->to + i] = (int16_t)greater;
    }
}

void timbrel_lookup(timbrel_machine *machine, const timbrel_operation *op)
{
    const int16_t *values = op->weights, *slopes = values + SEGMENTS;
    for (uint32_t i = 0; i < op->count; i++) {
        const int32_t place = (int32_t)machine->vector[op->a + i] - INT16_MIN;
        const int32_t segment = place / SEGMENT, rest = place % SEGMENT;
        const int32_t exact = (int32_t)values[segment] * SEGMENT + slopes[segment] * rest;
        machine->vector[op->to + i] = narrow(machine, exact, TIMBREL_SEGMENT_BITS, false);
    }
}

void timbrel_dense(timbrel_machine *machine, const timbrel_operation *op)
{
    const uint32_t length = row_length(op);
    const int16_t *row = op->weights;
    for (uint32_t i = 0; i < op->count; i++, row += length) {
        const int64_t total = dot(row, inputs_of(machine, op, i), length, op->biases[i]);
        machine->vector[op->to + i] = narrow(machine, total, op->shift, op->relu);
    }
}

void timbrel_packed_dense(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const int64_t total = op->biases[i] + packed_dot(op, i, inputs_of(machine, op, i));
        machine->vector[op->to + i] = narrow(machine, total, op->shift, op->relu);
    }
}

void timbrel_nearest(timbrel_machine *machine, const timbrel_operation *op)
{
    const uint32_t length = row_length(op);
    const int16_t *row = op->weights, *x = machine->vector + op->a;
    const int32_t *biases = op->biases;
    for (uint32_t group = 0; group < op->count; group++, x += op->inputs, biases += op->outputs) {
        int64_t greatest = INT64_MIN;
        uint32_t best = 0;
        for (uint32_t word = 0; word < op->outputs; word++, row += length) {
            const int64_t total = dot(row, x, length, biases[word]);
            if (total > greatest) {
                greatest = total;
                best = word;
            }
        }
        machine->vector[op->to + group] = (int16_t)best;
    }
}

void timbrel_clear(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        machine->sums[op->to + i] = 0;
    }
}

void timbrel_count(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const uint32_t word = (uint32_t)machine->vector[op->a + i];
        machine->sums[op->to + i * op->outputs + word] += TIMBREL_COUNT_UNIT;
    }
}

void timbrel_accumulate(timbrel_machine *machine, const timbrel_operation *op)
{
    int64_t *to = machine->sums + op->to, *end = to + op->count;
    const int16_t *a = machine->vector + op->a, *b = machine->vector + op->b;
    for (const int step = op->b_step; to != end; b += step) {
        *to++ += *a++ * *b;
    }
}

void timbrel_multiply_sums(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const int64_t product = machine->sums[op->a + i] * operand(machine, op, i);
        machine->sums[op->to + i] += round_shift(product, op->shift);
    }
}

void timbrel_average(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        machine->vector[op->to + i] = narrow(machine, quotient(machine, op, i), op->shift, false);
    }
}

void timbrel_deviation(timbrel_machine *machine, const timbrel_operation *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        const int32_t mean = machine->vector[op->to + i];
        const int32_t variance = most(0, quotient(machine, op, i) - mean * mean);
        machine->vector[op->to + i] = narrow(machine, square_root((uint32_t)variance), 0, false);
    }
}
