#include "deck/upstream_copy.h"
#include "deck/upstream_reader.h"
#include "deck/upstream_toc.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    Error error;
    UpstreamCounts counts;
    upstream_is_collection(path);
    upstream_copy((const char *[]){path, NULL}, "/dev/null",
                  (UpstreamFilter){.thin = true, .drop_duplicates = true}, &counts, &error);
    FILE *nowhere = fopen("/dev/null", "w");
    upstream_toc_dump(path, nowhere, &error);
    fclose(nowhere);
    return 0;
}
