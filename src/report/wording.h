// Numbers and methods as people read them. Free each result with g_free.
#pragma once

#include "report/model.h"

char *wording_number(double value);                    // 1,234 or 1,234.50
char *wording_change(double change);                   // the same with its sign
char *wording_percent(double base, double diff);       // +1.25%; empty where the base is 0
char *wording_count(uint64_t count, const char *noun); // 1 method, 2 methods
char *wording_parts(uint32_t parts);                   // code gc
char *wording_name(const ReportSubject *subject);      // with the tier, as a listing's header has it
char *wording_place(const ReportSubject *subject);     // app.deck #12
char *wording_instructions(const ReportEntry *entry);  // 30 -> 28; empty without both listings
char *wording_entry(const ReportEntry *entry);         // a line about sizes, parts and place

// The text with control characters and invalid UTF-8 written as \xNN. `lines` keeps newlines and tabs.
char *wording_printable(const char *text, bool lines);

// The start of a diff, with a last line that says what was cut.
char *wording_first_lines(const char *whole, size_t most_lines);

// The diff of an entry's listings, cut to `most_lines`, with a last line that says what was cut.
// Where the listings read alike, it says so.
char *wording_listing_diff(const ReportEntry *entry, size_t most_lines);

// For Markdown: more backticks than the text has in a row, so that nothing in it can end the code.
char *wording_fence(const char *text, size_t shortest);
