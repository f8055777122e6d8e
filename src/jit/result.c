#include "jit/result.h"

#include "iface/codec.h"

void result_start(Result *result, const Interface *interface, uint32_t machine)
{
    result->interface = interface;
    result->machine = machine;
    result->sections.count = result->relocations.count = 0;
    result->gc_info = (Bytes){0};
    result->marks = 0;
    for (size_t part = 0; part < PART_COUNT; part++) {
        result->parts[part].size = 0;
    }
}

void result_add_report(Result *result, const Call *call, const Frame frame)
{
    Draft *report = &result->report;
    Buffer *part = &result->parts[call->part];
    codec_encode_key(report, call, frame);
    buffer_put_number(part, report->count);
    const uint8_t *string = report->strings.data;
    for (size_t i = 0; i < report->count; i++) {
        // Signed fields are 32 bits wide and often just below 0. Adding 8 keeps those short as well.
        uint64_t word = report->words[i];
        buffer_put_number(part, word > UINT32_MAX ? word : (uint32_t)(word + 8));
        if (report->kinds[i] == WORD_BYTES && word > 0) {
            buffer_put(part, string, word - 1);
            string += entry_string_room(word);
        }
    }
}

void result_add_decision(Result *result, bool is_tail_call, const Frame frame)
{
    Buffer *part = &result->parts[PART_DECISIONS];
    uint64_t verdict = frame[3 + is_tail_call];
    uint64_t reason = frame[4 + is_tail_call];
    buffer_put_number(part, zigzag((uint64_t)(int32_t)verdict) << 1 | is_tail_call);
    buffer_put_text(part, reason ? frame_pointer(reason) : "");
    buffer_put_number(part, frame[1]);
    buffer_put_number(part, frame[2]);
}

void result_add_mark(Result *result, const Frame frame)
{
    result->marks |= (uint32_t)frame[2];
    if (frame[2] & MARK_BAD_INLINEE) {
        buffer_put_number(&result->parts[PART_MARKS], frame[1]);
    }
}

void result_add_metric(Result *result, const Frame frame)
{
    buffer_put_text(&result->parts[PART_METRICS], frame_pointer(frame[1]));
    buffer_put_bytes(&result->parts[PART_METRICS], (Bytes){frame_pointer(frame[2]), frame[3]});
}

// 1 + the index of the section that holds the address, or else ends at it; 0 where there is none.
static uint32_t section_at(const Result *result, uint64_t address)
{
    uint32_t ends_there = 0;
    for (uint32_t i = 0; i < result->sections.count; i++) {
        const Section *section = &result->sections.items[i];
        if (address - section->address < section->size) {
            return i + 1;
        }
        ends_there = section->size > 0 && address == section->address + section->size ? i + 1 : ends_there;
    }
    return ends_there;
}

// For an entry of a table of labels, the JIT gives the place in the writable buffer.
static uint64_t address_of_location(const Result *result, uint64_t location)
{
    for (size_t i = 0; i < result->sections.count; i++) {
        const Section *section = &result->sections.items[i];
        if (location - (uintptr_t)section->writable < section->size) {
            return section->address + (location - (uintptr_t)section->writable);
        }
    }
    return location;
}

static size_t bytes_from(const Section *section, size_t offset)
{
    return section->size - offset < 8 ? section->size - offset : 8;
}

void result_add_relocation(Result *result, const Frame frame)
{
    Relocation relocation = {.type = (uint16_t)frame[4], .delta = (int32_t)frame[5], .target = frame[3]};
    relocation.target_section = section_at(result, relocation.target);
    if (relocation.target_section) {
        relocation.target -= result->sections.items[relocation.target_section - 1].address;
    }
    uint64_t location = section_at(result, frame[1]) ? frame[1] : address_of_location(result, frame[1]);
    uint32_t place = section_at(result, location);
    relocation.section = place ? place - 1 : MAX_SECTIONS;
    if (place) {
        const Section *section = &result->sections.items[place - 1];
        relocation.offset = (uint32_t)(location - section->address);
        // Taking out just what is there now leaves any later change to these bits visible.
        relocation.filled_in =
            get_relocation_mask(result->interface, result->machine, relocation.type) &
            load_word(section->writable + relocation.offset, bytes_from(section, relocation.offset));
    }
    VECTOR_PUSH(&result->relocations, relocation);
}

