#include "diff/compare/fingerprint.h"

#include "iface/codec.h"

enum {
    MOV_EDI = 0xbf, // with 32 bits: the first argument on x64
    MOV_EDI_SIZE = 5,
    LAZY_LITERAL_REACH = 32, // from that to the helper's address
    SMALLEST_WIDE_COOKIE = 0x80,
    REPORT_BIAS = 8, // see result_add_report
    EH_CLAUSE_WORDS = 6,
    EH_NOT_A_CATCH = 0x7, // filter, finally and fault
    FIRST_DATA_SECTION = 2,
    BYTES_PER_LINE = 16,
};

typedef struct {
    uint32_t section;
    uint32_t offset;
} Site;

typedef struct {
    Symbols *symbols;
    const Context *context;
    const FingerprintDetails *details;
    Fingerprint fingerprint;
    VECTOR(Site) lazy_calls;
    VECTOR(Site) data_targets; // of the relocations, in their order
} FingerprintState;

static void mix(FingerprintState *state, Part part, uint64_t word)
{
    state->fingerprint.parts[part] = hash_mix(state->fingerprint.parts[part] + 1, word);
}

static SymbolForm get_form(const FingerprintState *state)
{
    return state->details ? SYMBOL_QUALIFIED : SYMBOL_IDENTITY;
}

// `symbol` is NULL for a reference that no answer explains.
static void mix_symbol(FingerprintState *state, Part part, uint64_t offset, const char *symbol)
{
    state->symbols->has_unknown |= !symbol;
    symbol = symbol ? symbol : SYMBOL_UNKNOWN;
    mix(state, part, XXH3_64bits_withSeed(symbol, strlen(symbol), offset));
    if (state->details) {
        g_string_append_printf(state->details->references, "; %s %s\n",
                               part == PART_EH ? "catches" : "refers to", symbol);
    }
}

static void mix_reference(FingerprintState *state, Part part, Site site, const char *symbol)
{
    mix_symbol(state, part, part == PART_RODATA ? 0 : site.offset, symbol);
    if (symbol && strcmp(symbol, SYMBOL_LAZY_LITERAL) == 0) {
        VECTOR_PUSH(&state->lazy_calls, site);
    }
}

static void mix_relocation_target(FingerprintState *state, Site site, uint64_t target)
{
    const char *symbol = symbols_describe_address(state->symbols, target, get_form(state));
    if (symbol || state->context->session->ahead_of_time || state->symbols->mapping == ADDRESSES_NORMALIZED) {
        mix_reference(state, PART_RELOCS, site, symbol);
    } else {
        // The JIT has added an offset. The number differs between processes, so a normalized replay decides.
        mix(state, PART_RELOCS, target);
    }
}

static void list_bytes(const FingerprintState *state, Part part, Bytes bytes)
{
    for (size_t i = 0; state->details && i < bytes.size; i++) {
        GString *lines = state->details->parts[part];
        if (i % BYTES_PER_LINE == 0) {
            g_string_append_printf(lines, "; %s:", part_names[part]);
        }
        bool ends_line = i % BYTES_PER_LINE == BYTES_PER_LINE - 1 || i + 1 == bytes.size;
        g_string_append_printf(lines, " 0x%02X%s", bytes.data[i], ends_line ? "\n" : "");
    }
}

// Versions number relocation types and data sections differently, so a type counts as the bits that it fills
// in, and a target in the data as the constant there.
static void read_relocations(FingerprintState *state, Bytes part)
{
    const Session *session = state->context->session;
    Relocation relocation = {0};
    for (Cursor cursor = cursor_over(part); result_next_relocation(&cursor, &relocation);) {
        bool is_in_data = relocation.section >= FIRST_DATA_SECTION;
        bool targets_data = relocation.target_section > FIRST_DATA_SECTION;
        uint64_t mask = get_relocation_mask(session->interface, session->machine, relocation.type);
        const uint64_t fields[] = {MIN(relocation.section, FIRST_DATA_SECTION),
                                   is_in_data ? 0 : relocation.offset,
                                   mask ? mask : relocation.type,
                                   (uint64_t)relocation.delta,
                                   MIN(relocation.target_section, FIRST_DATA_SECTION + 1),
                                   relocation.target_section && !targets_data ? relocation.target : 0};
        mix(state, PART_RELOCS, hash_words(0, fields, COUNT_OF(fields)));
        if (state->details) {
            g_string_append_printf(state->details->parts[PART_RELOCS],
                                   "; relocs: at 0x%X, mask 0x%" G_GINT64_MODIFIER "X, delta %d\n",
                                   relocation.offset, mask, relocation.delta);
        }
        if (targets_data) {
            VECTOR_PUSH(&state->data_targets, (Site){.section = relocation.target_section - 1,
                                                     .offset = (uint32_t)relocation.target});
        } else if (!relocation.target_section) {
            mix_relocation_target(state, (Site){.section = relocation.section, .offset = (uint32_t)fields[1]},
                                  relocation.target);
        }
    }
}

