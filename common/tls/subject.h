#pragma once

#include "common/base/buffer.h"

#include <openssl/x509.h>

/* Appends a name as R-GMA's rules spell it: RFC 2253, such as CN=x,O=y,C=z. */
void subject_append(struct buffer *out, const X509_NAME *name);
