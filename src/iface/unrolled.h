// Each call of the built-in versions as a constant, with a codec that takes its plan's steps in a straight
// line. Code that is inlined with such a call is specialised for it. The JIT leaves little in the processor's
// caches and branch predictors between two calls, so that is about twice as quick as following the plan.
//
// The build writes unrolled_calls.inc with src/unroll. For each number N it defines `unrolled_call_N`, which
// has only the traits in iface/traits.h. EACH_UNROLLED_CALL(X) is X(N, the hash of its traits) for each.
#pragma once

#include "iface/decode.h"
#include "iface/encode.h"

#include "unrolled_calls.inc"
