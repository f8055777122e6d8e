// A log of the answers that contexts were lent, or that were made up for them. Workers share it with the
// process that made it, so it outlasts a JIT that crashes.
#pragma once

#include "base/error.h"
#include "deck/deck.h"

typedef struct LoanLog LoanLog;

// Before the workers start.
LoanLog *loan_log_new(Error *error);
void loan_log_free(LoanLog *log); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoanLog, loan_log_free)

void loan_log_add(LoanLog *log, const Deck *deck, uint32_t number, const Entry *entry);

// Once the workers have ended: the context's entries, which last as long as the log. NULL where it
// overflowed.
GPtrArray *loan_log_read(const LoanLog *log, const Deck *deck, uint32_t number, Error *error);
