// What jitdeck's player is to do: a profile decoded into 32-bit words, which managed/Startup/Plan.cs reads.
#pragma once

#include "startup/profile.h"

typedef struct {
    unsigned threads;
    unsigned time_limit_ms;
    bool reports;
} PlanSettings;

GByteArray *plan_make(const StartupProfile *profile, PlanSettings settings);
