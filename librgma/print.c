#include "librgma/print.h"

#include "common/base/log.h"

int subscriber_print(struct subscriber *subscriber, struct printer *printer, struct error *err)
{
    frame_list frames = {};
    int status = 0;

    for (const char *warning = NULL; status == 0 && !subscriber->ended; frame_list_clear(&frames)) {
        status = subscriber_pop(subscriber, MAX_WAIT_MS, &frames, &warning, err);
        if (status == 0 && warning && strcmp(warning, WARNING_NO_PRODUCERS) != 0)
            log_warning(warning);
        for (size_t i = 0; status == 0 && i < frames.count; i++)
            status = printer_add(printer, frames.items[i], err);
    }
    frame_list_free(&frames);
    if (status == 0)
        status = remote_end(&subscriber->remote, "close", err);
    return printer_finish(printer, status < 0 ? &(struct error){} : err) | status;
}
