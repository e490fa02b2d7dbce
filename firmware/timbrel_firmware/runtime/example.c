/* Label raw audio on standard input: signed 32-bit little-endian samples, mono, at 16 kHz.
 *
 *     sox speech.wav -t s32 -L -c 1 -r 16000 - | build/example
 */
#include <stdio.h>

#include "timbrel_model.h"

#define BLOCK 256

static void report(void *context, const timbrel_result *result)
{
    FILE *out = context;
    if (result->status != TIMBREL_OK) {
        fputs(result->status == TIMBREL_NO_SPEECH ? "no_speech\n" : "too_short\n", out);
        return;
    }
    fprintf(out, "ok\t%s\t", result->label);
#ifdef TIMBREL_VALUE_STEP
    fprintf(out, "%g\t", TIMBREL_VALUE_OFFSET + TIMBREL_VALUE_STEP * result->logits[0]);
#endif
    for (uint32_t i = 0; i < result->outputs; i++) {
        fprintf(out, "%d%c", result->logits[i], i + 1 < result->outputs ? ' ' : '\n');
    }
}

/* The top 24 bits of a 32-bit sample. */
static int32_t sample(const uint8_t *bytes)
{
    return (int32_t)(bytes[3] ^ 0x80) * 0x10000 + bytes[2] * 0x100 + bytes[1] - 0x800000;
}

int main(void)
{
    static timbrel_memory memory;
    timbrel_state *state = timbrel_init(&memory, report, stdout);
    uint8_t bytes[BLOCK][4];
    int32_t samples[BLOCK];
    size_t count;
    while ((count = fread(bytes, sizeof bytes[0], BLOCK, stdin)) > 0) {
        for (size_t n = 0; n < count; n++) {
            samples[n] = sample(bytes[n]);
        }
        timbrel_push(state, samples, count);
    }
    timbrel_finish(state);
    return ferror(stdin) != 0;
}
