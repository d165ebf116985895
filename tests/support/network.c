#include "support/network.h"

#include "base/alloc.h"
#include "base/random.h"
#include "support/check.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOSTS = 2, FRAME_BYTES = 2048, QUEUED_FRAMES = 8192, POLL_MILLISECONDS = 50 };

/* From blocks that RFC 5737 keeps for examples. */
static const char *const addresses[HOSTS] = {"192.0.2.1", "192.0.2.2"};
static const char *const dead_ends[HOSTS] = {"198.51.100.1", "203.0.113.1"};
static const char this_namespace[] = "/proc/thread-self/ns/net";

static int home = -1;

struct test_link {
    int hosts[HOSTS], taps[HOSTS], dead_ends[HOSTS];
    pthread_t carrier;
    _Atomic float loss;
    atomic_size_t dropped;
    atomic_bool closing;
};

static bool configure(const char *interface, unsigned long request, struct ifreq setting) {
    snprintf(setting.ifr_name, sizeof setting.ifr_name, "%s", interface);
    int control = socket(AF_INET, SOCK_DGRAM, 0);
    bool done = ioctl(control, request, &setting) == 0;
    close(control);
    return done;
}

/* Setting these flags alone also clears IFF_MULTICAST. */
static bool bring_up(const char *interface) {
    return configure(interface, SIOCSIFFLAGS, (struct ifreq){.ifr_flags = IFF_UP});
}

static bool write_setting(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file) return false;
    fputs(text, file);
    return fclose(file) == 0;
}

static bool become_root_of_own_namespace(void) {
    char user[32], group[32];
    snprintf(user, sizeof user, "0 %u 1", geteuid());
    snprintf(group, sizeof group, "0 %u 1", getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

static void set_discovery(const char *peer) {
    setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST", 1);
    setenv("ROS_STATIC_PEERS", peer, 1);
    unsetenv("ROS_DOMAIN_ID");
    unsetenv("ROS_LOCALHOST_ONLY");
    unsetenv("CYCLONEDDS_URI");
}

bool test_network_isolate(void) {
    if ((unshare(CLONE_NEWNET) == 0 || become_root_of_own_namespace()) && bring_up("lo"))
        home = open(this_namespace, O_RDONLY | O_CLOEXEC);
    set_discovery("");
    return home >= 0;
}

void test_network_require(void) {
    if (home >= 0) return;
    print_message("skipped: this user may not make network namespaces\n");
    skip();
}

static _Noreturn void run_alone(const struct CMUnitTest *test, FILE *log) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    test_network_isolate();
    const struct CMUnitTest one[] = {*test};
    exit(cmocka_run_group_tests(one, NULL, NULL));
}

int test_run_forked(const struct CMUnitTest *tests, size_t count) {
    enum { MOST_TESTS = 32 };
    FILE *logs[MOST_TESTS];
    pid_t runners[MOST_TESTS];
    assert_true(count <= MOST_TESTS);
    for (size_t i = 0; i < count; i++) {
        assert_non_null(logs[i] = tmpfile());
        if ((runners[i] = fork()) == 0) run_alone(&tests[i], logs[i]);
    }
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        int status;
        failures += runners[i] < 0 || waitpid(runners[i], &status, 0) < 0 || status != 0;
        assert_int_equal(fseek(logs[i], 0, SEEK_SET), 0);
        for (int letter; (letter = getc(logs[i])) != EOF;) putchar(letter);
        fflush(stdout);
        fclose(logs[i]);
    }
    return failures;
}

static void *carry_frames(void *context) {
    test_link *link = context;
    fv_random random = fv_random_seeded(1, 0);
    struct pollfd ends[HOSTS] = {{link->taps[0], POLLIN, 0}, {link->taps[1], POLLIN, 0}};
    uint8_t frame[FRAME_BYTES];
    while (!link->closing) {
        poll(ends, HOSTS, POLL_MILLISECONDS);
        for (int from = 0; from < HOSTS; from++) {
            ssize_t size = ends[from].revents ? read(ends[from].fd, frame, sizeof frame) : 0;
            if (size <= 0) continue;
            if (fv_random_uniform(&random, 0, 1) < link->loss ||
                write(ends[1 - from].fd, frame, (size_t)size) != size)
                link->dropped++;
        }
    }
    return NULL;
}

static int make_tap(const char *name, const char *own_address) {
    int end = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
    struct ifreq tap = {.ifr_flags = IFF_TAP | IFF_NO_PI}, address = {0};
    snprintf(tap.ifr_name, sizeof tap.ifr_name, "%s", name);
    assert_int_equal(ioctl(end, TUNSETIFF, &tap), 0);
    struct sockaddr_in inet = {.sin_family = AF_INET, .sin_addr = {inet_addr(own_address)}};
    memcpy(&address.ifr_addr, &inet, sizeof inet);
    assert_true(configure(tap.ifr_name, SIOCSIFADDR, address));
    /* Only the machine's own root may do this; the usual queue just drops more of a burst. */
    configure(tap.ifr_name, SIOCSIFTXQLEN, (struct ifreq){.ifr_qlen = QUEUED_FRAMES});
    assert_true(bring_up(name));
    return end;
}

static void make_host(test_link *link, int host) {
    assert_int_equal(unshare(CLONE_NEWNET), 0);
    link->hosts[host] = open(this_namespace, O_RDONLY | O_CLOEXEC);
    assert_true(bring_up("lo"));
    link->dead_ends[host] = make_tap("usb0", dead_ends[host]);
    link->taps[host] = make_tap("wlan0", addresses[host]);
}

test_link *test_link_open(void) {
    test_network_require();
    if (access("/dev/net/tun", R_OK | W_OK) != 0) {
        print_message("skipped: this user may not open /dev/net/tun\n");
        skip();
    }
    test_link *link = fv_alloc_zero(1, sizeof *link);
    for (int host = 0; host < HOSTS; host++) make_host(link, host);
    assert_int_equal(setns(home, CLONE_NEWNET), 0);
    assert_int_equal(pthread_create(&link->carrier, NULL, carry_frames, link), 0);
    return link;
}

void test_link_close(test_link *link) {
    link->closing = true;
    pthread_join(link->carrier, NULL);
    assert_int_equal(setns(home, CLONE_NEWNET), 0);
    set_discovery("");
    for (int host = 0; host < HOSTS; host++) {
        close(link->taps[host]);
        close(link->dead_ends[host]);
        close(link->hosts[host]);
    }
    fv_free(link);
}

void test_link_enter(const test_link *link, test_host host) {
    assert_int_equal(setns(link->hosts[host], CLONE_NEWNET), 0);
    set_discovery(addresses[1 - host]);
}

void test_link_set_loss(test_link *link, float share) {
    link->loss = share;
}

size_t test_link_dropped(const test_link *link) {
    return link->dropped;
}
