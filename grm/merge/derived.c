#include "grm/merge/derived.h"

#include "common/table/builder.h"
#include "grm/merge/replay.h"

enum { MEMOS = 1024 };

/* A trace holds each text once, so its address finds its code in the present frame. */
struct memo {
    const char *text;
    int32_t column, code;
};

struct derived_cursor {
    struct cursor cursor;
    struct trace *trace;
    struct replay replay;
    struct builder builder;
    enum compression compression;
    frame_list ready; /* one step can make many rows */
    size_t taken;
    struct memo memos[MEMOS];
};

static bool seal(struct derived_cursor *self)
{
    struct error no_memory;
    struct frame *frame = builder_finish(&self->builder, (struct frame_label){.table = ""},
                                         self->compression, &no_memory);

    memset(self->memos, 0, sizeof self->memos);
    return frame_list_add(&self->ready, frame, &no_memory) == 0;
}

static int64_t code_of(struct derived_cursor *self, size_t column, const char *text)
{
    struct memo *memo = &self->memos[((uintptr_t)text / 8 + column) % MEMOS];

    if (memo->text != text || memo->column != (int32_t)column)
        *memo =
            (struct memo){text, (int32_t)column,
                          (int32_t)builder_code(&self->builder, column, text, &(struct error){0})};
    return memo->code;
}

/* It is inlined and unrolled, so that the row's values never exist as such. */
static inline __attribute__((always_inline)) bool add_row(struct derived_cursor *self, size_t count,
                                                          struct value *row)
{
    struct builder *builder = &self->builder;
    struct builder_column *columns = builder->columns.items;
    size_t number = builder->rows;
    bool has_codes = true;

    if (number == builder->capacity && builder_reserve(builder, number + 1, &(struct error){0}) < 0)
        return false;
    row[0] = value_of_name(self->trace->job);
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        int64_t word =
            row[i].type == VALUE_TEXT ? code_of(self, i, row[i].text) : value_word(row[i]);

        has_codes &= row[i].type != VALUE_TEXT || word >= 0;
        if (row[i].type)
            builder_put(&columns[i], number, word);
    }
    builder->rows++;
    return has_codes && (!builder_full(builder) || seal(self));
}

static bool add_event(void *context, const struct event *event)
{
    struct value row[Event_COLUMNS];

    for (size_t i = Event_Job + 1; i < Event_COLUMNS; i++)
        row[i] = event_value(event, i);
    if (event->late)
        trace_warn(
            ((struct derived_cursor *)context)->trace,
            "some events came late, and are out of order; the finished trace has them in order");
    return add_row(context, Event_COLUMNS, row);
}

static bool add_block(void *context, const struct block *block)
{
    int64_t duration = block->end - block->start;

    return add_row(context, Block_COLUMNS,
                   (struct value[Block_COLUMNS]){
                       [Block_Process] = value_unless_none(block->thread->process->number),
                       [Block_Rank] = value_unless_none(block->rank),
                       [Block_Thread] = value_unless_none(block->thread->number),
                       [Block_Name] = value_of_name(block->name),
                       [Block_Site] = value_of_name(block->site),
                       [Block_Depth] = value_integer(block->depth),
                       [Block_StartNs] = value_integer(block->start),
                       [Block_DurationNs] = value_integer(duration),
                       [Block_SelfNs] = value_integer(duration - block->inner - block->outside),
                       [Block_Open] = value_integer(block->open),
                       [Block_Calls] = value_integer(block->calls),
                       [Block_Bytes] = value_unless_none(block->bytes),
                   });
}

static bool add_collective(void *context, const struct block *block)
{
    return block->collective.number == NONE ||
           add_row(context, Collective_COLUMNS,
                   (struct value[Collective_COLUMNS]){
                       [Collective_Process] = value_unless_none(block->thread->process->number),
                       [Collective_Rank] = value_unless_none(block->rank),
                       [Collective_Comm] = value_unless_none(block->collective.comm),
                       [Collective_Number] = value_integer(block->collective.number),
                       [Collective_Name] = value_of_name(block->name),
                       [Collective_Root] = value_unless_none(block->collective.root),
                       [Collective_Bytes] = value_unless_none(block->bytes),
                       [Collective_StartNs] = value_integer(block->start),
                       [Collective_DurationNs] = value_integer(block->end - block->start),
                       [Collective_WaitNs] = value_integer(block->collective.wait),
                       [Collective_World] = value_unless_none(block->thread->process->world),
                   });
}

static struct value process_number(const struct message_end *end)
{
    return value_unless_none(end->thread ? end->thread->process->number : NONE);
}

static bool add_message(void *context, const struct message *message)
{
    const struct message_end *send = &message->send, *receive = &message->receive;

    return add_row(
        context, Message_COLUMNS,
        (struct value[Message_COLUMNS]){
            [Message_Sender] = value_unless_none(message->channel.sender),
            [Message_Receiver] = value_unless_none(message->channel.receiver),
            [Message_SenderProcess] = process_number(send),
            [Message_ReceiverProcess] = process_number(receive),
            [Message_Tag] = value_unless_none(message->channel.tag),
            [Message_Comm] = value_unless_none(message->channel.comm),
            [Message_Bytes] = value_unless_none(send->thread ? send->bytes : receive->bytes),
            [Message_SendNs] = value_unless_none(send->time),
            [Message_ReceiveNs] = value_unless_none(receive->time),
            [Message_WaitNs] = value_unless_none(message_wait(message)),
            [Message_World] = value_unless_none(message->channel.world),
        });
}

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct derived_cursor *self = (struct derived_cursor *)cursor;
    int status = 1;

    if (self->taken == self->ready.count) {
        frame_list_clear(&self->ready);
        self->taken = 0;
        while (status > 0 && !self->ready.count)
            status = replay_step(&self->replay, err);
    }
    if (status == 0 && self->builder.rows && !seal(self))
        return error_no_memory(err);
    if (status < 0 || !self->ready.count)
        return status;
    *frame = frame_share(self->ready.items[self->taken++]);
    return 1;
}

static void clean_up(struct cursor *cursor)
{
    struct derived_cursor *self = (struct derived_cursor *)cursor;

    replay_free(&self->replay);
    builder_free(&self->builder);
    frame_list_free(&self->ready);
}

struct cursor *derived_open(struct trace *trace, enum grm_table table, enum merge_order order,
                            enum compression compression, struct error *err)
{
    struct replay_listener listeners[TABLE_COUNT] = {
        [TABLE_Event] = {.event = add_event},
        [TABLE_Block] = {.block = add_block},
        [TABLE_Message] = {.message = add_message},
        [TABLE_Collective] = {.block = add_collective},
    };
    struct derived_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (!self)
        return NULL;
    self->cursor.clean_up = clean_up;
    self->trace = trace;
    self->compression = compression;
    listeners[table].context = self;
    replay_init(&self->replay, trace, order, listeners[table]);
    if (builder_add_table(&self->builder, grm_table(table), false, err) == 0)
        return &self->cursor;
    cursor_close(&self->cursor);
    return NULL;
}