// On x64, an instruction holds a 64-bit number only as `mov REGISTER, NUMBER` or as an absolute memory
// operand.
static bool may_hold_address(Part part, const uint8_t *bytes, size_t offset)
{
    if (part != PART_CODE) {
        return offset % 4 == 0;
    }
    return offset > 0 && ((bytes[offset - 1] & 0xf8) == 0xb8 || (bytes[offset - 1] & 0xfc) == 0xa0);
}

// Hashes each address that sits in the bytes as a plain number, and zeroes it.
static void remove_addresses(FingerprintState *state, Part part, uint32_t section, uint8_t *bytes,
                             size_t size)
{
    uint64_t cookie = part == PART_CODE ? state->symbols->cookie : 0;
    size_t cookie_size = cookie < SMALLEST_WIDE_COOKIE ? 0 : cookie > UINT32_MAX ? 8 : 4;
    for (size_t offset = 0; offset + 4 <= size; offset++) {
        uint64_t word = offset + 8 <= size ? load_word(bytes + offset, 8) : load_word(bytes + offset, 4);
        const char *symbol = NULL;
        size_t width = 8;
        if (cookie_size && (cookie_size == 4 ? (uint32_t)word : word) == cookie) {
            symbol = SYMBOL_COOKIE;
            width = cookie_size;
        } else if (word > UINT32_MAX && word >> 48 == 0 && may_hold_address(part, bytes, offset)) {
            symbol = symbols_describe_address(state->symbols, word, get_form(state));
        }
        if (symbol) {
            mix_reference(state, part, (Site){.section = section, .offset = (uint32_t)offset}, symbol);
            memset(bytes + offset, 0, width);
            offset += width - 1;
        }
    }
}

static void remove_lazy_literal(FingerprintState *state, uint8_t *code, size_t call)
{
    for (size_t back = MOV_EDI_SIZE; back <= MIN(call, LAZY_LITERAL_REACH); back++) {
        uint8_t *load = code + call - back;
        const char *literal =
            *load == MOV_EDI ? symbols_lazy_literal(state->symbols, (uint32_t)load_word(load + 1, 4)) : NULL;
        if (literal) {
            mix_symbol(state, PART_CODE, call - back, literal);
            memset(load + 1, 0, 4);
            return;
        }
    }
    // The token stays in, and may be the same for another text.
    mix_symbol(state, PART_CODE, call, symbols_lazy_literals(state->symbols));
}

static uint64_t hash_without_padding(const uint8_t *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0) {
        size--;
    }
    return size ? XXH3_64bits(bytes, size) : 0;
}

// .NET 11 gives each constant a section, and earlier versions pad them in one. So the data is split where the
// code refers to it, and each constant is hashed with the number of each reference. Returns their sum.
static uint64_t hash_constants(const FingerprintState *state, uint32_t section, const uint8_t *bytes,
                               size_t size)
{
    g_autofree uint64_t *references = g_new0(uint64_t, size + 1); // by offset
    for (size_t i = 0; i < state->data_targets.count; i++) {
        Site target = state->data_targets.items[i];
        if (target.section == section) {
            references[MIN(target.offset, size)] += hash_mix(i + 1, 1) | 1;
        }
    }
    uint64_t sum = 0;
    for (size_t start = 0, end = 1; end <= size; end++) {
        if (references[end] || end == size) {
            uint64_t content = hash_without_padding(bytes + start, end - start);
            sum += content ? hash_mix(content, references[start]) : 0;
            start = end;
        }
    }
    return sum;
}

