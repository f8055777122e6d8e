#include "jit/allocation.h"

#include "iface/codec.h"

enum {
    CODE_ALIGN_16 = 0x01,
    DATA_ALIGN_16 = 0x02,
    CODE_ALIGN_32 = 0x04,
    DATA_ALIGN_32 = 0x08,
    DATA_ALIGN_64 = 0x10,
    LARGEST_ALIGNMENT = 64,
    CHUNK_IS_COLD = 0x02,
    BLOCK_COUNT = SECTION_DATA + 1,
};

typedef struct {
    uint64_t address;
    uint8_t *writable;
} Grant;

// The runtime's AllocMemArgs, up to .NET 10.
typedef struct {
    uint32_t sizes[BLOCK_COUNT];
    uint32_t handler_count;
    uint32_t flags;
    Grant grants[BLOCK_COUNT];
} BlockRequest;

typedef struct {
    uint32_t alignment;
    uint32_t size;
    uint32_t flags;
    Grant grant;
} Chunk;

// The same from .NET 11 on: hot code, cold code if there is any, then data.
typedef struct {
    Chunk *chunks;
    uint32_t count;
} ChunkRequest;

// A section in either form.
typedef struct {
    size_t size;
    size_t alignment;
    Grant *grant; // NULL where the request has no place for it
} Wish;

static Wish block_wish(BlockRequest *request, size_t index)
{
    uint32_t flags = request->flags;
    size_t code_alignment = flags & CODE_ALIGN_32 ? 32 : flags & CODE_ALIGN_16 ? 16 : 4;
    size_t data_alignment = flags & DATA_ALIGN_64               ? 64
                            : flags & DATA_ALIGN_32             ? 32
                            : flags & DATA_ALIGN_16             ? 16
                            : request->sizes[SECTION_DATA] >= 8 ? 8
                                                                : 4;
    return (Wish){request->sizes[index], index == SECTION_DATA ? data_alignment : code_alignment,
                  &request->grants[index]};
}

static bool lacks_cold_chunk(const ChunkRequest *request)
{
    return request->count <= SECTION_COLD || !(request->chunks[SECTION_COLD].flags & CHUNK_IS_COLD);
}

static Wish chunk_wish(const ChunkRequest *request, size_t index)
{
    bool is_shifted = index >= SECTION_COLD && lacks_cold_chunk(request);
    if (is_shifted && index == SECTION_COLD) {
        return (Wish){0, 1, NULL};
    }
    Chunk *chunk = &request->chunks[index - is_shifted];
    return (Wish){chunk->size, chunk->alignment, &chunk->grant};
}

static Wish wish_for(const Call *call, const Frame frame, size_t index)
{
    void *request = frame_pointer(frame[1]);
    return call->hook == HOOK_CHUNKS ? chunk_wish(request, index) : block_wish(request, index);
}

size_t allocation_section_count(const Call *call, const Frame frame)
{
    const ChunkRequest *request = frame_pointer(frame[1]);
    return call->hook == HOOK_CHUNKS ? request->count + lacks_cold_chunk(request) : BLOCK_COUNT;
}

Section allocation_section(const Call *call, const Frame frame, size_t index)
{
    Wish wish = wish_for(call, frame, index);
    Grant grant = wish.grant ? *wish.grant : (Grant){0};
    return (Section){index < SECTION_DATA ? PART_CODE : PART_RODATA, wish.size, grant.address,
                     grant.writable};
}

void allocation_answer(const Call *call, const Frame frame, uint64_t address, Arena *arena)
{
    size_t count = allocation_section_count(call, frame);
    size_t room = LARGEST_ALIGNMENT;
    for (size_t i = 0; i < count; i++) {
        Wish wish = wish_for(call, frame, i);
        room += wish.size + wish.alignment;
    }
    // The buffer is aligned like the address, as it is in the runtime.
    uint8_t *buffer = arena_take(arena, room);
    buffer += (address - (uintptr_t)buffer) % LARGEST_ALIGNMENT;
    uint64_t end = address;
    for (size_t i = 0; i < count; i++) {
        Wish wish = wish_for(call, frame, i);
        uint64_t start = align_up(end, wish.alignment);
        if (wish.grant) {
            *wish.grant = wish.size > 0 ? (Grant){start, buffer + (start - address)} : (Grant){0};
        }
        end = start + wish.size;
    }
}
