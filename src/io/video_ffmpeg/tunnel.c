#include "io/video_ffmpeg/tunnel.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/thread.h"

#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/gnutls.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

enum { RTSPS_PORT = 322, PATIENCE_SECONDS = 5, TLS_RECORD_BYTES = 16384, URL_PART = 1024 };

struct fv_tunnel {
    char host[NI_MAXHOST], *url;
    int server, listener;
    gnutls_certificate_credentials_t trusted;
    gnutls_session_t session;
    pthread_t thread;
    bool started;
};

const char *fv_trusted_certificates(void) {
    const char *file = getenv("SSL_CERT_FILE");
    return file && *file ? file : NULL;
}

static fv_status reach_server(fv_tunnel *tunnel, int port, fv_error *err) {
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    char service[NI_MAXSERV];
    snprintf(service, sizeof service, "%d", port < 0 ? RTSPS_PORT : port);
    struct addrinfo *found;
    int code =
        getaddrinfo(tunnel->host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code) return fv_fail(err, FV_ERR_IO, "%s; check the address", gai_strerror(code));
    for (const struct addrinfo *at = found; at && tunnel->server < 0; at = at->ai_next) {
        tunnel->server = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        setsockopt(tunnel->server, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        if (connect(tunnel->server, at->ai_addr, at->ai_addrlen) == 0) break;
        code = errno == EINPROGRESS ? ETIMEDOUT : errno;
        close(tunnel->server);
        tunnel->server = -1;
    }
    freeaddrinfo(found);
    return tunnel->server >= 0 ? FV_OK
                               : fv_fail(err, FV_ERR_IO, "%s; check the address", strerror(code));
}

static fv_status load_trust(fv_tunnel *tunnel, fv_error *err) {
    const char *file = fv_trusted_certificates();
    if (gnutls_certificate_allocate_credentials(&tunnel->trusted) < 0) return fv_out_of_memory(err);
    if (!file)
        gnutls_certificate_set_x509_system_trust(tunnel->trusted);
    else if (gnutls_certificate_set_x509_trust_file(tunnel->trusted, file, GNUTLS_X509_FMT_PEM) < 1)
        return fv_fail(err, FV_ERR_IO, "SSL_CERT_FILE names %s, which holds no PEM certificate",
                       file);
    return FV_OK;
}

static fv_status explain_handshake(const fv_tunnel *tunnel, int code, fv_error *err) {
    if (code != GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
        return fv_fail(err, FV_ERR_IO, "TLS failed (%s); check that this port speaks rtsps",
                       gnutls_strerror(code));
    unsigned faults = gnutls_session_get_verify_cert_status(tunnel->session);
    if (faults & GNUTLS_CERT_SIGNER_NOT_FOUND)
        return fv_fail(err, FV_ERR_IO,
                       "its certificate is not trusted; to trust a camera's own, name its file in "
                       "SSL_CERT_FILE");
    if (faults & GNUTLS_CERT_UNEXPECTED_OWNER)
        return fv_fail(err, FV_ERR_IO,
                       "its certificate is not for %s; call the camera by the name on it",
                       tunnel->host);
    return fv_fail(
        err, FV_ERR_IO,
        "its certificate is out of date or unsound; check the clocks, or make a new one");
}

static fv_status shake_hands(fv_tunnel *tunnel, fv_error *err) {
    if (gnutls_init(&tunnel->session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL) < 0 ||
        gnutls_set_default_priority(tunnel->session) < 0 ||
        gnutls_credentials_set(tunnel->session, GNUTLS_CRD_CERTIFICATE, tunnel->trusted) < 0)
        return fv_out_of_memory(err);
    bool is_number = strchr(tunnel->host, ':') || inet_aton(tunnel->host, &(struct in_addr){0});
    if (!is_number)
        gnutls_server_name_set(tunnel->session, GNUTLS_NAME_DNS, tunnel->host,
                               strlen(tunnel->host));
    gnutls_session_set_verify_cert(tunnel->session, tunnel->host, 0);
    gnutls_transport_set_int(tunnel->session, tunnel->server);
    gnutls_handshake_set_timeout(tunnel->session, 1000 * PATIENCE_SECONDS);
    int code;
    do code = gnutls_handshake(tunnel->session);
    while (code < 0 && !gnutls_error_is_fatal(code));
    return code < 0 ? explain_handshake(tunnel, code, err) : FV_OK;
}

/* These two are false once either side has ended. */
static bool pass_to_server(const fv_tunnel *tunnel, int client) {
    char data[TLS_RECORD_BYTES];
    ssize_t size = recv(client, data, sizeof data, 0);
    return size > 0 && gnutls_record_send(tunnel->session, data, (size_t)size) == size;
}

static bool pass_to_client(const fv_tunnel *tunnel, int client) {
    char data[TLS_RECORD_BYTES];
    ssize_t size = gnutls_record_recv(tunnel->session, data, sizeof data);
    if (size < 0) return !gnutls_error_is_fatal((int)size);
    return size > 0 && send(client, data, (size_t)size, MSG_NOSIGNAL) == size;
}

static void *relay(void *context) {
    const fv_tunnel *tunnel = context;
    int client = accept4(tunnel->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) return NULL;
    struct pollfd ends[] = {{.fd = client, .events = POLLIN},
                            {.fd = tunnel->server, .events = POLLIN}};
    while (poll(ends, FV_COUNT(ends), -1) > 0) {
        if (ends[0].revents && !pass_to_server(tunnel, client)) break;
        if (ends[1].revents && !pass_to_client(tunnel, client)) break;
    }
    close(client);
    return NULL;
}

static fv_status await_client(fv_tunnel *tunnel, const char *user, const char *path,
                              fv_error *err) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    tunnel->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(tunnel->listener, (struct sockaddr *)&address, size) || listen(tunnel->listener, 1) ||
        getsockname(tunnel->listener, (struct sockaddr *)&address, &size))
        return fv_fail(err, FV_ERR_IO, "rtsps needs a port on 127.0.0.1: %s", strerror(errno));
    tunnel->url = av_asprintf("rtsp://%s%s127.0.0.1:%d%s", user, *user ? "@" : "",
                              ntohs(address.sin_port), path);
    tunnel->started = tunnel->url && fv_thread_start(&tunnel->thread, relay, tunnel);
    return tunnel->started ? FV_OK : fv_out_of_memory(err);
}

