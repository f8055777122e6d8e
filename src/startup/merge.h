// Several scenarios of one application in one profile.
//
// The result is that of taking an entry from each input in turn and dropping repeats, so that whatever any
// scenario needs early comes early. Memory grows with the distinct entries, not with the number of inputs.
#pragma once

#include "startup/builder.h"

typedef struct ProfileMerger ProfileMerger;

ProfileMerger *merger_new(void);
void merger_free(ProfileMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileMerger, merger_free)

// Copies what it needs of `profile`. `label` names it in messages. Rejects a profile that was recorded on
// another build of a module than the earlier inputs were.
bool merger_add(ProfileMerger *merger, const char *label, const StartupProfile *profile, Error *error);

// Call it once, after at least one merger_add. The caller frees the result.
StartupBuilder *merger_finish(ProfileMerger *merger);
