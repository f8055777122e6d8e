// How many cores this process can keep busy.
#pragma once

// At least 1. It honours the affinity mask and a container's CPU quota.
unsigned cores_available(void);
