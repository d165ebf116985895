/* Which of this computer's network interfaces Cyclone uses.
 *
 * Left alone it takes one, the first of equals; and of another node's addresses it may take one
 * that cannot be reached. Both fail with a TurtleBot 4, which has its base on usb0 and the laptop
 * on wlan0. So it is given them all, and told to use only the addresses that are on their subnets.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/** Writes elements of <General>. It writes none if one of `peers`, which have ; or spaces between,
 *  lies beyond a router. With `multicast`, interfaces that lack it are left out. */
void fv_interfaces_write(FILE *xml, const char *peers, bool multicast);

/** Whether a list of Cyclone's locators leads to this computer alone. One address is not enough:
 *  every TurtleBot 4 has the same one on usb0. */
bool fv_addresses_are_own(const char *locators);