void result_add_sections(Result *result, const Call *call, const Frame frame)
{
    // A JIT that fails may start again without optimising, and then allocates again.
    result->sections.count = result->relocations.count = 0;
    for (size_t i = 0; i < allocation_section_count(call, frame); i++) {
        Section section = allocation_section(call, frame, i);
        if (section.size > 0) {
            memset(section.writable, 0, section.size);
        }
        VECTOR_PUSH(&result->sections, section);
    }
}

static bool is_address(uint8_t kind)
{
    return kind == WORD_ADDRESS || kind == WORD_CELL;
}

// Two answers to one question that differ only in addresses, such as two call sites' stub cells, mean the
// same.
static void add_aliases(WordMap *aliases, const Entry *first, const Entry *later)
{
    const uint8_t *kinds = entry_kinds(first);
    if (later->size != first->size || later->word_count != first->word_count) {
        return;
    }
    for (size_t i = first->key_count; i < first->word_count; i++) {
        if (first->words[i] != later->words[i] &&
            !(is_address(kinds[i]) && first->words[i] && later->words[i])) {
            return;
        }
    }
    for (size_t i = first->key_count; i < first->word_count; i++) {
        if (first->words[i] != later->words[i]) {
            *word_map_slot(aliases, later->words[i]) = first->words[i];
        }
    }
}

static void find_aliases(WordMap *aliases, const Answers *answers)
{
    word_map_clear(aliases);
    for (size_t i = 0; i < answers->chains.count; i++) {
        AnswerLink first = answers->links.items[answers->chains.items[i].first];
        for (AnswerLink link = first; (link = answers_next_link(answers, link)).entry;) {
            add_aliases(aliases, first.entry, link.entry);
        }
    }
}

// An address that is too far for a relocation sits in the code as a 64-bit number.
static void replace_aliases(const WordMap *aliases, uint8_t *code, size_t size)
{
    for (size_t offset = 0; aliases->count > 0 && offset + 8 <= size; offset++) {
        uint64_t word = load_word(code + offset, 8);
        uint64_t first = word > UINT32_MAX && word >> 48 == 0 ? word_map_get(aliases, word) : 0;
        if (first) {
            memcpy(code + offset, &first, 8);
            offset += 7;
        }
    }
}

static void add_section(Result *result, Part to, uint32_t index, size_t start, size_t end)
{
    Buffer *part = &result->parts[to];
    size_t size = end - start;
    buffer_put_number(part, index);
    buffer_put_bytes(part, (Bytes){result->sections.items[index].writable + start, size});
    uint8_t *copy = part->data + part->size - size;
    for (size_t i = 0; i < result->relocations.count; i++) {
        const Relocation *relocation = &result->relocations.items[i];
        size_t offset = relocation->offset - start;
        for (size_t j = 0; relocation->section == index && offset < size && j < 8 && offset + j < size; j++) {
            copy[offset + j] ^= (uint8_t)(relocation->filled_in >> (8 * j));
        }
    }
    replace_aliases(&result->aliases, copy, size);
}

// To keep it in reach of one load, the JITs for Arm64 and the other RISC targets but Arm put read-only data
// after the code, in the same section. They leave unused room zero.
static bool has_data_after(const Result *result, const Section *section, size_t used)
{
    if (result->machine == MACHINE_X64 || result->machine == MACHINE_X86 || result->machine == MACHINE_ARM) {
        return false;
    }
    while (used < section->size && section->writable[used] == 0) {
        used++;
    }
    return used < section->size;
}

