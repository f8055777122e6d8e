// Finds the real JIT, and stands between it and the runtime.
#include "shim/shim.h"

#include "iface/versions.h"
#include "os/library.h"
#include "shim/compile.h"
#include "shim/counter.h"
#include "shim/recording.h"
#include "shim/single_file.h"
#include "shim/upstream.h"

#include <errno.h>
#include <pthread.h>
#include <sys/random.h>

static struct {
    atomic_bool is_attached;
    bool is_alternative;    // in a single-file application
    UpstreamSetup upstream; // zeroed under `collect`
    Jit jit;
    Session session;
    char build_id[BUILD_ID_TEXT_SIZE];
    pthread_mutex_t lock;
    atomic_bool is_prepared;
} shim = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool bind(Jit *jit, const char *path, Error *error)
{
    return jit_bind(jit, library_open(path, error), path, error) &&
           (jit->start_up != jitStartup || FAIL(error, "%s is the shim itself, not a JIT", path));
}

static bool attach_to_single_file(void)
{
    if (!single_file_is_running() || recording_order(ORDER_LIBRARY)) {
        return false;
    }
    Error error;
    shim.session.jit_path = single_file_choose_jit(&error);
    shim.is_alternative = shim.session.jit_path && bind(&shim.jit, shim.session.jit_path, &error);
    if (!shim.is_alternative) {
        recording_report(PROBLEM_UNRECORDED, "%s ran unrecorded: %s", program_invocation_short_name,
                         error.message);
    }
    return shim.is_alternative;
}

static bool attach_to_library(const char *jit_path)
{
    Error error;
    const char *wanted = recording_order(ORDER_LIBRARY);
    if (wanted && strncmp(basename(jit_path), wanted, strlen(wanted)) != 0) {
        return false;
    }
    if (!bind(&shim.jit, jit_path, &error)) {
        return false; // the caller's own dlopen fails too, or gives it a library that is not a JIT
    }
    shim.session.jit_path = memory_copy_text(jit_path);
    return true;
}

bool jitdeck_attach(const char *spool_directory, Control *control, const char *jit_path)
{
    // Opening the real JIT comes back here.
    if (atomic_exchange(&shim.is_attached, true)) {
        return false;
    }
    shim.is_attached = recording_connect(spool_directory, control) &&
                       (jit_path ? attach_to_library(jit_path) : attach_to_single_file());
    return shim.is_attached;
}

// The runtime has loaded the shim by name. Its own JIT comes first where there is one, so that a process of
// another .NET version than SuperPMIShimPath still runs.
static bool stand_alone(Error *error)
{
    shim.is_attached = true;
    shim.upstream = upstream_setup();
    recording_stand_alone(shim.upstream.output, shim.upstream.only);
    shim.session.jit_path = shim.upstream.runtime_jit ? shim.upstream.runtime_jit : shim.upstream.named_jit;
    return shim.session.jit_path ? bind(&shim.jit, shim.session.jit_path, error)
                                 : FAIL(error, "SuperPMIShimPath must name the real JIT");
}

// The runtime's own JIT has been started, and so has told the runtime's interface.
static bool replace_jit(const char *path, JitHost *runtime, Error *error)
{
    Jit other;
    if (!bind(&other, path, error)) {
        return false;
    }
    if (other.library == shim.jit.library) {
        return true;
    }
    if (!jit_start(&other, host_recording(runtime), path, error)) {
        return false;
    }
    if (strcmp(other.guid, shim.jit.guid) != 0) {
        return FAIL(error, "%s has the interface %s, and %s has %s", path, other.guid, shim.session.jit_path,
                    shim.jit.guid);
    }
    shim.jit = other;
    shim.session.jit_path = path;
    return true;
}

static bool find_interface(Error *error)
{
    const char *key = NULL;
    const char *value = NULL;
    while (recording_next_order(&key, &value)) {
        if (strcmp(key, ORDER_INTERFACE) == 0 && !versions_add(value, error)) {
            return false;
        }
    }
    shim.session.interface = versions_find(shim.jit.guid);
    return shim.session.interface ||
           FAIL(error, "%s is of an unknown .NET version (interface %s); --interface can describe it",
                shim.session.jit_path, shim.jit.guid);
}

