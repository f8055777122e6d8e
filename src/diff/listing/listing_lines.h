// What is in the lines of a JIT's listing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The instructions in one method's listing. Alignment padding and data are not counted.
size_t listing_count_instructions(const char *listing);

// Rewrites each address, which is 0x and 11 or 12 hexadecimal digits, as the 0xD1FFAB1E of a diffable
// listing. Returns the text's new size.
size_t listing_mask_addresses(char *text, size_t size);

// Takes the offsets off the labels of a NUL-terminated listing.
void listing_drop_offsets(char *listing);

// Rewrites a NUL-terminated listing for showing in a diff: addresses masked, no offsets on labels.
void listing_make_diffable(char *listing);

// Removes the first `length` bytes of each line but the first.
void listing_drop_prefixes(char *listing, size_t length);

// Replaces each run of spaces and tabs with one space, except after a line's first quote, where a string
// literal may start.
void listing_collapse_blanks(char *listing);

// The number of spaces and tabs before the first indented line of `code`, or 0.
size_t listing_measure_indentation(const char *code, size_t size);

// Whether the first tab of `code` is on an indented line. The JIT's own first tab follows a data label.
bool listing_has_tab_in_instruction(const char *code, size_t size);
