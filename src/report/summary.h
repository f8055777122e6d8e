// A report put into words and tables, once for the terminal, Markdown and HTML.
#pragma once

#include "report/model.h"

#include <stdio.h>

typedef enum {
    COLUMN_TEXT = 't', // users' text
    COLUMN_NUMBER = 'n',
    COLUMN_CHANGE = 'c', // a number that starts with '+' where worse and '-' where better
} ColumnKind;

typedef struct {
    char *title;
    const char *kinds; // a ColumnKind for each column
    GPtrArray *rows;   // of NULL-terminated string arrays; the first holds the headings
    size_t omitted;    // rows that the view has no room for
    bool of_methods;   // repeats part of the list of methods
} Table;

typedef struct {
    const char *verb;
    const char *base_label;
    const char *diff_label;
    char *verdict;      // one sentence: the change in bytes, with its coverage
    GPtrArray *facts;   // sentences that hold no users' text
    GPtrArray *notes;   // sentences that may
    const char *remedy; // or NULL
    GPtrArray *tables;
} Summary;

// The report must be sorted.
Summary *summary_new(const Report *report, const ReportView *view);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

// For a verb whose report is of another shape: an empty summary, and its two forms.
Summary *summary_start(const char *verb, const char *base_label, const char *diff_label);
void summary_write_text(const Summary *summary, FILE *stream);
void summary_write_markdown(const Summary *summary, FILE *stream);

// `headings` are separated by '|'.
Table *summary_add_table(Summary *summary, const char *title, const char *kinds, const char *headings);

// Takes the cells over.
void table_add_row(Table *table, char *const *cells);

// The entries whose listing diffs are printed: all that were picked, or else the first `each_way` that grew,
// shrank and kept their size.
GPtrArray *summary_listed_entries(const Report *report, size_t each_way);
