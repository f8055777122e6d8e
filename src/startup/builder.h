// Puts a profile together as the runtime's recorder would: no repeats, true counts, and within its limits.
#pragma once

#include "startup/method_spec.h"

typedef struct {
    StartupProfile *profile;
    size_t dropped_methods; // those that did not fit
    GHashTable *methods;
} StartupBuilder;

StartupBuilder *builder_new(uint32_t version);
void builder_free(StartupBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StartupBuilder, builder_free)

bool builder_add_module(StartupBuilder *builder, const StartupModule *module, uint16_t *index, Error *error);

// Does nothing where the module has reached that level already.
void builder_add_dependency(StartupBuilder *builder, const StartupEntry *dependency);

// `spec`, which may be NULL, stands in for the entry's own.
void builder_add_method(StartupBuilder *builder, const StartupEntry *method, const MethodSpec *spec);
