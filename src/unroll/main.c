// Run by the build: writes the file that iface/unrolled.h includes. It spells out the order of each plan's
// steps, and leaves their meaning to iface/encode.h and iface/decode.h.
#include "base/word_map.h"
#include "iface/adopt.h"
#include "iface/step.h"
#include "iface/traits.h"
#include "iface/versions.h"

#include <inttypes.h>
#include <stdio.h>

// The real one needs this program's output.
void adopt_unrolled_calls(Interface *interface)
{
    (void)interface;
}

typedef struct {
    const Call *call;
    size_t number;
    bool decodes;
} Function;

static void print_steps(const Function *function, const Op *op, const Op *end, unsigned depth);

// The arguments that every step starts with.
static void print_place(const Function *function, const Op *op, unsigned depth)
{
    printf("codec, &ops_%zu[%td], base%u", function->number, op - function->call->ops, depth);
}

// Gives the op after them.
static const Op *print_scalars(const Function *function, const Op *op, const Op *end, unsigned depth)
{
    const Op *after = op;
    while (after < end && op_is_scalar(after)) {
        after++;
    }
    if (function->decodes) {
        printf("if (decoder_left(codec) < %td) return false;\n", after - op);
    }
    for (; op < after; op++) {
        fputs(function->decodes ? "decode_scalar(" : "encode_scalar(", stdout);
        print_place(function, op, depth);
        puts(");");
    }
    return after;
}

static void print_block(const Function *function, const Op *op, unsigned depth)
{
    unsigned inner = depth + 1;
    printf(function->decodes ? "{ Elements elements%u; if (!decode_block("
                             : "{ Elements elements%u = encode_block(",
           inner);
    print_place(function, op, depth);
    if (function->decodes) {
        printf(", &elements%u)) return false;\n", inner);
    } else {
        puts(");");
    }
    if (op->is_array) {
        printf("for (size_t i%u = 0; i%u < elements%u.count; i%u++) {\n", inner, inner, inner, inner);
        printf("uint8_t *base%u = elements%u.first + i%u * %" PRIu32 ";\n", inner, inner, inner, op->stride);
        fputs(function->decodes ? "" : "encoder_make_room(codec);\n", stdout);
    } else {
        printf("if (elements%u.count > 0) { uint8_t *base%u = elements%u.first;\n", inner, inner, inner);
    }
    print_steps(function, op + 1, op + 1 + op->span, inner);
    puts("} }");
}

static void print_steps(const Function *function, const Op *op, const Op *end, unsigned depth)
{
    while (op < end) {
        if (op_is_scalar(op)) {
            op = print_scalars(function, op, end, depth);
            continue;
        }
        if (op->code == OP_IF) {
            printf("if (op_applies(&ops_%zu[%td], base%u, codec->frame)) {\n", function->number,
                   op - function->call->ops, depth);
            print_steps(function, op + 1, op + 1 + op->span, depth);
            puts("}");
        } else if (op->code == OP_BLOCK) {
            print_block(function, op, depth);
        } else {
            fputs(function->decodes ? "if (!decode_other(" : "encode_other(", stdout);
            print_place(function, op, depth);
            puts(function->decodes ? ")) return false;" : ");");
        }
        op += 1 + op->span;
    }
}

// `half` is "key" or "answer".
static void print_encoder(const Call *call, size_t number, const char *half, size_t start, size_t end)
{
    printf("ALWAYS_INLINE void %s_steps_%zu(Encoder *codec) {\n"
           "const uint8_t *base0 = (const uint8_t *)codec->frame; (void)base0;\n",
           half, number);
    print_steps(&(Function){call, number, false}, call->ops + start, call->ops + end, 0);
    if (strcmp(half, "key") == 0) {
        printf("encode_declined(codec, %d);\n", call->buffer_arguments);
    }
    printf("}\nALWAYS_INLINE size_t encode_%s_%zu(Draft *draft, size_t start, const Call *call, const Frame "
           "frame) {\n"
           "Encoder codec = encoder_at(draft, start, frame); (void)call;\n"
           "%s_steps_%zu(&codec); return codec.count; }\n",
           half, number, half, number);
}

static void print_decoder(const Call *call, size_t number)
{
    printf("ALWAYS_INLINE bool decode_answer_%zu(const Entry *entry, const Call *call, Frame frame, Arena "
           "*arena) {\n"
           "Decoder decoder = decoder_for(entry, frame, arena), *codec = &decoder;\n"
           "uint8_t *base0 = (uint8_t *)frame; (void)call, (void)base0;\n",
           number);
    print_steps(&(Function){call, number, true}, call->ops + call->key_op_count, call->ops + call->op_count,
                0);
    puts("return decoder_left(codec) == 0; }");
}

static void print_trait(const char *name, uint64_t value)
{
    if (value) {
        printf(".%s = %" PRIu64 ", ", name, value);
    }
}

static void print_call(const Call *call, size_t number)
{
#define OF_OP(trait) print_trait(#trait, op->trait);
#define OF_CALL(trait) print_trait(#trait, call->trait);
    printf("\n// %s\nstatic const Op ops_%zu[] = {\n", call->name, number);
    for (const Op *op = call->ops; op < call->ops + call->op_count; op++) {
        fputs("{", stdout);
        OP_TRAITS(OF_OP)
        puts(".name = NULL},");
    }
    puts("{0}};");
    print_encoder(call, number, "key", 0, call->key_op_count);
    print_encoder(call, number, "answer", call->key_op_count, call->op_count);
    print_decoder(call, number);
    printf("static const Call unrolled_call_%zu = {", number);
    CALL_TRAITS(OF_CALL)
    printf(
        ".ops = ops_%zu, .codec = {encode_key_%zu, encode_answer_%zu, decode_answer_%zu, key_steps_%zu}};\n",
        number, number, number, number, number);
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 2 || !freopen(arguments[1], "w", stdout)) {
        fputs("usage: unroll FILE, which must be writable\n", stderr);
        return 1;
    }
    VECTOR(uint64_t) hashes = {0};
    WordMap printed = {0};
    for (size_t i = 0; i < versions_built_in_count(); i++) {
        Error error;
        const Interface *interface = versions_built_in(i, &error);
        if (!interface) {
            fprintf(stderr, "a description in interfaces/ is wrong: %s\n", error.message);
            exit(1);
        }
        for (const Call *call = interface->calls; call < interface->calls + interface->call_count; call++) {
            uint64_t hash = call_traits_hash(call);
            bool is_removed = *call->name == 0;
            if (!is_removed && (*word_map_slot(&printed, hash))++ == 0) {
                VECTOR_PUSH(&hashes, hash);
                print_call(call, hashes.count);
            }
        }
    }
    fputs("\n#define EACH_UNROLLED_CALL(X)", stdout);
    for (size_t i = 0; i < hashes.count; i++) {
        printf(" \\\n    X(%zu, 0x%" PRIx64 "U)", i + 1, hashes.items[i]);
    }
    puts("");
    free(hashes.items);
    word_map_free(&printed);
    return ferror(stdout) || fclose(stdout) != 0;
}
