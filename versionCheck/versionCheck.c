/* versionCheck: which JVMTI does this JVM speak, and what would it grant?
 *
 * An agent meets two versions: that of the jvmti.h it was compiled with, and that of the JVM it
 * runs in. It reaches the JVM through an environment, which starts with no capabilities. The
 * capabilities on offer depend on the phase: some exist only in OnLoad, before the JVM has
 * generated any code. */
#include "agent.h"
#include "capabilities.h"

/* Set once, in setup. */
static jvmtiEnv *jvmti;
static bool knows_our_version;
static jvmtiPhase first_phase;
static jvmtiCapabilities first_offer;

static bool list_capabilities;

static const struct agent_option options[] = {
    {"capabilities", NULL, "also list what this JVM would grant", .flag = &list_capabilities},
    {0},
};

struct version {
    int major, minor, micro;
};

static struct version unpack(jint number)
{
    return (struct version){
        (number & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR,
        (number & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR,
        (number & JVMTI_VERSION_MASK_MICRO) >> JVMTI_VERSION_SHIFT_MICRO,
    };
}

static void write_version(struct agent_text *out, const char *label, const char *key, jint number)
{
    struct version version = unpack(number);
    const struct agent_cell cells[] = {
        AGENT_NUMBER("major", version.major), AGENT_NUMBER("minor", version.minor),
        AGENT_NUMBER("micro", version.micro), AGENT_STRING("#label", label),
        AGENT_NUMBER("#number", number),      {0},
    };
    agent_begin_row(out, key);
    agent_write_cells(out, "{#label} JVMTI Version: {major}.{minor}.{micro} (0x{#number:.8x})\n",
                      cells);
    agent_end(out);
}

static const char *explanation(jint running)
{
    if (!knows_our_version)
        return "This JVM is older than the headers: it refuses GetEnv(JVMTI_VERSION).\n"
               "An agent must ask it for an older version, and use nothing newer.\n";
    if (unpack(running).major > unpack(JVMTI_VERSION).major)
        return "This JVM is newer than the headers: it has all that they declare.\n";
    return NULL;
}

static void describe(struct agent_text *out)
{
    jint running;
    jvmtiCapabilities offer;
    if (!AGENT_OK((*jvmti)->GetVersionNumber(jvmti, &running)) ||
        !AGENT_OK((*jvmti)->GetPotentialCapabilities(jvmti, &offer)))
        return;

    agent_begin_record(out, "versions");
    write_version(out, "Compile Time", "compile_time", JVMTI_VERSION);
    write_version(out, "Run Time", "run_time", running);
    agent_write_cells(
        out, explanation(running),
        (struct agent_cell[]){AGENT_FLAG("compile_time_accepted", knows_our_version), {0}});
    agent_end(out);
    /* An agent that was attached never saw the OnLoad phase, and cannot ask about it. */
    if (list_capabilities)
        write_capabilities(out, first_phase == JVMTI_PHASE_ONLOAD ? &first_offer : NULL, &offer);
}

/* Runs in the OnLoad phase after -agentpath, and in the live phase after an attach. */
static bool setup(JavaVM *vm)
{
    /* Ask for the oldest version that will do. The environment that comes back still has every
     * function of this JVM. */
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return agent_fail("This JVM has no JVMTI");

    /* JVMTI_VERSION is the version of the headers, which an older JVM has never heard of. Each
     * GetEnv makes a new environment, so the environment from this test is disposed of. */
    jvmtiEnv *trial;
    knows_our_version = (*vm)->GetEnv(vm, (void **)&trial, JVMTI_VERSION) == JNI_OK;
    if (knows_our_version)
        AGENT_OK((*trial)->DisposeEnvironment(trial));

    /* Only ask what is on offer, and add nothing: holding some capabilities slows the whole JVM. */
    return AGENT_OK((*jvmti)->GetPhase(jvmti, &first_phase)) &&
           AGENT_OK((*jvmti)->GetPotentialCapabilities(jvmti, &first_offer));
}

/* Runs at VMInit, the event that begins the live phase. */
static bool start(JNIEnv *jni)
{
    struct agent_text out = {0};
    describe(&out);
    agent_emit(&out);
    return true;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause == AGENT_REQUEST || cause == AGENT_PERIOD)
        describe(out);
}

static const struct agent agent = {
    .name = "versionCheck",
    .purpose = "prints the JVMTI versions of the headers and of the JVM",
    .options = options,
    .formats = AGENT_JSON,
    .one_shot = true,
    .setup = setup,
    .start = start,
    .report = report,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
