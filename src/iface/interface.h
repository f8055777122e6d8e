// One version of the JIT-EE interface, compiled from its description (docs/interface-language.md).
#pragma once

#include "base/error.h"
#include "iface/entry.h"

enum {
    INTERFACE_MAX_SLOTS = 256,
    INTERFACE_MAX_TEXT = 1 << 20,
    CALL_MAX_ARGUMENTS = 7,
    CALL_MAX_OPS = 512,
    GUID_TEXT_SIZE = 37,
};

// A call in flight: the result, then the arguments after `this`. All are integers or pointers.
typedef uint64_t Frame[1 + CALL_MAX_ARGUMENTS];

// The parts of a result. Decks store these numbers.
typedef enum {
    PART_CODE,
    PART_RODATA,
    PART_RELOCS,
    PART_UNWIND,
    PART_GC,
    PART_EH,
    PART_VARS,
    PART_BOUNDARIES,
    PART_PATCHPOINTS,
    COMPARED_PART_COUNT,
    // What the JIT says about its work, as opposed to the work.
    PART_DECISIONS = COMPARED_PART_COUNT,
    PART_MARKS,
    PART_METRICS,
    PART_COUNT,
} Part;

extern const char *const part_names[PART_COUNT];

// What a call is for. Questions become entries, and so does a refusal (call_can_refuse).
typedef enum {
    ROLE_QUESTION,
    ROLE_NOTICE, // changes nothing that the JIT sees or makes
    ROLE_REPORT, // its arguments belong to Call.part
    ROLE_TRAP,
    ROLE_NAME_TRAP,
    ROLE_ALLOCATE,
    ROLE_ALLOCATE_FOREVER,
    ROLE_ALLOCATE_CODE,
    ROLE_ALLOCATE_GC_INFO,
    ROLE_RELOCATION,
    ROLE_INLINING,
    ROLE_TAIL_CALL,
    ROLE_MARK,
    ROLE_METRIC,
    ROLE_ASSERT,
    ROLE_COUNT,
} Role;

// What is irregular about a call.
typedef enum {
    HOOK_NONE,
    HOOK_PRINT,           // stored as the whole string, whatever buffer the JIT offers
    HOOK_GC_LAYOUT,       // no argument gives the buffer's length
    HOOK_PROFILE,         // running code changes the answer, so the JIT gets a copy
    HOOK_INSTRUMENTATION, // a schema that was not recorded is laid out afresh
    HOOK_ADDRESS,         // the answer is only an address, which may be made up
    HOOK_RELOCATION_HINT, // an address that was not recorded gets the nearest one's answer
    HOOK_FEATURE_USE,     // the runtime answers with the JIT's own second argument
    HOOK_FLAGS,           // options can take CPU features away
    HOOK_CHUNKS,          // allocMem takes a list, with a chunk for each constant
    HOOK_COUNT,
} Hook;

typedef struct {
    const char *const *names;
    size_t count;
    uint64_t hash; // of the names
} Enumeration;

// Where a length or a condition is read from.
typedef struct {
    uint32_t offset; // the value itself, where `width` is 0
    uint8_t width;
    bool is_signed;
    bool in_frame; // else in the struct at hand
    bool indirect; // an argument that points to the value
} Operand;

typedef enum {
    OP_U8,
    OP_U16,
    OP_U32,
    OP_U64,
    OP_PRESENT,     // a pointer, of which only null or not matters
    OP_CONTEXT,     // a method handle, a class handle plus 1, or WORD_SELF
    OP_STRING,      // a C string
    OP_STRING_HASH, // a C string in a key, which holds words only
    OP_IF,          // `span` ops follow that apply where the operand is in [low, high], or is not
    OP_BLOCK,       // `span` ops follow that apply to each element
    OP_BYTES,
    OP_CONTENT, // bytes of a field, which are an address if they look like one
    OP_PROFILE,
} OpCode;

typedef enum {
    PLACE_INLINE,
    PLACE_POINTED, // behind a pointer, in memory that belongs to whoever sends the value
    PLACE_BUFFER,  // behind an argument, in the JIT's memory, for the answer
} Place;

// A member that is a struct inside another, or inside one more.
typedef struct Nesting {
    const struct Nesting *outer;
    const char *name;
} Nesting;