void jitStartup(JitHost *host)
{
    Session *session = &shim.session;
    Error error;
    if (!shim.is_attached && !stand_alone(&error)) {
        recording_report(PROBLEM_UNRECORDED, "the shim has no JIT: %s", error.message);
        return;
    }
    const char *replacement = shim.upstream.named_jit ? shim.upstream.named_jit : recording_order(ORDER_JIT);
    if (!jit_start(&shim.jit, host_recording(host), session->jit_path, &error) ||
        (replacement && !replace_jit(replacement, host, &error)) ||
        !library_hash(session->jit_path, &session->jit_hash, &error) ||
        (shim.upstream.mode != MODE_FORWARD && !find_interface(&error))) {
        recording_report(PROBLEM_UNRECORDED, "a process ran unrecorded: %s", error.message);
        return;
    }
    library_build_id(shim.jit.library, shim.build_id);
    session->jit_build_id = shim.build_id;
    session->settings = shim.jit.host->seen.items;
    if (getrandom(&session->process, sizeof session->process, 0) < 0) {
        session->process = (uintptr_t)host;
    }
}

static void unlock(pthread_mutex_t **lock)
{
    pthread_mutex_unlock(*lock);
}

// The target is known only once there is a runtime to ask. Crossgen2 may throw when asked for the flags.
static void prepare(JitInfo *runtime)
{
    pthread_mutex_t *lock __attribute__((cleanup(unlock))) = &shim.lock;
    pthread_mutex_lock(lock);
    if (!shim.is_prepared) {
        Session *session = &shim.session;
        const Interface *interface = session->interface;
        const Call *get_flags = interface->known.getJitFlags;
        uint64_t flags[32] = {0};
        jit_info_call(runtime, get_flags->slot,
                      (Frame){0, (uintptr_t)flags, get_flags->ops[get_flags->key_op_count + 1].stride});
        session->ahead_of_time = flags[0] >> interface->constant.flag_ahead_of_time & 1;
        session->machine = interface_machine(
            interface, (uint32_t)jit_info_call(runtime, interface->known.getExpectedTargetArchitecture->slot,
                                               (Frame){0}));
        compile_prepare(session, &shim.jit);
        shim.is_prepared = true;
    }
}

static uint32_t compile_method(JitCompiler *self, JitInfo *runtime, void *method, uint32_t flags,
                               uint8_t **entry, uint32_t *code_size)
{
    (void)self;
    Disguise disguise = single_file_disguise(runtime, shim.session.interface);
    runtime = shim.is_alternative ? &disguise.responder.info : runtime;
    if (shim.upstream.mode == MODE_COUNT) {
        return compile_and_count(shim.jit.compiler, &(Request){runtime, method, flags, entry, code_size});
    }
    if (!shim.is_prepared) {
        prepare(runtime);
    }
    if (!recording_is_on()) {
        return shim.jit.compiler->methods->compile_method(shim.jit.compiler, runtime, method, flags, entry,
                                                          code_size);
    }
    return compile_and_record(&(Request){runtime, method, flags, entry, code_size});
}

static void shut_down(JitCompiler *self, JitInfo *runtime)
{
    (void)self;
    shim.jit.compiler->methods->shut_down(shim.jit.compiler, runtime);
}

static void get_version(JitCompiler *self, Guid *version)
{
    (void)self;
    shim.jit.compiler->methods->get_version(shim.jit.compiler, version);
}

static void set_target_os(JitCompiler *self, uint32_t os)
{
    (void)self;
    shim.session.target_os = os + 1;
    shim.jit.compiler->methods->set_target_os(shim.jit.compiler, os);
}

JitCompiler *getJit(void)
{
    static const JitCompilerMethods methods = {compile_method, shut_down, get_version, set_target_os};
    static JitCompiler compiler = {&methods};
    return shim.session.interface ? &compiler : shim.jit.compiler;
}

__attribute__((destructor)) static void end_of_process(void)
{
    const Interface *counted = shim.upstream.mode == MODE_COUNT ? shim.session.interface : NULL;
    if (counted && !counter_write(counted, shim.upstream.output)) {
        recording_report(PROBLEM_LOST, "cannot write %s: %s", shim.upstream.output, strerror(errno));
    }
    recording_end();
}
