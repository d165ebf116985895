/* FFmpeg before 8 accepts any certificate from an rtsps server, whatever it is told. So Fovea makes
 * that connection itself, and FFmpeg speaks plain RTSP to it on loopback. */
#pragma once

#include <fovea/status.h>

typedef struct fv_tunnel fv_tunnel;

/** The file of certificates to trust in place of the system's, or NULL. */
const char *fv_trusted_certificates(void);

/** Connects to the server of an rtsps URL, and checks its certificate. */
fv_status fv_tunnel_open(const char *url, fv_tunnel **tunnel, fv_error *err);

/** The rtsp URL that leads there, for one connection. */
const char *fv_tunnel_url(const fv_tunnel *tunnel);

void fv_tunnel_close(fv_tunnel **tunnel);
