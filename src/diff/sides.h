// The two sides of a comparison, as indexes.
#pragma once

typedef enum {
    SIDE_BASE,
    SIDE_DIFF,
    SIDE_COUNT,
} SideIndex;