fv_status fv_tunnel_open(const char *url, fv_tunnel **tunnel, fv_error *err) {
    fv_tunnel *made = *tunnel = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_tunnel){.server = -1, .listener = -1};
    char user[URL_PART], path[URL_PART];
    int port;
    av_url_split(NULL, 0, user, sizeof user, made->host, sizeof made->host, &port, path,
                 sizeof path, url);
    fv_status status = load_trust(made, err);
    if (status == FV_OK) status = reach_server(made, port, err);
    if (status == FV_OK) status = shake_hands(made, err);
    if (status == FV_OK) status = await_client(made, user, path, err);
    if (status != FV_OK) fv_tunnel_close(tunnel);
    return status;
}

const char *fv_tunnel_url(const fv_tunnel *tunnel) {
    return tunnel->url;
}

void fv_tunnel_close(fv_tunnel **tunnel) {
    fv_tunnel *old = *tunnel;
    if (!old) return;
    if (old->started) {
        /* These wake the thread, wherever it waits. What FFmpeg said last is still sent. */
        shutdown(old->listener, SHUT_RDWR);
        shutdown(old->server, SHUT_RD);
        pthread_join(old->thread, NULL);
    }
    if (old->session) gnutls_deinit(old->session);
    if (old->trusted) gnutls_certificate_free_credentials(old->trusted);
    if (old->listener >= 0) close(old->listener);
    if (old->server >= 0) close(old->server);
    av_free(old->url);
    fv_free(old);
    *tunnel = NULL;
}
