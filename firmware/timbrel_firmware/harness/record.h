/* A result as plain numbers, which Python reads alike from the host and from an emulated chip. */
#ifndef RECORD_H
#define RECORD_H

#include "timbrel_model.h"

typedef struct {
    int32_t status, speech_frames, saturations, best, outputs;
    int32_t logits[TIMBREL_OUTPUTS], scores[TIMBREL_OUTPUTS];
} record;

/* A listener whose context is a record. */
timbrel_listener keep_record;

#endif
