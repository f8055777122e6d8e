// Writing to a person's terminal.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Writes users' text so that it stays text: control characters and invalid UTF-8 become \xNN.
// terminal_put_lines keeps newlines and tabs.
void terminal_put(FILE *stream, const char *text);
void terminal_put_lines(FILE *stream, const char *text);

#define STYLE_BOLD "1"
#define STYLE_DIM "2"
#define STYLE_RED "31"
#define STYLE_GREEN "32"
#define STYLE_YELLOW "33"
#define STYLE_CYAN "36"

typedef struct {
    FILE *stream;
    bool has_colour;
} Screen;

// Files and pipes have no colour, and nothing has under NO_COLOR.
Screen screen_of(FILE *stream);

// As terminal_put. `style` may be NULL.
void screen_put(const Screen *screen, const char *style, const char *text);
