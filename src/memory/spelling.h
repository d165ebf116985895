/* Unicode spells "é" as one character, as keyboards do, or as two, as macOS does in the names of
 * files. Both are the same name, and an object keeps the spelling that it was first taught with. */
#pragma once

#include <fovea/memory.h>

#include <stdbool.h>

/** Whether they are canonically equivalent (Unicode Standard Annex 15). */
bool fv_name_same(const char *first, const char *second);

typedef struct {
    char text[256];
} fv_spelling;

/** `name` as an object spells it, or else as forgotten views do, or else as given. So a name that
 *  comes back has its old spelling, and one purge finds all its views. */
fv_status fv_memory_spell(fv_memory *memory, const char *name, fv_spelling *spelt, fv_error *err);
/** The same, but forgotten views of this very spelling come before an object of the other. */
fv_status fv_memory_spell_to_purge(fv_memory *memory, const char *name, fv_spelling *spelt,
                                   fv_error *err);
