#include "door.h"

#include "plain/failure.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <qrencode.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { URL_BYTES = 512, QUIET_ZONE = 2 };

fv_status web_door_check(const web_options *options, fv_error *err) {
    web_address address;
    WEB_TRY(web_address_parse(options->listen, &address, err));
    if (options->token) WEB_TRY(web_token_check(options->token, err));
    if (!options->certificate != !options->key)
        return web_fail(err, FV_ERR_ARGUMENT, "--cert and --key go together");
    if (options->hosts.count > WEB_MAX_HOSTS)
        return web_fail(err, FV_ERR_ARGUMENT, "--host may be given %d times", WEB_MAX_HOSTS);
    for (size_t i = 0; i < options->hosts.count; i++) {
        const char *host = options->hosts.items[i];
        web_authority authority;
        if (!*host || !web_authority_parse(host, &authority) || strcmp(authority.host, host) != 0)
            return web_fail(err, FV_ERR_ARGUMENT,
                            "--host takes a bare name, such as robot.example.org, not \"%s\"",
                            host);
    }
    return FV_OK;
}

static int port_of(const web_address *address) {
    return ntohs(address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port);
}

/* For a server on every address, the first that another machine could use. */
static void write_number(const web_address *bound, char number[INET6_ADDRSTRLEN]) {
    web_address address = *bound;
    if (web_address_is_any(bound)) {
        address = (web_address){.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
        struct ifaddrs *all = NULL;
        getifaddrs(&all);
        for (const struct ifaddrs *at = all; at && web_address_is_loopback(&address);
             at = at->ifa_next)
            if (at->ifa_addr && at->ifa_addr->sa_family == AF_INET && at->ifa_flags & IFF_RUNNING)
                memcpy(&address.v4, at->ifa_addr, sizeof address.v4);
        freeifaddrs(all);
    }
    int family = address.any.sa_family;
    inet_ntop(family, family == AF_INET6 ? (void *)&address.v6.sin6_addr : &address.v4.sin_addr,
              number, INET6_ADDRSTRLEN);
}

/* A name of the user's own means a proxy or a network in front, so it calls for a token too. */
static fv_status make_policy(const web_options *options, web_door *door, fv_error *err) {
    bool exposed = !web_address_is_loopback(&door->address);
    size_t count = 0;
    for (; count < options->hosts.count; count++) door->hosts[count] = options->hosts.items[count];
    door->hosts[count++] = door->number;
    door->hosts[count++] = "localhost";
    if (exposed && gethostname(door->machine, sizeof door->machine) == 0) {
        snprintf(door->on_network, sizeof door->on_network, "%s.local", door->machine);
        door->hosts[count++] = door->machine;
        door->hosts[count++] = door->on_network;
    }
    door->policy = (web_policy){
        options->token, {door->hosts, count}, options->tls || options->key, door->pass};
    if (!options->token && (exposed || options->hosts.count)) {
        door->policy.token = door->token;
        WEB_TRY(web_token_make(door->token, err));
    }
    return door->policy.token ? web_pass_make(door->policy.token, door->pass, err) : FV_OK;
}

static fv_status listen_at(web_door *door, int *listener, fv_error *err) {
    web_address *address = &door->address;
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
    *listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*listener >= 0 &&
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(*listener, &address->any, size) == 0 && listen(*listener, SOMAXCONN) == 0 &&
        getsockname(*listener, &address->any, &size) == 0)
        return FV_OK;
    int cause = errno;
    if (*listener >= 0) close(*listener);
    return web_fail(err, FV_ERR_IO,
                    "cannot listen on port %d of %s: %s; choose another with --listen",
                    port_of(address), door->number, strerror(cause));
}

fv_status web_door_open(const web_options *options, web_door *door, int *listener, fv_error *err) {
    WEB_TRY(web_address_parse(options->listen, &door->address, err));
    write_number(&door->address, door->number);
    WEB_TRY(make_policy(options, door, err));
    if (options->key)
        WEB_TRY(web_identity_read(options->certificate, options->key, &door->identity, err));
    else if (options->tls)
        WEB_TRY(web_identity_make(door->policy.hosts, &door->identity, err));
    return listen_at(door, listener, err);
}

static bool is_light(const QRcode *code, int x, int y) {
    return x < 0 || y < 0 || x >= code->width || y >= code->width ||
           !(code->data[y * code->width + x] & 1);
}

/* Two rows to a line, with the light cells drawn, as suits a dark terminal. Phones read both. */
static void draw_code(const fv_job *job, const char *url) {
    static const char *const blocks[] = {" ", "\u2584", "\u2580", "\u2588"};
    QRcode *code = QRcode_encodeString(url, 0, QR_ECLEVEL_L, QR_MODE_8, true);
    for (int y = -QUIET_ZONE; code && y < code->width + QUIET_ZONE; y += 2) {
        char line[URL_BYTES], *end = line;
        for (int x = -QUIET_ZONE; x < code->width + QUIET_ZONE; x++)
            end = stpcpy(end, blocks[2 * is_light(code, x, y) + is_light(code, x, y + 1)]);
        job->on_message(job->user, FV_NOTE, line);
    }
    QRcode_free(code);
}

static fv_status advise(const web_door *door, const fv_job *job, const web_options *options,
                        const char *url, fv_error *err) {
    bool exposed = !web_address_is_loopback(&door->address);
    if (exposed && options->show_code) draw_code(job, url);
    if (exposed && !door->policy.tls)
        job->on_message(job->user, FV_WARNING,
                        "without --tls, others on the network can read the token and the pictures, "
                        "and browsers there will not give the page their live camera");
    if (!options->tls || options->key) return FV_OK;
    char fingerprint[WEB_FINGERPRINT_BYTES], note[URL_BYTES];
    WEB_TRY(web_identity_fingerprint(&door->identity, fingerprint, err));
    snprintf(
        note, sizeof note,
        "The certificate signs itself, so browsers will warn of it. Its SHA-256 fingerprint:\n%s",
        fingerprint);
    job->on_message(job->user, FV_NOTE, note);
    return FV_OK;
}

fv_status web_door_announce(const web_door *door, const fv_job *job, const web_options *options,
                            fv_error *err) {
    const char *host = door->hosts[0], *token = door->policy.token;
    bool bracketed = strchr(host, ':');
    char url[URL_BYTES], json[2 * URL_BYTES], text[2 * URL_BYTES];
    snprintf(url, sizeof url, "http%s://%s%.255s%s:%d/%s%.128s", door->policy.tls ? "s" : "",
             bracketed ? "[" : "", host, bracketed ? "]" : "", port_of(&door->address),
             token ? "?token=" : "", token ? token : "");
    snprintf(json, sizeof json, "{\"event\": \"listening\", \"url\": \"%s\"}", url);
    snprintf(text, sizeof text, "Open %s in a browser. Ctrl-C stops the server.", url);
    WEB_TRY(advise(door, job, options, url, err));
    job->on_result(job->user, json, text);
    return FV_OK;
}

void web_door_close(web_door *door) {
    web_identity_free(&door->identity);
}
