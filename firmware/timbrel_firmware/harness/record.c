#include "record.h"

const uint32_t memory_size = sizeof(timbrel_memory);
const uint32_t record_size = sizeof(record);

void keep_record(void *context, const timbrel_result *result)
{
    record *kept = context;
    kept->status = (int32_t)result->status;
    kept->speech_frames = result->speech_frames;
    kept->saturations = result->saturations;
    kept->best = (int32_t)result->best;
    kept->outputs = (int32_t)result->outputs;
    for (uint32_t i = 0; i < result->outputs; i++) {
        kept->logits[i] = result->logits[i];
        kept->scores[i] = result->scores[i];
    }
}
