/* What the grid's processes are told: by a dispatcher's user, a guest, an engine or a space's
 * client. */
#include "grid/bank/caps.h"
#include "grid/engine/stock.h"
#include "grid/farm/results.h"
#include "grid/space/shelves.h"
#include "grid/wire/packet_text.h"
#include "test/fuzz/target.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool next_packet(struct input *rest, struct packet *packet)
{
    if (rest->size < PACKET_HEAD_SIZE)
        return false;
    *packet = packet_at(rest->bytes);
    packet->size = (uint32_t)MIN(packet->size, rest->size - PACKET_HEAD_SIZE);
    rest->bytes += PACKET_HEAD_SIZE + packet->size;
    rest->size -= PACKET_HEAD_SIZE + packet->size;
    return true;
}

static void read_line_twice(struct input line)
{
    struct buffer room = {}, again = {}, text = {};
    struct packet first, second;

    if (packet_from_line(&first, line.bytes, line.size, &room, &failure) > 0 &&
        first.type < PACKET_PUBLIC_COUNT) {
        packet_append_line(&text, first);
        REQUIRE(packet_from_line(&second, text.data, text.size - 1, &again, &failure) > 0);
        REQUIRE(first.type == second.type && first.size == second.size &&
                !memcmp(first.payload, second.payload, first.size));
    }
    buffer_free(&room);
    buffer_free(&again);
    buffer_free(&text);
}

void fuzz_packets(struct input input)
{
    struct accounts accounts = {};
    struct backlog results = {};
    struct packet packet;

    read_line_twice(input);
    folder_put("caps", input);
    caps_read(&accounts, "caps", &failure);
    map_free(&accounts.by_subject);
    REQUIRE(unlink("caps") == 0 && mkdir("inside", 0700) == 0);

    struct stock stock = {open("inside", O_RDONLY), "guest", .room = 1 << 20};
    for (bool is_open = true; next_packet(&input, &packet);) {
        if (packet.type != PACKET_FILE && packet.type != PACKET_CHUNK)
            continue;
        is_open = is_open && (packet.type == PACKET_FILE ? stock_add : stock_fill)(&stock, packet,
                                                                                   &failure) >= 0;
        results_add(&results, packet, 1 << 20, &failure);
    }
    results_write(&results, stock.cache, &failure);
    REQUIRE(access("caps", F_OK) < 0); /* which an input calls ../caps */
    close(stock.cache);
    stock_free(&stock);
    backlog_free(&results);
    folder_clear();
}

static void spell_and_read_back(struct fields tuple)
{
    struct buffer line = {}, again = {};

    tuple_spell(&line, tuple, "\t");

    char *rest = (char *)buffer_text(&line);
    for (const char *word; (word = strsep(&rest, "\t"));)
        REQUIRE(tuple_append_word(&again, word, &failure) == 0);
    REQUIRE(tuple_matches((struct fields){again.data, again.size}, tuple));
    buffer_free(&line);
    buffer_free(&again);
}

void fuzz_tuples(struct input input)
{
    struct buffer answer = {};
    struct space_request request;
    struct shelves shelves;
    struct packet packet;

    tuple_append_word(&answer, input.bytes, &failure);
    space_check_name(input.bytes, &failure);
    REQUIRE(shelves_open(&shelves, NULL, "s", 4000, &failure) == 0);
    for (int64_t now = 1; next_packet(&input, &packet); now++) {
        struct fields tuple, found;

        buffer_clear(&answer);
        if (space_request_read(packet, &request, &failure) == 0 &&
            shelves_apply(&shelves, (struct asker){"client", "s", 1, now}, packet.type, &request,
                          &answer, &failure) > 0) {
            found = (struct fields){answer.data, answer.size};
            REQUIRE(fields_read(&found, "iib", &(int64_t){}, &(int64_t){}, &tuple));
            if (tuple.size)
                spell_and_read_back(tuple);
        }
        shelves_expire(&shelves, now);
        REQUIRE(shelves_commit(&shelves, &failure) == 0 && shelves.tuples >= 0);
    }
    shelves_close(&shelves);
    buffer_free(&answer);
}
