#include "common/tls/subject.h"

#include <ctype.h>

/* The RFC has a keyword only for these. Any other attribute is its OID and its encoded value. */
static const char *keyword_of(const ASN1_OBJECT *type)
{
    static const struct {
        int nid;
        const char *keyword;
    } known[] = {{NID_commonName, "CN"},
                 {NID_countryName, "C"},
                 {NID_localityName, "L"},
                 {NID_stateOrProvinceName, "ST"},
                 {NID_organizationName, "O"},
                 {NID_organizationalUnitName, "OU"},
                 {NID_streetAddress, "STREET"},
                 {NID_domainComponent, "DC"},
                 {NID_userId, "UID"}};

    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].nid == OBJ_obj2nid(type))
            return known[i].keyword;
    return NULL;
}

static void append_entry(struct buffer *out, const X509_NAME_ENTRY *entry)
{
    const char *keyword = keyword_of(X509_NAME_ENTRY_get_object(entry));
    unsigned long flags = keyword ? ASN1_STRFLGS_RFC2253 & ~ASN1_STRFLGS_ESC_MSB
                                  : ASN1_STRFLGS_DUMP_ALL | ASN1_STRFLGS_DUMP_DER;
    BIO *value = BIO_new(BIO_s_mem());
    char oid[200], *text = NULL;

    OBJ_obj2txt(oid, sizeof oid, X509_NAME_ENTRY_get_object(entry), 1);
    buffer_printf(out, "%s=", keyword ? keyword : oid);
    out->failed |=
        !value || ASN1_STRING_print_ex(value, X509_NAME_ENTRY_get_data(entry), flags) < 0;
    for (long i = 0, size = out->failed ? 0 : BIO_get_mem_data(value, &text); i < size; i++)
        buffer_append_byte(out, keyword ? text[i] : tolower(text[i]));
    BIO_free(value);
}

void subject_append(struct buffer *out, const X509_NAME *name)
{
    for (int i = X509_NAME_entry_count(name) - 1; i >= 0; i--) {
        const X509_NAME_ENTRY *entry = X509_NAME_get_entry(name, i);

        append_entry(out, entry);
        if (i)
            buffer_append_byte(out, X509_NAME_ENTRY_set(entry) ==
                                            X509_NAME_ENTRY_set(X509_NAME_get_entry(name, i - 1))
                                        ? '+'
                                        : ',');
    }
}