// One step of a call's copy plan.
typedef struct {
    uint8_t code;  // OpCode
    uint8_t kind;  // WordKind
    uint8_t place; // Place
    bool is_array;
    bool is_signed;
    bool is_result;
    bool negated;
    bool cleared; // a buffer that holds no question, and is zeroed first
    uint16_t span;
    uint16_t source; // for OP_IF, the op that holds the operand
    uint32_t offset;
    uint32_t stride;
    uint32_t trailing_stride; // of an array that ends the element, and whose length is one of its fields
    uint32_t size;            // of one element without its tail padding, which the JIT may be using
    uint32_t low;
    uint32_t high;
    Operand count; // also the operand of OP_IF
    Operand capacity;
    const char *name;
    const Nesting *within; // NULL for a member of the block at hand itself
    const Enumeration *enumeration;
} Op;

// Calls that jitdeck itself asks or reads. Every description has them.
// clang-format off
#define KNOWN_CALLS(X) \
    X(compileMethod) X(stringLiteral) X(getJitFlags) X(getExpectedTargetArchitecture) X(runWithErrorTrap) \
    X(getMethodClass) X(getMethodSig) X(getMethodDefFromMethod) X(printMethodName) X(getArgType) \
    X(getArgClass) X(getArgNext) X(printClassName) X(getArrayRank) X(getChildType) X(asCorInfoType) \
    X(getTypeInstantiationArgument) X(printFieldName) X(getFieldClass) X(isValueClass) X(getClassSize) \
    X(getHeapClassSize) X(constructStringLiteral) X(getStringLiteral) X(getMethodAttribs) X(getCallInfo) \
    X(canInline) X(getClassNameFromMetadata) X(getRelocTypeHint) X(getMethodInfo)

// Calls that jitdeck asks or reads where a description has them. Older versions and older decks lack some.
#define OPTIONAL_CALLS(X) \
    X(arrayElement) X(functionPointerTypes) X(classAssembly) X(methodSignature) X(signatureEnums) \
    X(methodImport) X(methodModule) X(slotTypes) X(tokenTypes) X(lookupParameters) X(resolveToken) \
    X(getMethodInfo) X(getMethodInstantiationArgument) X(getClassAssemblyName) X(getClassModule) \
    X(getModuleAssembly) X(getAssemblyName) X(getAsyncInfo) X(getArrayInitializationData) X(dataHash)

// Numbers that differ between versions. Every description has them.
#define KNOWN_CONSTANTS(X) \
    X(flag_debuggable) X(flag_min_opts) X(flag_osr) X(flag_ahead_of_time) X(flag_instrument) X(flag_tier0) \
    X(flag_tier1) X(flag_alternative_jit) X(collectible_type) X(type_pointer)

// Facts about the runtime's own structures, for the shim. They are 0 in the descriptions of older decks.
#define OPTIONAL_CONSTANTS(X) \
    X(pointer_target_offset) X(function_pointer_offset) X(method_instantiation_offset) \
    X(handle_structs_are_integers)
// clang-format on

#define X(name) KNOWN_##name,
typedef enum {
    KNOWN_NONE,
    KNOWN_CALLS(X)
} KnownCall;
#undef X

typedef struct Call Call;
typedef struct Encoder Encoder;

// Use it through iface/codec.h. An encoder adds words from `start` on, and gives how many there are then.
typedef struct {
    size_t (*encode_key)(Draft *draft, size_t start, const Call *call, const Frame frame);
    size_t (*encode_answer)(Draft *draft, size_t start, const Call *call, const Frame frame);
    bool (*decode_answer)(const Entry *entry, const Call *call, Frame frame, Arena *arena);
    void (*key_steps)(Encoder *encoder); // only in the constants of iface/unrolled.h
} Codec;

