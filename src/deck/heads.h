// The heads frame and the results frame of a segment.
#pragma once

#include "deck/columns.h"
#include "deck/context.h"

// `previous` is the segment's previous head, or a zeroed one.
void heads_write(ColumnWriter *columns, const ContextHead *head, const ContextHead *previous);

typedef struct {
    ColumnReader columns;
    VECTOR(ContextHead) heads;
} HeadReader;

bool heads_read(HeadReader *reader, const Payload *payload, Error *error);
void head_reader_free(HeadReader *reader);

void results_write(ColumnWriter *columns, const Context *context);

typedef struct {
    ColumnReader columns;
    VECTOR(Bytes) parts; // PART_COUNT for each context
} ResultReader;

bool results_read(ResultReader *reader, const Payload *payload, size_t context_count, Error *error);
void result_reader_free(ResultReader *reader);
