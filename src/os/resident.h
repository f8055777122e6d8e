// How much memory another process is using.
#pragma once

#include <stdint.h>
#include <sys/types.h>

// 0 where the process is gone.
uint64_t resident_bytes(pid_t process);
