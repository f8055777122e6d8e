// The formats of a report. None checks for write errors; the stream remembers them.
#pragma once

#include "report/report.h"

#include <stdio.h>

enum {
    MARKDOWN_LIMIT = 65536, // what a GitHub comment holds
};

void report_write_text(Report *report, const ReportView *view, FILE *stream);
void report_write_markdown(Report *report, const ReportView *view, FILE *stream);
void report_write_json(Report *report, const ReportView *view, FILE *stream);
void report_write_csv(Report *report, const ReportView *view, FILE *stream);
void report_write_html(Report *report, const ReportView *view, FILE *stream);
