// Applications that call ProfileOptimization.StartProfile or AssemblyLoadContext.StartProfileOptimization.
//
// The runtime has one recorder and one player. That call stops both, and the runtime ignores the
// application's profile directory where the environment has already named a profile.
#pragma once

#include "startup/application.h"
#include "startup/stock.h"

// Whether one of the application's own current assemblies refers to either method.
bool own_profile_is_referenced(const Application *application);

// Whether such a call ended the recording `profile`. Call it as soon as `command` has ended.
bool own_profile_ended_recording(const StartupProfile *profile, const Launch *launch, char *const *command);
