// The name under which a forked helper process appears in `ps`.
#pragma once

// Replaces both the name and the command line, so that `pkill jitdeck` and `pkill -f` no longer match.
void process_title_set(const char *title);