static void add_relocations(Result *result)
{
    Buffer *part = &result->parts[PART_RELOCS];
    uint32_t previous = 0;
    for (size_t i = 0; i < result->relocations.count; i++) {
        const Relocation *relocation = &result->relocations.items[i];
        uint64_t first = relocation->target_section ? 0 : word_map_get(&result->aliases, relocation->target);
        buffer_put_number(part, zigzag((uint64_t)relocation->offset - previous));
        buffer_put_number(part, relocation->section);
        buffer_put_number(part, relocation->type);
        buffer_put_number(part, zigzag((uint64_t)relocation->delta));
        buffer_put_number(part, relocation->target_section);
        buffer_put_number(part, first ? first : relocation->target);
        previous = relocation->offset;
    }
}

// The x86 and x64 JITs report the address of a forward label from its estimated offset. Once the offset is
// final, they subtract the error from the 32 bits that the runtime has filled in. That amounts to another
// target.
static void retarget_patched_relocations(Result *result)
{
    for (size_t i = 0; i < result->relocations.count; i++) {
        Relocation *relocation = &result->relocations.items[i];
        if (!relocation->target_section || relocation->section == MAX_SECTIONS ||
            get_relocation_mask(result->interface, result->machine, relocation->type) != UINT32_MAX) {
            continue;
        }
        const Section *section = &result->sections.items[relocation->section];
        uint32_t patched = (uint32_t)load_word(section->writable + relocation->offset,
                                               bytes_from(section, relocation->offset));
        relocation->target += (uint64_t)(int32_t)(patched - (uint32_t)relocation->filled_in);
        relocation->filled_in = patched;
    }
}

void result_snapshot_sections(Result *result, Arena *arena)
{
    for (size_t i = 0; i < result->sections.count; i++) {
        Section *section = &result->sections.items[i];
        if (section->size > 0) {
            section->writable = arena_copy(arena, section->writable, section->size);
        }
    }
}

void result_finish(Result *result, uint32_t code_size, const Answers *answers)
{
    find_aliases(&result->aliases, answers);
    retarget_patched_relocations(result);
    // The JIT allocates for its estimate. What it reports having used ends inside the last section of code.
    size_t code_left = code_size;
    for (uint32_t i = 0; i < result->sections.count; i++) {
        const Section *section = &result->sections.items[i];
        size_t size = section->size;
        if (section->part == PART_CODE) {
            size = size < code_left ? size : code_left;
            code_left -= size;
        }
        if (size > 0) {
            add_section(result, section->part, i, 0, size);
        }
        if (has_data_after(result, section, size)) {
            add_section(result, PART_RODATA, i, size, section->size);
        }
    }
    add_relocations(result);
    buffer_put(&result->parts[PART_GC], result->gc_info.data, result->gc_info.size);
}

void result_free(Result *result)
{
    for (size_t part = 0; part < PART_COUNT; part++) {
        buffer_free(&result->parts[part]);
    }
    free(result->sections.items);
    free(result->relocations.items);
    draft_free(&result->report);
    word_map_free(&result->aliases);
}

bool result_next_relocation(Cursor *relocs, Relocation *relocation)
{
    relocation->offset += (uint32_t)unzigzag(cursor_number(relocs));
    relocation->section = (uint32_t)cursor_number_up_to(relocs, MAX_SECTIONS);
    relocation->type = (uint32_t)cursor_number(relocs);
    relocation->delta = (int32_t)unzigzag(cursor_number(relocs));
    relocation->target_section = (uint32_t)cursor_number_up_to(relocs, MAX_SECTIONS);
    relocation->target = cursor_number(relocs);
    return !relocs->failed;
}

bool result_next_decision(Cursor *decisions, Decision *decision)
{
    uint64_t code = cursor_number(decisions);
    decision->is_tail_call = code & 1;
    decision->verdict = (int32_t)unzigzag(code >> 1);
    decision->reason = cursor_text(decisions);
    decision->caller = cursor_number(decisions);
    decision->callee = cursor_number(decisions);
    return !decisions->failed;
}

bool result_next_metric(Cursor *metrics, const char **name, Bytes *value)
{
    *name = cursor_text(metrics);
    *value = cursor_bytes(metrics);
    return !metrics->failed;
}
