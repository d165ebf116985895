#include "dds/interfaces.h"

#include "base/maths.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

enum { CYCLONES_MOST = 4 };

typedef struct {
    struct in_addr addresses[CYCLONES_MOST], masks[CYCLONES_MOST];
    size_t count;
} subnets;

static struct in_addr address_of(const struct sockaddr *address) {
    return ((const struct sockaddr_in *)address)->sin_addr;
}

static bool leads_to_other_hosts(const struct ifaddrs *interface, bool multicast) {
    /* These have the same address on every computer. */
    static const char *const bridges[] = {"docker", "br-", "virbr"};
    for (size_t i = 0; i < FV_COUNT(bridges); i++)
        if (strncmp(interface->ifa_name, bridges[i], strlen(bridges[i])) == 0) return false;
    unsigned needed = IFF_UP | IFF_RUNNING | (multicast ? IFF_MULTICAST : 0);
    return interface->ifa_addr && interface->ifa_addr->sa_family == AF_INET &&
           (interface->ifa_flags & (needed | IFF_LOOPBACK | IFF_POINTOPOINT)) == needed;
}

static subnets list_subnets(bool multicast) {
    subnets found = {0};
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) return found;
    unsigned last = 0;
    for (struct ifaddrs *each = all; each && found.count < CYCLONES_MOST; each = each->ifa_next) {
        unsigned index = if_nametoindex(each->ifa_name);
        if (!leads_to_other_hosts(each, multicast) || index == last) continue;
        last = index; /* Cyclone takes one address of each. */
        found.addresses[found.count] = address_of(each->ifa_addr);
        found.masks[found.count++] = address_of(each->ifa_netmask);
    }
    freeifaddrs(all);
    return found;
}

/* `peer` may go on with a port, or with more peers. */
static bool is_neighbour(const subnets *own, const char *peer) {
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)strcspn(peer, ":; "), peer);
    struct addrinfo *answer;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &answer) != 0)
        return false;
    in_addr_t address = address_of(answer->ai_addr).s_addr;
    freeaddrinfo(answer);
    for (size_t i = 0; i < own->count; i++)
        if (((address ^ own->addresses[i].s_addr) & own->masks[i].s_addr) == 0) return true;
    return false;
}

void fv_interfaces_write(FILE *xml, const char *peers, bool multicast) {
    subnets own = list_subnets(multicast);
    if (own.count == 0) return;
    for (; *(peers += strspn(peers, "; ")); peers += strcspn(peers, "; "))
        if (!is_neighbour(&own, peers)) return;
    fputs("<DontRoute>true</DontRoute><Interfaces>", xml);
    for (size_t i = 0; i < own.count; i++) {
        char text[INET_ADDRSTRLEN];
        fprintf(xml, "<NetworkInterface address=\"%s\"/>",
                inet_ntop(AF_INET, &own.addresses[i], text, sizeof text));
    }
    fputs("</Interfaces>", xml);
}

/* A socket can be bound only to an address of this computer, or to a multicast group. */
static bool can_bind(const char *host) {
    struct addrinfo *answer, wanted = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
    if (getaddrinfo(host, NULL, &wanted, &answer) != 0) return false;
    int probe = socket(answer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool bound = probe >= 0 && bind(probe, answer->ai_addr, answer->ai_addrlen) == 0;
    if (probe >= 0) close(probe);
    freeaddrinfo(answer);
    return bound;
}

bool fv_addresses_are_own(const char *locators) {
    bool any = strcmp(locators, "localprocess") == 0;
    for (const char *at = locators; (at = strchr(at, '/')); any = true) {
        bool bracketed = *++at == '[';
        at += bracketed;
        char host[NI_MAXHOST];
        snprintf(host, sizeof host, "%.*s", (int)strcspn(at, bracketed ? "]" : ":@,"), at);
        if (!can_bind(host)) return false;
    }
    return any;
}
