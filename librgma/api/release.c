/* Each of these skips whatever part the caller has taken and set to NULL. */
#include <rgma/rgma.h>
#include <stdlib.h>

static void free_texts(char **texts, int count)
{
    for (int i = 0; texts && i < count; i++)
        free(texts[i]);
    free(texts);
}

void RGMA_freeResourceEndpoint(RGMAResourceEndpoint *endpoint)
{
    if (endpoint)
        free(endpoint->url);
    free(endpoint);
}

void RGMA_freeEndpoint(RGMAResourceEndpoint *endpoint)
{
    RGMA_freeResourceEndpoint(endpoint);
}

void RGMA_freeStringList(RGMAStringList *list)
{
    if (list)
        free_texts(list->string, list->numStrings);
    free(list);
}

void RGMA_freeTupleSet(RGMATupleSet *set)
{
    if (!set)
        return;
    for (int i = 0; set->tuples && i < set->numTuples; i++)
        free_texts(set->tuples[i].cols, set->numCols);
    free(set->tuples);
    free(set->warning);
    free(set);
}

void RGMA_freeTupleStoreList(RGMATupleStoreList *list)
{
    if (!list)
        return;
    for (int i = 0; list->tupleStore && i < list->numTupleStores; i++)
        free(list->tupleStore[i].logicalName);
    free(list->tupleStore);
    free(list);
}

void RGMA_freeProducerTableEntryList(RGMAProducerTableEntryList *list)
{
    if (!list)
        return;
    for (int i = 0; list->producerTableEntry && i < list->numProducerTableEntries; i++) {
        RGMA_freeResourceEndpoint(list->producerTableEntry[i].endpoint);
        free(list->producerTableEntry[i].predicate);
    }
    free(list->producerTableEntry);
    free(list);
}

void RGMA_freeIndexList(RGMAIndexList *list)
{
    if (!list)
        return;
    for (int i = 0; list->index && i < list->numIndexes; i++) {
        free(list->index[i].indexName);
        free_texts(list->index[i].column, list->index[i].numCols);
    }
    free(list->index);
    free(list);
}

void RGMA_freeTableDefinition(RGMATableDefinition *definition)
{
    if (!definition)
        return;
    for (int i = 0; definition->column && i < definition->numColumns; i++)
        free(definition->column[i].name);
    free(definition->column);
    free(definition->tableName);
    free(definition->viewFor);
    free(definition);
}
