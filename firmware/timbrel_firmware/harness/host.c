/* Run a stream of pushes, each a count and that many samples. A count of -1 finishes the turn. */
#include <stdio.h>
#include <stdlib.h>

#include "record.h"

static void write_record(void *out, const timbrel_result *result)
{
    static record kept;
    keep_record(&kept, result);
    fwrite(&kept, sizeof kept, 1, out);
}

int main(void)
{
    /* Memories apart from each other, so that a sanitiser sees a step past the end of one. */
    static int16_t vector[TIMBREL_VECTOR_SIZE];
    static int64_t sums[TIMBREL_SUMS_SIZE];
    timbrel_state state;
    timbrel_open(&state, &timbrel_trained_model, vector, sums, write_record, stdout);

    int32_t count;
    while (fread(&count, sizeof count, 1, stdin) == 1) {
        if (count < 0) {
            timbrel_finish(&state);
            continue;
        }
        int32_t *samples = malloc((size_t)count * sizeof *samples);
        timbrel_push(&state, samples, fread(samples, sizeof *samples, (size_t)count, stdin));
        free(samples);
    }
    return 0;
}
