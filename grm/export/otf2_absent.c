/* Stands in for the OTF2 writer in a build without that library. */
#include "common/base/left_out.h"
#include "grm/export/export.h"

int export_otf2(struct trace *, const char *, struct error *err)
{
    return error_set(err, BUILT_WITHOUT("OTF2"));
}