static void read_sections(FingerprintState *state, Part part, Bytes sections)
{
    uint64_t constants = 0;
    for (Cursor cursor = cursor_over(sections); cursor_left(&cursor) > 0 && !cursor.failed;) {
        uint32_t section = (uint32_t)cursor_number(&cursor);
        Bytes stored = cursor_bytes(&cursor);
        g_autofree uint8_t *bytes = g_memdup2(stored.data, stored.size);
        if (!state->context->session->ahead_of_time) {
            remove_addresses(state, part, section, bytes, stored.size);
        }
        for (size_t i = 0; i < state->lazy_calls.count; i++) {
            Site call = state->lazy_calls.items[i];
            if (call.section == section && call.offset <= stored.size) {
                remove_lazy_literal(state, bytes, call.offset);
            }
        }
        list_bytes(state, part, (Bytes){.data = bytes, .size = stored.size});
        if (section >= FIRST_DATA_SECTION) {
            constants += hash_constants(state, section, bytes, stored.size);
        } else {
            mix(state, part, XXH3_64bits_withSeed(bytes, stored.size, section));
        }
    }
    mix(state, part, constants);
}

// For reports that hold only numbers: how many, and then those.
static void read_reports(FingerprintState *state, Part part, Bytes reports)
{
    GString *lines = state->details ? state->details->parts[part] : NULL;
    for (Cursor cursor = cursor_over(reports); cursor_left(&cursor) > 0 && !cursor.failed;) {
        uint64_t count = cursor_number(&cursor);
        bool is_catch = false;
        mix(state, part, count);
        for (uint64_t i = 0; i < count && !cursor.failed; i++) {
            uint64_t word = cursor_number(&cursor);
            // A clause ends with its flags, four offsets and a class token.
            is_catch |=
                part == PART_EH && i + EH_CLAUSE_WORDS == count && !((word - REPORT_BIAS) & EH_NOT_A_CATCH);
            bool is_class_token = is_catch && i == count - 1;
            const char *symbol = NULL;
            if (is_class_token) {
                symbol =
                    symbols_describe_caught(state->symbols, (uint32_t)(word - REPORT_BIAS), get_form(state));
            } else if (word > UINT32_MAX) {
                symbol = symbols_describe_address(state->symbols, word, get_form(state));
            }
            if (symbol || is_class_token) {
                mix_symbol(state, part, 0, symbol);
                word = REPORT_BIAS;
            }
            mix(state, part, word);
            if (lines) {
                if (i % BYTES_PER_LINE == 0) {
                    g_string_append_printf(lines, "; %s:", part_names[part]);
                }
                bool ends_line = i % BYTES_PER_LINE == BYTES_PER_LINE - 1 || i + 1 == count;
                g_string_append_printf(lines, " %d%s", (int32_t)(word - REPORT_BIAS), ends_line ? "\n" : "");
            }
        }
    }
}

Fingerprint compute_fingerprint(Symbols *symbols, const Bytes parts[PART_COUNT],
                                const FingerprintDetails *details)
{
    const Context *context = symbols->context;
    FingerprintState state = {.symbols = symbols, .context = context, .details = details};
    mix(&state, PART_CODE, context->head.ending);
    mix(&state, PART_CODE, context->head.jit_status);
    read_relocations(&state, parts[PART_RELOCS]);
    for (Part part = 0; part < COMPARED_PART_COUNT; part++) {
        if (part == PART_CODE || part == PART_RODATA) {
            read_sections(&state, part, parts[part]);
        } else if (part == PART_EH || part == PART_BOUNDARIES || part == PART_PATCHPOINTS) {
            read_reports(&state, part, parts[part]);
        } else if (part != PART_RELOCS) {
            mix(&state, part, XXH3_64bits(parts[part].data, parts[part].size));
            list_bytes(&state, part, parts[part]);
        }
    }
    free(state.lazy_calls.items);
    free(state.data_targets.items);
    return state.fingerprint;
}
