#include "replay/loans.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    LOG_SIZE = 64 << 20
};

// Its entry follows.
typedef struct {
    const Deck *deck; // the same in a forked worker
    uint32_t number;
    uint32_t size;
} Loan;

struct LoanLog {
    atomic_size_t used;
    uint8_t data[LOG_SIZE];
};

LoanLog *loan_log_new(Error *error)
{
    void *log = mmap(NULL, sizeof(LoanLog), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED) {
        error_set(error, STATUS_BAD_INPUT, "cannot share memory with the workers: %s", g_strerror(errno));
        return NULL;
    }
    return log;
}

void loan_log_free(LoanLog *log)
{
    if (log) {
        munmap(log, sizeof *log);
    }
}

void loan_log_add(LoanLog *log, const Deck *deck, uint32_t number, const Entry *entry)
{
    size_t size = sizeof(Loan) + entry->size;
    size_t offset = atomic_fetch_add(&log->used, size);
    if (offset + size <= LOG_SIZE) {
        Loan *loan = (Loan *)(log->data + offset);
        *loan = (Loan){deck, number, entry->size};
        memcpy(loan + 1, entry, entry->size);
    }
}

GPtrArray *loan_log_read(const LoanLog *log, const Deck *deck, uint32_t number, Error *error)
{
    size_t used = log->used;
    if (used > LOG_SIZE) {
        error_set(error, STATUS_BAD_INPUT, "the failing contexts borrow more than %d bytes of answers",
                  LOG_SIZE);
        return NULL;
    }
    const Interface *interface = deck->sessions.items[deck_segment_of(deck, number)->session].interface;
    GPtrArray *entries = g_ptr_array_new();
    // A JIT that went wrong may have written anything here.
    for (size_t offset = 0; offset + sizeof(Loan) <= used;) {
        const Loan *loan = (const Loan *)(log->data + offset);
        const Entry *entry = (const Entry *)(loan + 1);
        offset += sizeof *loan + align_up(loan->size, 8);
        if (loan->deck == deck && loan->number == number && offset <= used &&
            entry_is_valid((Bytes){(const uint8_t *)entry, loan->size}) &&
            entry->call < interface->call_count) {
            g_ptr_array_add(entries, (void *)entry);
        }
    }
    return entries;
}
