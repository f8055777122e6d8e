#include "deck/spool.h"

#include "deck/format.h"
#include "deck/squeeze.h"

#include <sys/mman.h>

void spool_scratch_free(SpoolScratch *scratch)
{
    if (scratch->data) {
        munmap(scratch->data, scratch->capacity);
    }
    *scratch = (SpoolScratch){0};
}

// Returns where the payload goes.
static uint8_t *begin_record(SpoolScratch *scratch, size_t size)
{
    size_t needed = sizeof(SpoolRecord) + size + 8;
    if (size > UINT32_MAX) {
        return NULL;
    }
    if (needed > scratch->capacity) {
        spool_scratch_free(scratch);
        size_t capacity = align_up(needed * 2, 1 << 18);
        void *data = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (data == MAP_FAILED) {
            return NULL;
        }
        *scratch = (SpoolScratch){data, capacity};
    }
    return scratch->data + sizeof(SpoolRecord);
}

static Bytes end_record(const SpoolScratch *scratch, SpoolRecordType type, size_t size)
{
    SpoolRecord *record = (SpoolRecord *)scratch->data;
    memset((uint8_t *)(record + 1) + size, 0, 8);
    record->size = (uint32_t)size;
    record->type = type;
    record->checksum = XXH3_64bits(&record->size, sizeof *record - sizeof record->checksum + size);
    return (Bytes){(const uint8_t *)record, sizeof *record + align_up(size, 8)};
}

static uint8_t *put(uint8_t *next, const void *data, size_t size)
{
    return size ? mempcpy(next, data, size) : next;
}

static Bytes whole_record(SpoolScratch *scratch, SpoolRecordType type, Bytes payload)
{
    uint8_t *next = begin_record(scratch, payload.size);
    if (!next) {
        return (Bytes){0};
    }
    put(next, payload.data, payload.size);
    return end_record(scratch, type, payload.size);
}

Bytes spool_start(SpoolScratch *scratch, const Session *session, const char *only_pattern)
{
    Buffer payload = {0};
    buffer_put_text(&payload, session->interface->text);
    buffer_put_text(&payload, only_pattern);
    session_write(session, &payload);
    Bytes record = whole_record(scratch, SPOOL_SESSION, buffer_bytes(&payload));
    buffer_free(&payload);
    return record;
}

Bytes spool_exit(SpoolScratch *scratch, Bytes assemblies)
{
    return whole_record(scratch, SPOOL_EXIT, assemblies);
}

// At least what put_lists writes.
static size_t room_for_lists(const EntryList *lists, size_t count)
{
    size_t size = count * sizeof(uint32_t);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            size += lists[i].entries[j]->size;
        }
    }
    return size;
}

static uint8_t *put_lists(uint8_t *next, const EntryList *lists, size_t count)
{
    for (const EntryList *list = lists; list < lists + count; list++) {
        next = put(next, &(uint32_t){(uint32_t)list->count}, sizeof(uint32_t));
        for (size_t i = 0; i < list->count; i++) {
            next = entry_squeeze(list->entries[i], next);
        }
    }
    return next;
}

// Returns no bytes if the context is larger than any segment, and then sets `is_oversized`.
static Bytes make_context_record(SpoolScratch *scratch, SpoolRecordType type, const Context *context,
                                 const EntryList *shared_namings, size_t count, bool *is_oversized)
{
    const struct {
        const EntryList *lists;
        size_t count;
    } groups[] = {
        {&context->asked, 1},
        {context->variants, context->session->variant_count},
        {context->own_namings, context->own_naming_count},
        {shared_namings, count},
    };
    const ContextHead *head = &context->head;
    SpoolContext fixed = {
        .tier = head->tier,
        .ending = head->ending,
        .jit_status = head->jit_status,
        .flags = head->flags,
        .code_bytes = head->code_bytes,
        .microseconds = head->microseconds,
        .code_address = head->code_address,
        .own_naming_count = (uint32_t)context->own_naming_count,
        .shared_naming_count = (uint32_t)count,
    };
    SpoolTrailer trailer = {
        .start_microseconds = head->start_microseconds,
        .set_flags_size = (uint32_t)head->set_flags.size,
        .inherited_flags_size = (uint32_t)head->inherited_flags.size,
        .variant_failure_size = head->variant_failure.size,
    };
    size_t size = sizeof fixed + sizeof trailer + head->set_flags.size + head->inherited_flags.size +
                  head->variant_failure.size;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size += room_for_lists(groups[i].lists, groups[i].count);
    }
    for (size_t part = 0; part < PART_COUNT; part++) {
        fixed.part_sizes[part] = (uint32_t)context->parts[part].size;
        size += context->parts[part].size;
    }
    *is_oversized = sizeof(SpoolRecord) + align_up(size, 8) > DECK_MAX_SEGMENT_SIZE;
    uint8_t *start = *is_oversized ? NULL : begin_record(scratch, size);
    if (!start) {
        return (Bytes){0};
    }
    uint8_t *next = put(start, &fixed, sizeof fixed);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        next = groups[i].count ? put_lists(next, groups[i].lists, groups[i].count) : next;
    }
    for (size_t part = 0; part < PART_COUNT; part++) {
        next = put(next, context->parts[part].data, context->parts[part].size);
    }
    next = put(next, &trailer, sizeof trailer);
    next = put(next, head->set_flags.data, head->set_flags.size);
    next = put(next, head->inherited_flags.data, head->inherited_flags.size);
    next = put(next, head->variant_failure.data, head->variant_failure.size);
    return end_record(scratch, type, (size_t)(next - start));
}

// The shared namings are kept, because later contexts rely on them.
static Bytes make_oversized_record(SpoolScratch *scratch, const Context *context,
                                   const EntryList *shared_namings, size_t count)
{
    const Interface *interface = context->session->interface;
    uint64_t storage[sizeof(Entry) / sizeof(uint64_t) + 2] = {0};
    Entry *request = (Entry *)storage;
    entry_start(request, 1, 1, interface->known.compileMethod->id, false);
    request->words[0] = context_method(context);
    Context stub = {.session = context->session,
                    .head = context->head,
                    .asked = {.entries = &(const Entry *){request}, .count = 1},
                    .own_namings = context->own_namings,
                    .own_naming_count = context->own_naming_count};
    while (stub.own_naming_count > 0 && stub.own_namings[stub.own_naming_count - 1].entries[0]->call ==
                                            interface->known.stringLiteral->id) {
        stub.own_naming_count--;
    }
    return make_context_record(scratch, SPOOL_OVERSIZED_CONTEXT, &stub, shared_namings, count,
                               &(bool){false});
}

Bytes spool_context(SpoolScratch *scratch, const Context *context, const EntryList *shared_namings,
                    size_t count)
{
    bool is_oversized;
    Bytes record = make_context_record(scratch, SPOOL_CONTEXT, context, shared_namings, count, &is_oversized);
    return is_oversized ? make_oversized_record(scratch, context, shared_namings, count) : record;
}
