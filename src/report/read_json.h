// A report from the JSON of earlier runs.
#pragma once

#include "report/report.h"

// `paths` is NULL-terminated: one result, or every shard of one run in any order.
Report *report_read_json(char *const *paths, Error *error);
