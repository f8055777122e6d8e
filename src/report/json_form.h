// What the writer and the reader of a report's JSON share.
#pragma once

#include "report/model.h"

#include <stddef.h>

enum {
    REPORT_JSON_FORMAT = 1,
};

// A count at an offset in a struct. Tables of them end with a NULL key.
typedef struct {
    const char *key;
    size_t offset;
} JsonCount;

extern const JsonCount json_totals_counts[]; // of Totals
extern const JsonCount json_report_counts[]; // of Report, besides its totals
extern const char *const json_grouping_keys[GROUPING_COUNT];
extern const char *const json_presence_keys[]; // the array that holds each ReportPresence; ends with NULL
