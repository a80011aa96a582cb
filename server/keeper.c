#include "server/keeper.h"

typedef ARRAY(const struct relation *) relation_list;

static void add_relation(void *context, const struct relation *relation)
{
    relation_list *list = context;

    if (relation == relation->base && ARRAY_PUSH(*list, relation))
        relation_share(relation);
}

static int declare_if_held(struct services *services, struct claim claim,
                           const struct relation *relation, struct error *err)
{
    int held = named_store_holds(services->stores, claim.caller->subject, KEPT_STORE,
                                 relation->definition->id, err);

    return held <= 0 ? held
                     : producer_declare(services->producers, claim,
                                        (struct declaration){relation->table.full_name, "",
                                                             FOR_EVER_NS, FOR_EVER_NS},
                                        err);
}

static int declare_held_tables(struct services *services, struct claim claim, struct error *err)
{
    json_t *vdbs = schema_vdbs(services->schema);
    relation_list tables = {0};
    int status = 0;

    for (size_t i = 0; status >= 0 && i < json_array_size(vdbs); i++)
        status =
            schema_list(services->schema, claim.caller,
                        json_text_at(json_array_get(vdbs, i), "name"), add_relation, &tables, err);
    for (size_t i = 0; i < tables.count; i++) {
        if (status >= 0)
            status = declare_if_held(services, claim, tables.items[i], err);
        relation_release(tables.items[i]);
    }
    free((void *)tables.items);
    json_decref(vdbs);
    return status;
}

int keeper_start(struct services *services, struct error *err)
{
    struct producer_info info = {
        .history = true, .latest = true, .shares_store = true, .owner = services->itself};
    struct claim claim = {services->itself, PRODUCER_PRIMARY,
                          producer_create(services->producers, info, KEPT_STORE, err)};

    return claim.id < 0 || declare_held_tables(services, claim, err) < 0 ? -1 : 0;
}