struct Call {
    Codec codec;
    const char *name;
    uint32_t id;
    uint32_t slot;     // INTERFACE_MAX_SLOTS for what the JIT cannot call
    uint32_t unrolled; // its number in iface/unrolled.h, or 0
    KnownCall known;
    Role role;
    Hook hook;
    Part part;
    bool unchanging;
    bool has_cell;
    bool has_unstored_answer;  // fields that only the runtime reads, when the JIT hands them back
    uint8_t buffer_arguments;  // a bit for each place in the frame that points to an answer
    uint8_t cleared_arguments; // those among them that are zeroed first
    uint16_t cleared_ops[1 + CALL_MAX_ARGUMENTS];
    const Op *ops; // the key's, then the answer's
    size_t key_op_count;
    size_t op_count;
    uint64_t fingerprint; // equal where two versions' entries mean the same
    uint64_t shape;       // equal where they do once their enumerations are renumbered
};

// Crossgen2 gives up on a method by throwing, from these calls too. Such a call becomes an entry.
ALWAYS_INLINE bool call_can_refuse(const Call *call)
{
    return call->role == ROLE_NOTICE || call->role == ROLE_RELOCATION;
}

typedef struct {
    uint32_t machine; // IMAGE_FILE_MACHINE_*
    uint32_t type;
    uint64_t mask; // the bits at the location that the runtime fills in
} RelocationKind;

typedef struct {
    uint32_t machine;
    const char *setting;
    uint64_t bits[2]; // the instruction sets that go when the setting is 0
} Feature;

// The first bit is the feature's own, and the others depend on it.
static inline void feature_own_bit(const Feature *feature, uint64_t bit[2])
{
    bit[0] = feature->bits[0] & (0 - feature->bits[0]);
    bit[1] = bit[0] ? 0 : feature->bits[1] & (0 - feature->bits[1]);
}

#define X(name) uint64_t name;
typedef struct {
    KNOWN_CONSTANTS(X)
    OPTIONAL_CONSTANTS(X)
} Constants;
#undef X

typedef struct {
    const char *name;
    char guid[GUID_TEXT_SIZE];
    const char *text; // its ancestors' descriptions, then its own
    Call *calls;      // by id
    size_t call_count;
    const Call *slots[INTERFACE_MAX_SLOTS];
    size_t slot_count;
    uint16_t slot_of[ENTRY_MAX_CALLS]; // Call.slot by id, which an unrolled call lacks
    const RelocationKind *relocations;
    size_t relocation_count;
    const Feature *features;
    size_t feature_count;
    const char *const *lineage; // the GUIDs of its ancestors and itself
    size_t lineage_count;
#define X(name) const Call *name;
    struct {
        KNOWN_CALLS(X)
    } known;
    struct {
        OPTIONAL_CALLS(X)
    } optional; // each may be NULL
#undef X
    Constants constant;
    Arena arena;
} Interface;

// `ancestors` is the `text` of the version that `text` extends, or "". Errors give the line within `text`.
Interface *interface_parse(const char *ancestors, const char *text, Error *error);
void interface_free(Interface *interface);

// NULL where there is no such call.
const Call *interface_call(const Interface *interface, const char *name);

// `call` may be NULL.
static inline bool entry_is_call(const Entry *entry, const Call *call)
{
    return call && entry->call == call->id;
}

// An unrolled call has only its traits, so code that is not specialised for it gets this instead.
ALWAYS_INLINE const Call *interface_whole_call(const Interface *interface, const Call *call)
{
    return &interface->calls[call->id];
}

// NULL where there is no such feature.
const Feature *interface_feature(const Interface *interface, uint32_t machine, const char *setting);

// The bits that a relocation of that type fills in; 0 where the description lacks the type.
uint64_t get_relocation_mask(const Interface *interface, uint32_t machine, uint32_t type);

// The count of names where there is no such name.
size_t enumeration_find(const Enumeration *enumeration, const char *name);

enum {
    MACHINE_X86 = 0x14c,
    MACHINE_ARM = 0x1c4,
    MACHINE_X64 = 0x8664,
    MACHINE_ARM64 = 0xaa64,
    MACHINE_LOONGARCH64 = 0x6264,
    MACHINE_RISCV64 = 0x5064,
};

// 0 for a name that is not known.
uint32_t machine_named(const char *name);

const char *machine_name(uint32_t machine);

// What getExpectedTargetArchitecture's answer stands for.
uint32_t interface_machine(const Interface *interface, uint32_t answer);

static inline size_t machine_pointer_size(uint64_t machine)
{
    return machine == MACHINE_X86 || machine == MACHINE_ARM ? 4 : 8;
}
