// Preloaded into every process under `collect`. The runtime offers no way to name a JIT outside its own
// directory, so this hands it the shim when it opens one.
#include "shim/preload/preload.h"

#include "shim/shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *OpenFunction(const char *path, int flags);
typedef void *LookupFunction(void *library, const char *name);

PreloadState preload_state;
static void *alternative_jit;

static LookupFunction *get_real_dlsym(void)
{
    static LookupFunction *_Atomic found;
    if (!found) {
        LookupFunction *function;
        *(void **)&function = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
        found = function;
    }
    return found;
}

void *preload_find_next_symbol(const char *name)
{
    // Volatile prevents a tail call: RTLD_NEXT is relative to the library that has the return address.
    void *volatile symbol = get_real_dlsym()(RTLD_NEXT, name);
    return symbol;
}

static OpenFunction *get_real_dlopen(void)
{
    static OpenFunction *_Atomic found;
    if (!found) {
        OpenFunction *function;
        *(void **)&function = preload_find_next_symbol("dlopen");
        found = function;
    }
    return found;
}

__attribute__((noinline)) static void *open_shim_for(const char *jit_path)
{
    const RecorderPaths *paths = &preload_state.paths;
    int directory_length = (int)(basename(paths->library_path) - paths->library_path);
    char *path;
    if (asprintf(&path, "%.*s%s", directory_length, paths->library_path, SHIM_LIBRARY) < 0) {
        return NULL;
    }
    void *shim = get_real_dlopen()(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    free(path);
    if (!shim) {
        char message[CONTROL_PROBLEM_SIZE];
        snprintf(message, sizeof message, "%s ran unrecorded: %s", program_invocation_short_name, dlerror());
        control_add_problem(preload_state.control, PROBLEM_UNRECORDED, message);
        return NULL;
    }
    AttachFunction *attach;
    *(void **)&attach = get_real_dlsym()(shim, "jitdeck_attach");
    return attach && attach(paths->spool_directory, preload_state.control, jit_path) ? shim : NULL;
}

static void offer_alternative_jit(void)
{
    if (!get_real_dlsym()(RTLD_DEFAULT, SINGLE_FILE_SYMBOL)) {
        dlerror(); // so that the program does not find this failure
    } else if ((alternative_jit = open_shim_for(NULL))) {
        setenv(ALTERNATIVE_JIT_METHODS, "*", 1);
        setenv(ALTERNATIVE_JIT_NAME, ALTERNATIVE_JIT_FILE, 1);
    }
}

// The array that the kernel made keeps the variables. Go reads that one, and starts programs without libc.
static void hide_variables(void)
{
    // Static, so that LeakSanitizer finds it reachable after the program has replaced `environ` again.
    static void *volatile memory;
    memory = calloc(1, recorder_environment_get_size(environ, &preload_state.paths));
    if (memory) {
        environ = recorder_environment_remove(environ, &preload_state.paths, memory);
    }
}

__attribute__((constructor)) static void connect_to_collector(void)
{
    int saved_errno = errno;
    exec_wrappers_prepare();
    const char *inherited_directory = getenv(SPOOL_DIRECTORY_VARIABLE);
    Dl_info self;
    // A copy, because a program may overwrite its initial environment with a process title.
    char *spool_directory =
        inherited_directory && dladdr(&preload_state, &self) ? strdup(inherited_directory) : NULL;
    char *search_path = spool_directory ? recorder_make_search_path(self.dli_fname) : NULL;
    preload_state.paths.spool_directory = spool_directory;
    if (search_path) {
        preload_state.paths.library_path = self.dli_fname;
        preload_state.paths.search_path = search_path;
        preload_state.control = control_map_file(spool_directory, CONTROL_FILE, sizeof(Control), true);
        hide_variables();
    }
    if (preload_state.control) {
        offer_alternative_jit();
    }
    errno = saved_errno;
}

PRELOAD_EXPORT void *dlopen(const char *file, int mode)
{
    if (file && alternative_jit && strcmp(basename(file), ALTERNATIVE_JIT_FILE) == 0) {
        return alternative_jit;
    }
    if (file && preload_state.control && strncmp(basename(file), "libclrjit", strlen("libclrjit")) == 0) {
        void *shim = open_shim_for(file);
        if (shim) {
            return shim;
        }
    }
    // A tail call, which the build ensures: the loader takes $ORIGIN and the run path from the return
    // address.
    return get_real_dlopen()(file, mode);
}

// P/Invoke looks a function up in libc itself, which would bypass the wrappers.
PRELOAD_EXPORT void *dlsym(void *restrict handle, const char *restrict name)
{
    void *wrapper = handle == RTLD_DEFAULT || handle == RTLD_NEXT ? NULL : exec_wrappers_find(name);
    if (wrapper && get_real_dlsym()(handle, name) == preload_find_next_symbol(name)) {
        return wrapper;
    }
    return get_real_dlsym()(handle, name); // a tail call too, for RTLD_NEXT
}
