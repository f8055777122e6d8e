// The figures of `tpdiff`: as its JSON document, as CSV, and as traces.
#pragma once

#include "diff/throughput/throughput.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const Throughput *throughput;
    const ThroughputRequest *request;
    size_t selected; // the contexts that the request's are a sample of
    uint32_t seed;
    size_t top; // how many methods and functions to list each way
} ThroughputView;

// NULL where a deck is damaged.
json_t *throughput_json(const ThroughputView *view, Error *error);

// A row for each context that was compared.
bool throughput_write_csv(const ThroughputView *view, FILE *stream, Error *error);

// Lines of "COUNT : FUNCTION", the largest first.
void throughput_write_trace(const Throughput *throughput, size_t side, FILE *stream);
