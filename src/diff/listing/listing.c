#include "diff/listing/listing.h"

#include "base/hash.h"
#include "diff/listing/listing_lines.h"
#include "os/text_stream.h"

#include <errno.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 15,
    MAX_TEXT_MIB = 32, // of a line, and of one method's code
};

static const char header_mark[] = "; Assembly listing for method ";
static const char footer_mark[] = "; Total bytes of code";
static const char variables_mark[] = "; Variable debug info:";
static const char name_mark[] = " for method ";

typedef struct {
    Listing *listing;
    bool in_method;  // the last of listing->methods still waits for its footer
    GString *code;   // of that method
    GArray *cut_off; // guint: the methods that a later header ended
    uint64_t line;
    const char *line_start;
    size_t header_column; // of that method's header
    const char *block;
    uint64_t block_offset;
} Parser;

static ListedMethod *last_method(const Parser *parser)
{
    GArray *methods = parser->listing->methods;
    return &g_array_index(methods, ListedMethod, methods->len - 1);
}

static uint64_t offset_of(const Parser *parser, const char *place)
{
    return parser->block_offset + (uint64_t)(place - parser->block);
}

static const char *trim_end(const char *start, const char *end)
{
    while (end > start && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    return end;
}

static bool starts_with(const char *text, const char *end, const char *mark)
{
    return (size_t)(end - text) >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static void add_method(Parser *parser, const char *start, const char *name, const char *end,
                       ListingFault fault)
{
    ListedMethod method = {.name = g_string_chunk_insert_len(parser->listing->names, name, end - name),
                           .line = parser->line,
                           .offset = offset_of(parser, start),
                           .fault = fault};
    g_array_append_val(parser->listing->methods, method);
}

static void read_header(Parser *parser, const char *start, const char *end)
{
    if (parser->in_method) {
        guint index = parser->listing->methods->len - 1;
        g_array_append_val(parser->cut_off, index);
    }
    add_method(parser, start, start + strlen(header_mark), end, LISTING_CUT_OFF);
    g_string_truncate(parser->code, 0);
    parser->in_method = true;
    parser->header_column = (size_t)(start - parser->line_start);
}

static const char *find_name_mark(const char *start, const char *end)
{
    return memmem(start, (size_t)(end - start), name_mark, strlen(name_mark));
}

static void read_figures(ListedMethod *method, const char *start, const char *end)
{
    const char *name = find_name_mark(start, end);
    g_autofree char *figures = g_strndup(start, (size_t)((name ? name : end) - start));
    listing_metrics_read(&method->metrics, figures);
}

// A footer too many belongs to a method that seemed cut off, so two threads were printing, and nothing since
// that method's header can be trusted.
static void read_stray_footer(Parser *parser, const char *start, const char *end)
{
    GArray *methods = parser->listing->methods;
    if (parser->cut_off->len == 0) {
        const char *name = find_name_mark(start, end);
        add_method(parser, start, name ? name + strlen(name_mark) : end, end, LISTING_HEADLESS);
        return;
    }
    guint first = g_array_index(parser->cut_off, guint, parser->cut_off->len - 1);
    g_array_set_size(parser->cut_off, parser->cut_off->len - 1);
    for (guint i = first; i < methods->len; i++) {
        g_array_index(methods, ListedMethod, i).fault = LISTING_INTERLEAVED;
    }
}

static void read_footer(Parser *parser, const char *start, const char *end)
{
    ListedMethod *method = last_method(parser);
    read_figures(method, start, end);
    if (listing_metrics_have(&method->metrics, METRIC_CODE_SIZE)) {
        method->fault = LISTING_WHOLE;
    }
    // The JIT starts a line before the footer, so text before both it and the header is on every line.
    size_t column = (size_t)(start - parser->line_start);
    if (column > 0 && parser->header_column > 0) {
        method->prefix_length = (uint32_t)column;
        method->fault = column == parser->header_column ? method->fault : LISTING_UNEVEN_PREFIX;
    }
    GString *code = parser->code;
    if (parser->listing->indentation_width == 0) {
        parser->listing->indentation_width = listing_measure_indentation(code->str, code->len);
    }
    parser->listing->has_tabs |= listing_has_tab_in_instruction(code->str, code->len);
    method->length = offset_of(parser, end) - method->offset;
    method->code_hash = XXH3_64bits(code->str, code->len);
    size_t masked_size = listing_mask_addresses(code->str, code->len);
    method->masked_hash = masked_size == code->len ? method->code_hash : XXH3_64bits(code->str, masked_size);
    parser->in_method = false;
}

static inline void add_code(Parser *parser, const char *start, const char *end)
{
    size_t length = (size_t)(trim_end(start, end) - start);
    GString *code = parser->code;
    size_t size = code->len;
    if (length == 0) {
        return;
    }
    // The common case, without g_string_append_len's checks.
    if (size + length + 1 >= code->allocated_len) {
        g_string_set_size(code, size + length + 1);
    }
    memcpy(code->str + size, start, length);
    code->str[size + length] = '\n';
    code->len = size + length + 1;
}

// A mark may stand anywhere in a line: what was printed before it need not end with a newline.
static bool read_mark(Parser *parser, const char *semicolon, const char *end)
{
    for (; semicolon; semicolon = memchr(semicolon + 1, ';', (size_t)(end - semicolon - 1))) {
        if (starts_with(semicolon, end, header_mark)) {
            read_header(parser, semicolon, end);
            return true;
        }
        if (starts_with(semicolon, end, footer_mark)) {
            (parser->in_method ? read_footer : read_stray_footer)(parser, semicolon, end);
            return true;
        }
        if (starts_with(semicolon, end, variables_mark) && parser->listing->methods->len > 0) {
            read_figures(last_method(parser), semicolon, end);
            return true;
        }
    }
    return false;
}

static void read_commented_line(Parser *parser, const char *start, const char *semicolon, const char *end)
{
    end = trim_end(start, end);
    if (read_mark(parser, semicolon, end) || !parser->in_method) {
        return;
    }
    // A comment on an instruction may be all that tells two string literals apart, so it counts as code.
    const char *before = trim_end(start, semicolon);
    if (before == start || (before[-1] == ':' && *start != ' ' && *start != '\t')) {
        ListedMethod *method = last_method(parser);
        method->comment_hash =
            XXH3_64bits_withSeed(semicolon, (size_t)(end - semicolon), method->comment_hash);
        end = before;
    }
    add_code(parser, start, end);
}

// Returns how many bytes were whole lines.
static size_t read_lines(Parser *parser, const char *block, size_t size)
{
    const char *block_end = block + size;
    const char *semicolon = memchr(block, ';', size);
    const char *line = block;
    parser->block = block;
    for (const char *end; (end = memchr(line, '\n', (size_t)(block_end - line))); line = end + 1) {
        parser->line++;
        parser->line_start = line;
        if (semicolon && semicolon < end) {
            read_commented_line(parser, line, semicolon, end);
            semicolon = memchr(end, ';', (size_t)(block_end - end));
        } else if (parser->in_method) {
            add_code(parser, line, end);
        }
    }
    parser->block_offset += (uint64_t)(line - block);
    return (size_t)(line - block);
}

// Reads with every line ending as '\n', and every byte in its place.
static size_t read_text(char *text, size_t room, FILE *stream)
{
    size_t size = fread(text, 1, room, stream);
    char *end = text + size;
    for (char *at = text; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
        int following = at + 1 < end ? at[1] : ungetc(getc(stream), stream);
        *at = following == '\n' ? ' ' : '\n';
    }
    return size;
}

static bool parse(Parser *parser, Error *error)
{
    Listing *listing = parser->listing;
    g_autoptr(GString) block = g_string_new(NULL);
    bool has_nul = false;
    while (!feof(listing->stream)) {
        size_t kept = block->len;
        size_t room = MAX(BLOCK_BYTES, kept);
        g_string_set_size(block, kept + room);
        g_string_truncate(block, kept + read_text(block->str + kept, room, listing->stream));
        if (ferror(listing->stream)) {
            return FAIL(error, "cannot read %s: %s", listing->path, g_strerror(errno));
        }
        if (feof(listing->stream)) {
            g_string_append_c(block, '\n');
        }
        has_nul |= listing->methods->len == 0 && memchr(block->str, '\0', block->len);
        g_string_erase(block, 0, (gssize)read_lines(parser, block->str, block->len));
        if (block->len >> 20 >= MAX_TEXT_MIB) {
            return FAIL(error, "%s:%" G_GUINT64_FORMAT ": the line is longer than the limit of %d MiB",
                        listing->path, parser->line + 1, MAX_TEXT_MIB);
        }
        if (parser->in_method && parser->code->len >> 20 >= MAX_TEXT_MIB) {
            return FAIL(error, "%s:%" G_GUINT64_FORMAT ": the method is longer than the limit of %d MiB",
                        listing->path, last_method(parser)->line, MAX_TEXT_MIB);
        }
    }
    if (has_nul && listing->methods->len == 0) {
        return FAIL(error, "%s is not UTF-8 text, nor UTF-16 with a byte order mark", listing->path);
    }
    return true;
}

// Returns the method's text from its header to the end of its footer, without prefixes.
static char *read_method_text(Listing *listing, const ListedMethod *method, Error *error)
{
    if (!listing->stream && !(listing->stream = text_stream_open(listing->path, SIZE_MAX, error))) {
        return NULL;
    }
    char *text = g_malloc(method->length + sizeof "\n");
    if (fseeko(listing->stream, (off_t)method->offset, SEEK_SET) != 0 ||
        read_text(text, method->length, listing->stream) != method->length ||
        !starts_with(text, text + method->length, header_mark)) {
        error_set(error, STATUS_BAD_INPUT, "%s changed while it was read", listing->path);
        g_free(text);
        return NULL;
    }
    memcpy(text + method->length, "\n", sizeof "\n");
    if (method->prefix_length > 0) {
        listing_drop_prefixes(text, method->prefix_length);
    }
    return text;
}

// Parses the method again, without its prefixes. That is too slow to do for every method.
static bool rehash_method(Listing *listing, ListedMethod *method, bool collapses_blanks, Error *error)
{
    g_autofree char *text = read_method_text(listing, method, error);
    if (!text) {
        return false;
    }
    if (collapses_blanks) {
        listing_collapse_blanks(text);
    }
    g_autoptr(GString) code = g_string_new(NULL);
    Listing alone = {.methods = g_array_new(FALSE, FALSE, sizeof(ListedMethod)),
                     .names = g_string_chunk_new(1)};
    g_autoptr(GArray) cut_off = g_array_new(FALSE, FALSE, sizeof(guint));
    read_lines(&(Parser){.listing = &alone, .code = code, .cut_off = cut_off}, text, strlen(text));
    if (alone.methods->len == 1 && listing_method(&alone, 0)->fault == LISTING_WHOLE) {
        const ListedMethod *parsed = listing_method(&alone, 0);
        method->code_hash = parsed->code_hash;
        method->masked_hash = parsed->masked_hash;
        method->comment_hash = parsed->comment_hash;
    } else {
        method->fault = LISTING_UNEVEN_PREFIX;
    }
    g_array_unref(alone.methods);
    g_string_chunk_free(alone.names);
    return true;
}

Listing *listing_read(const char *path, Error *error)
{
    FILE *stream = text_stream_open(path, SIZE_MAX, error);
    if (!stream) {
        return NULL;
    }
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){g_strdup(path), g_array_new(FALSE, FALSE, sizeof(ListedMethod)),
                         g_string_chunk_new(4096), stream};
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GArray) cut_off = g_array_new(FALSE, FALSE, sizeof(guint));
    Parser parser = {
        .listing = listing, .code = code, .cut_off = cut_off, .block_offset = (uint64_t)ftello(stream)};
    bool ok = parse(&parser, error);
    for (guint i = 0; ok && i < listing->methods->len; i++) {
        ListedMethod *method = &g_array_index(listing->methods, ListedMethod, i);
        if (method->prefix_length > 0 && method->fault == LISTING_WHOLE) {
            ok = rehash_method(listing, method, false, error);
        }
    }
    if (!ok) {
        g_clear_pointer(&listing, listing_free);
    }
    return listing;
}

bool listing_ignore_spacing(Listing *listing, Error *error)
{
    bool was_closed = !listing->stream;
    bool ok = true;
    for (guint i = 0; ok && i < listing->methods->len; i++) {
        ListedMethod *method = &g_array_index(listing->methods, ListedMethod, i);
        ok = method->fault != LISTING_WHOLE || rehash_method(listing, method, true, error);
    }
    if (was_closed) {
        listing_close(listing);
    }
    return ok;
}

void listing_close(Listing *listing)
{
    g_clear_pointer(&listing->stream, fclose);
}

void listing_free(Listing *listing)
{
    if (listing) {
        listing_close(listing);
        g_free(listing->path);
        g_array_unref(listing->methods);
        g_string_chunk_free(listing->names);
        g_free(listing);
    }
}

char *listing_method_text(Listing *listing, const ListedMethod *method, Error *error)
{
    char *text = read_method_text(listing, method, error);
    if (text) {
        listing_make_diffable(text);
    }
    return text;
}

const char *listing_fault_words(ListingFault fault)
{
    static const char *const words[] = {"is whole", "is cut off", "has lost its start",
                                        "is mixed with another thread's",
                                        "has a prefix of varying width on its lines"};
    return words[fault];
}
