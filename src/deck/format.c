#include "deck/format.h"

#include "base/hash.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>
#include <zstd.h>

enum {
    COMPRESSION_LEVEL = 3,
    LEAST_BLOCK_SIZE = 1500,
};

uint64_t frame_checksum(const FrameHeader *header, Bytes stored)
{
    return XXH3_64bits_withSeed(stored.data, stored.size,
                                XXH3_64bits(header, offsetof(FrameHeader, checksum)));
}

static bool read_exactly(int descriptor, void *data, size_t size, uint64_t offset, Error *error)
{
    ssize_t got = pread(descriptor, data, size, (off_t)offset);
    if (got < 0) {
        return FAIL(error, "cannot read: %s", g_strerror(errno));
    }
    return (size_t)got == size || FAIL(error, "cut off at byte %" G_GUINT64_FORMAT, offset + (uint64_t)got);
}

bool frame_read(int descriptor, uint64_t offset, FrameHeader *header, Payload *payload, Error *error)
{
    if (!read_exactly(descriptor, header, sizeof *header, offset, error)) {
        return false;
    }
    if (memcmp(header->magic, FRAME_MAGIC, sizeof header->magic) != 0 ||
        header->stored_size > DECK_MAX_FRAME_SIZE) {
        return FAIL(error, "damaged: no frame starts at byte %" G_GUINT64_FORMAT, offset);
    }
    payload->stored.size = 0;
    if (!read_exactly(descriptor, buffer_reserve(&payload->stored, header->stored_size), header->stored_size,
                      offset + sizeof *header, error)) {
        return false;
    }
    payload->stored.size = header->stored_size;
    payload->unpacked_size = header->unpacked_size;
    if (frame_checksum(header, buffer_bytes(&payload->stored)) != header->checksum) {
        return FAIL(error, "damaged: the frame at byte %" G_GUINT64_FORMAT " fails its checksum", offset);
    }
    return true;
}

static void free_compressor(void *compressor)
{
    ZSTD_freeCCtx(compressor);
}

bool payload_pack(Payload *payload, const Bytes *pieces, size_t count, Error *error)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += pieces[i].size;
    }
    size_t room = ZSTD_compressBound(total) + count * 32;
    if (room > DECK_MAX_FRAME_SIZE) {
        return FAIL(error, "a frame of %zu bytes is past the limit of %d", total, DECK_MAX_FRAME_SIZE);
    }
    static GPrivate each_thread = G_PRIVATE_INIT(free_compressor);
    if (!g_private_get(&each_thread)) {
        g_private_set(&each_thread, memory_checked(ZSTD_createCCtx()));
    }
    ZSTD_CCtx *compressor = g_private_get(&each_thread);
    ZSTD_CCtx_reset(compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setPledgedSrcSize(compressor, total);

    payload->stored.size = 0;
    ZSTD_outBuffer output = {buffer_reserve(&payload->stored, room), room, 0};
    size_t unflushed = 0;
    for (size_t i = 0; i <= count; i++) {
        ZSTD_inBuffer input = {i < count ? pieces[i].data : NULL, i < count ? pieces[i].size : 0, 0};
        unflushed += input.size;
        bool ends_block =
            unflushed >= LEAST_BLOCK_SIZE || (i + 1 < count && pieces[i + 1].size >= LEAST_BLOCK_SIZE);
        unflushed = ends_block ? 0 : unflushed;
        ZSTD_EndDirective step = i == count ? ZSTD_e_end : ends_block ? ZSTD_e_flush : ZSTD_e_continue;
        size_t status = ZSTD_compressStream2(compressor, &output, &input, step);
        if (ZSTD_isError(status) || input.pos < input.size || (step != ZSTD_e_continue && status > 0)) {
            return FAIL(error, "cannot compress: %s", ZSTD_getErrorName(status));
        }
    }
    payload->stored.size = output.pos;
    payload->unpacked_size = (uint32_t)total;
    return true;
}

bool payload_unpack(const Payload *payload, Buffer *unpacked, Error *error)
{
    if (payload->unpacked_size > DECK_MAX_FRAME_SIZE) {
        return FAIL(error, "a frame unpacks to %u bytes, past the limit of %d", payload->unpacked_size,
                    DECK_MAX_FRAME_SIZE);
    }
    unpacked->size = 0;
    size_t size = ZSTD_decompress(buffer_reserve(unpacked, payload->unpacked_size + sizeof(uint64_t)),
                                  payload->unpacked_size, payload->stored.data, payload->stored.size);
    if (size != payload->unpacked_size) {
        return FAIL(error, "damaged: a frame does not unpack to its stated size");
    }
    unpacked->size = size;
    return true;
}
