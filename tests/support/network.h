/* Networks that a test makes for itself, so that no DDS packet can reach a real one. Each host is
 * a network namespace, and no interface has multicast.
 *
 *     int main(void) {
 *         test_network_isolate();
 *         ...
 *     static void scans_arrive(void **state) {
 *         test_network_require();
 */
#pragma once

#include "support/check.h"

#include <stdbool.h>
#include <stddef.h>

/** Call first in main, before any thread starts. It moves the program to a host that has only a
 *  loopback, and sets ROS's variables so that nodes there find each other. False if it may not. */
bool test_network_isolate(void);

/** Call first in each test. It skips the test where namespaces are not allowed. */
void test_network_require(void);

/** For main, in place of test_network_isolate and cmocka's runner. These tests mostly wait, so they
 *  all run at once, each in a process on a host of its own. */
#define test_run_side_by_side(tests) test_run_forked((tests), sizeof(tests) / sizeof *(tests))
int test_run_forked(const struct CMUnitTest *tests, size_t count);

typedef enum { TEST_ROBOT_HOST, TEST_LAPTOP_HOST } test_host;

/** Two more hosts, with an Ethernet between them whose frames a thread carries. Like a TurtleBot
 * 4's Raspberry Pi, each first has another interface, which does not lead to the other host. */
typedef struct test_link test_link;

/** Skips the test if /dev/net/tun may not be opened. */
test_link *test_link_open(void);
/** Goes back to the first host. */
void test_link_close(test_link *link);

/** What this thread starts from now on, nodes and programs, lives on `host`, and has the other for
 *  its static peer. A process can have nodes on one host at a time. */
void test_link_enter(const test_link *link, test_host host);

/** The share of frames that are dropped, each way: 0 at first, and 1 for a cut. */
void test_link_set_loss(test_link *link, float share);
size_t test_link_dropped(const test_link *link);
