/* The certificate and the secrets that the server makes or reads, with GnuTLS. */
#pragma once

#include <fovea/jobs.h>

/** Both are PEM text. */
typedef struct {
    char *certificate, *key;
} web_identity;

/** Checks that the two files belong together. Free `identity` even if this fails. */
fv_status web_identity_read(const char *certificate, const char *key, web_identity *identity,
                            fv_error *err);

/** A new key, and a certificate that it signs for these names and addresses. Free it likewise. */
fv_status web_identity_make(fv_strings hosts, web_identity *identity, fv_error *err);

void web_identity_free(web_identity *identity);

enum { WEB_FINGERPRINT_BYTES = 3 * 32 };

/** The certificate's SHA-256 digest, as browsers show it. */
fv_status web_identity_fingerprint(const web_identity *identity, char text[WEB_FINGERPRINT_BYTES],
                                   fv_error *err);

enum { WEB_TOKEN_BYTES = 33 };

/** 128 random bits, in hexadecimal. */
fv_status web_token_make(char token[WEB_TOKEN_BYTES], fv_error *err);

/** A digest of the token, in the same form. */
fv_status web_pass_make(const char *token, char pass[WEB_TOKEN_BYTES], fv_error *err);
