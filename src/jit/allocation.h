// allocMem: where the JIT puts a method's code and read-only data.
#pragma once

#include "iface/interface.h"

enum {
    SECTION_HOT,
    SECTION_COLD,
    SECTION_DATA, // the first: from .NET 11 on, each constant is a section
    MAX_SECTIONS = 1 << 24
};

// The JIT compiles for `address` and writes to `writable`. All sections share one distance between the two.
typedef struct {
    Part part; // PART_CODE or PART_RODATA
    size_t size;
    uint64_t address;
    uint8_t *writable;
} Section;

size_t allocation_section_count(const Call *call, const Frame frame);

// What the JIT asked for, which may be nothing, and what it got, if it has been answered.
Section allocation_section(const Call *call, const Frame frame, size_t index);

// Answers as the runtime does: the sections follow one another from `address`, which need not be mapped.
void allocation_answer(const Call *call, const Frame frame, uint64_t address, Arena *arena);
