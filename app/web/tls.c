#include "tls.h"

#include "plain/failure.h"

#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <string.h>

enum { DAY = 86400, VALID_DAYS = 365, X509_VERSION = 3, DIGEST_BYTES = 32, SERIAL_BYTES = 16 };

static fv_status checked(int result, fv_error *err) {
    return result >= 0 ? FV_OK : web_fail(err, FV_ERR_IO, "TLS: %s", gnutls_strerror(result));
}

static gnutls_datum_t datum_of(char *text) {
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static fv_status read_text(const char *path, char **text, fv_error *err) {
    gnutls_datum_t file;
    if (gnutls_load_file(path, &file) < 0)
        return web_fail(err, FV_ERR_IO, "%s: cannot read it: %s", path, strerror(errno));
    *text = (char *)file.data;
    return FV_OK;
}

fv_status web_identity_read(const char *certificate, const char *key, web_identity *identity,
                            fv_error *err) {
    WEB_TRY(read_text(certificate, &identity->certificate, err));
    WEB_TRY(read_text(key, &identity->key, err));
    gnutls_certificate_credentials_t trial;
    WEB_TRY(checked(gnutls_certificate_allocate_credentials(&trial), err));
    gnutls_datum_t chain = datum_of(identity->certificate), secret = datum_of(identity->key);
    int result = gnutls_certificate_set_x509_key_mem(trial, &chain, &secret, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(trial);
    if (result >= 0) return FV_OK;
    return web_fail(err, FV_ERR_FORMAT,
                    "%s, %s: expected a PEM certificate and its key, with no passphrase: %s",
                    certificate, key, gnutls_strerror(result));
}

static int add_host(gnutls_x509_crt_t certificate, const char *host) {
    struct in6_addr address;
    size_t size = inet_pton(AF_INET, host, &address) == 1    ? sizeof(struct in_addr)
                  : inet_pton(AF_INET6, host, &address) == 1 ? sizeof address
                                                             : 0;
    return gnutls_x509_crt_set_subject_alt_name(
        certificate, size ? GNUTLS_SAN_IPADDRESS : GNUTLS_SAN_DNSNAME,
        size ? (const void *)&address : host, (unsigned)(size ? size : strlen(host)),
        GNUTLS_FSAN_APPEND);
}

static fv_status sign(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key, fv_strings hosts,
                      fv_error *err) {
    uint8_t serial[SERIAL_BYTES] = {1};
    time_t now = time(NULL);
    WEB_TRY(checked(gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1), err));
    WEB_TRY(checked(gnutls_x509_crt_set_serial(certificate, serial, sizeof serial), err));
    WEB_TRY(checked(gnutls_x509_crt_set_version(certificate, X509_VERSION), err));
    WEB_TRY(checked(gnutls_x509_crt_set_dn(certificate, "CN=Fovea", NULL), err));
    WEB_TRY(checked(gnutls_x509_crt_set_activation_time(certificate, now - DAY), err));
    WEB_TRY(checked(gnutls_x509_crt_set_expiration_time(certificate, now + VALID_DAYS * DAY), err));
    WEB_TRY(checked(gnutls_x509_crt_set_key(certificate, key), err));
    WEB_TRY(checked(gnutls_x509_crt_set_key_purpose_oid(certificate, GNUTLS_KP_TLS_WWW_SERVER, 0),
                    err));
    for (size_t i = 0; i < hosts.count; i++)
        WEB_TRY(checked(add_host(certificate, hosts.items[i]), err));
    return checked(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0), err);
}

static void free_key(gnutls_x509_privkey_t *key) {
    gnutls_x509_privkey_deinit(*key);
}

static void free_certificate(gnutls_x509_crt_t *certificate) {
    gnutls_x509_crt_deinit(*certificate);
}

fv_status web_identity_make(fv_strings hosts, web_identity *identity, fv_error *err) {
    const unsigned curve = GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    WEB_SCOPED(free_key) gnutls_x509_privkey_t key = NULL;
    WEB_SCOPED(free_certificate) gnutls_x509_crt_t certificate = NULL;
    WEB_TRY(checked(gnutls_x509_privkey_init(&key), err));
    WEB_TRY(checked(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, curve, 0), err));
    WEB_TRY(checked(gnutls_x509_crt_init(&certificate), err));
    WEB_TRY(sign(certificate, key, hosts, err));
    gnutls_datum_t text;
    WEB_TRY(checked(gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_PEM, &text), err));
    identity->key = (char *)text.data;
    WEB_TRY(checked(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &text), err));
    identity->certificate = (char *)text.data;
    return FV_OK;
}

void web_identity_free(web_identity *identity) {
    gnutls_free(identity->certificate);
    gnutls_free(identity->key);
}

fv_status web_identity_fingerprint(const web_identity *identity, char text[WEB_FINGERPRINT_BYTES],
                                   fv_error *err) {
    WEB_SCOPED(free_certificate) gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t pem = datum_of(identity->certificate);
    uint8_t digest[DIGEST_BYTES];
    size_t size = sizeof digest;
    WEB_TRY(checked(gnutls_x509_crt_init(&certificate), err));
    WEB_TRY(checked(gnutls_x509_crt_import(certificate, &pem, GNUTLS_X509_FMT_PEM), err));
    WEB_TRY(checked(gnutls_x509_crt_get_fingerprint(certificate, GNUTLS_DIG_SHA256, digest, &size),
                    err));
    for (size_t i = 0; i < sizeof digest; i++)
        text += sprintf(text, i ? ":%02X" : "%02X", digest[i]);
    return FV_OK;
}

fv_status web_token_make(char token[WEB_TOKEN_BYTES], fv_error *err) {
    uint8_t bits[WEB_TOKEN_BYTES / 2];
    size_t size = WEB_TOKEN_BYTES;
    WEB_TRY(checked(gnutls_rnd(GNUTLS_RND_KEY, bits, sizeof bits), err));
    return checked(gnutls_hex_encode(&(gnutls_datum_t){bits, sizeof bits}, token, &size), err);
}

fv_status web_pass_make(const char *token, char pass[WEB_TOKEN_BYTES], fv_error *err) {
    uint8_t digest[32];
    size_t size = WEB_TOKEN_BYTES;
    WEB_TRY(checked(gnutls_hash_fast(GNUTLS_DIG_SHA256, token, strlen(token), digest), err));
    return checked(gnutls_hex_encode(&(gnutls_datum_t){digest, WEB_TOKEN_BYTES / 2}, pass, &size),
                   err);
}
