/* Where the server listens, who may come in, and how people are told of it. */
#pragma once

#include "plain/address.h"
#include "plain/guard.h"
#include "serve.h"
#include "tls.h"

enum { WEB_MAX_HOSTS = 16 };

/** Start from all zeros, and do not move it. */
typedef struct {
    web_address address;
    web_policy policy;
    web_identity identity;
    char token[WEB_TOKEN_BYTES], pass[WEB_TOKEN_BYTES];
    char number[INET6_ADDRSTRLEN]; /* The address to give people. */
    char machine[WEB_HOST_BYTES], on_network[WEB_HOST_BYTES + sizeof ".local"];
    const char *hosts[WEB_MAX_HOSTS + 4];
} web_door;

/** FV_ERR_ARGUMENT if the address, names, token or TLS files make no sense. */
fv_status web_door_check(const web_options *options, fv_error *err);

/** `listener` gets a socket that the caller owns. Close the door even if this fails. */
fv_status web_door_open(const web_options *options, web_door *door, int *listener, fv_error *err);

/** Sends the URL as the job's result, and advice as its messages. */
fv_status web_door_announce(const web_door *door, const fv_job *job, const web_options *options,
                            fv_error *err);

void web_door_close(web_door *door);
