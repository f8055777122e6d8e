// Counts the instructions that JITs run, with Valgrind's Callgrind.
#pragma once

#include "diff/throughput/throughput.h"

// Whether Valgrind is installed.
bool callgrind_check(Error *error);

// Fills in the work of the throughput's measurements, and its functions.
bool callgrind_count(Throughput *throughput, const ThroughputRequest *request, Error *error);
