#include "io/yaml/yaml.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

/* libyaml takes quadratic time over nesting, anchors and tags, and 150 bytes for each value. The
 * check for repeats is quadratic in the keys. The limits are checked at each read, so reads are
 * short. */
enum { MAX_DEPTH = 64, MAX_ANCHORS = 1024, MAX_TOKENS = 1000000, MAX_KEYS = 256, READ_BYTES = 512 };

struct fv_yaml {
    char *path;
    yaml_document_t document;
};

static const yaml_node_t *raw(fv_yaml_node node) {
    return yaml_document_get_node(&node.file->document, node.id);
}

static bool has_type(fv_yaml_node node, yaml_node_type_t type) {
    return fv_yaml_exists(node) && raw(node)->type == type;
}

static const char *text_of(fv_yaml_node node) {
    return has_type(node, YAML_SCALAR_NODE) ? (const char *)raw(node)->data.scalar.value : "";
}

static fv_yaml_node node_at(fv_yaml *file, int id, const char *name) {
    fv_yaml_node node = {.file = file, .id = id, .name = name, .line = 1};
    if (raw(node)) node.line = raw(node)->start_mark.line + 1;
    return node;
}

static size_t key_count(fv_yaml_node node) {
    if (!has_type(node, YAML_MAPPING_NODE)) return 0;
    return (size_t)(raw(node)->data.mapping.pairs.top - raw(node)->data.mapping.pairs.start);
}

static fv_yaml_node key_at(fv_yaml_node mapping, size_t index) {
    return node_at(mapping.file, raw(mapping)->data.mapping.pairs.start[index].key, mapping.name);
}

void fv_yaml_blame(fv_yaml_node node, fv_error *err) {
    fv_error_prefix(err, "%s:%zu", node.file->path, node.line);
}

static fv_status check_keys_differ(fv_yaml_node node, fv_error *err) {
    if (key_count(node) > MAX_KEYS)
        return fv_yaml_fail(node, err, "a mapping may hold %d keys", MAX_KEYS);
    const size_t longest_key = 256;
    const char *keys[MAX_KEYS];
    for (size_t i = 0; i < key_count(node); i++) {
        fv_yaml_node key = key_at(node, i);
        keys[i] = text_of(key);
        for (size_t j = 0; j < i; j++)
            if (strncmp(keys[i], keys[j], longest_key) == 0)
                return fv_yaml_fail(key, err, "'%.80s' is given twice; remove one", keys[i]);
    }
    return FV_OK;
}

typedef struct {
    FILE *stream;
    const yaml_parser_t *parser;
    size_t bytes;
    bool past_limit;
} source;

static bool is_too_intricate(const yaml_parser_t *parser) {
    return parser->flow_level + (parser->indents.top - parser->indents.start) > MAX_DEPTH ||
           parser->aliases.top - parser->aliases.start > MAX_ANCHORS ||
           parser->tag_directives.top - parser->tag_directives.start > MAX_ANCHORS ||
           parser->tokens_parsed > MAX_TOKENS;
}

static int read_within_limits(void *context, unsigned char *buffer, size_t size, size_t *got) {
    source *from = context;
    *got = fread(buffer, 1, FV_MIN(size, READ_BYTES), from->stream);
    from->bytes += *got;
    from->past_limit = from->bytes > FV_YAML_MAX_BYTES || is_too_intricate(from->parser);
    return !from->past_limit && !ferror(from->stream);
}

/* libyaml's own words do not name the slips that people make most. */
static const char *advice_for(const yaml_parser_t *parser) {
    if (parser->error != YAML_SCANNER_ERROR) return "; check the indentation, brackets and quotes";
    if (*parser->buffer.pointer == '\t') return "; indent with spaces, not tabs";
    if (*parser->buffer.pointer == '`') return "; remove the backticks";
    if (*parser->buffer.pointer == '\\') return "; write a path with /, or in single quotes";
    return "; here and on the line above, each colon needs a plain space after it, or quotes round "
           "its text";
}

static fv_status explain(const source *from, const char *path, fv_error *err) {
    const yaml_parser_t *parser = from->parser;
    if (parser->error == YAML_MEMORY_ERROR) return fv_out_of_memory(err);
    if (ferror(from->stream) && errno == EISDIR)
        return fv_fail(err, FV_ERR_IO, "%s: this is a folder; name the YAML file in it", path);
    if (ferror(from->stream)) return fv_fail(err, FV_ERR_IO, "%s: %s", path, strerror(errno));
    if (from->past_limit)
        return fv_fail(err, FV_ERR_LIMIT,
                       "%s: a YAML file may hold %d MB, nested %d deep, with %d tokens and %d "
                       "anchors; check that this is the right file",
                       path, FV_YAML_MAX_BYTES >> 20, MAX_DEPTH, MAX_TOKENS, MAX_ANCHORS);
    if (parser->error == YAML_READER_ERROR)
        return fv_fail(err, FV_ERR_FORMAT, "%s: not YAML text (%s at byte %zu); save it as UTF-8",
                       path, parser->problem, parser->problem_offset);
    return fv_fail(err, FV_ERR_FORMAT, "%s:%zu: not valid YAML: %s%s", path,
                   parser->problem_mark.line + 1, parser->problem, advice_for(parser));
}

static fv_status parse(FILE *stream, fv_yaml *file, fv_error *err) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return fv_out_of_memory(err);
    source from = {.stream = stream, .parser = &parser};
    yaml_parser_set_input(&parser, read_within_limits, &from);
    bool loaded = yaml_parser_load(&parser, &file->document);
    fv_status status = loaded ? FV_OK : explain(&from, file->path, err);
    yaml_parser_delete(&parser);
    return status;
}

/* With no `text`, it reads the file. */
static fv_status load(const char *path, const char *text, fv_yaml **file, fv_yaml_node *root,
                      fv_error *err) {
    *file = NULL;
    FV_SCOPED(fv_yaml_close) fv_yaml *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->path = fv_duplicate_text(path);
    if (!made->path) return fv_out_of_memory(err);

    FILE *stream = text ? fmemopen((void *)text, strlen(text), "r") : fopen(path, "rbe");
    if (!stream)
        return fv_fail(err, errno == ENOENT ? FV_ERR_NOT_FOUND : FV_ERR_IO, "%s: %s", path,
                       strerror(errno));
    fv_status status = parse(stream, made, err);
    fclose(stream);
    FV_TRY(status);

    int count = (int)(made->document.nodes.top - made->document.nodes.start);
    *root = node_at(made, count > 0, "the file");
    if (!has_type(*root, YAML_MAPPING_NODE))
        return fv_yaml_fail(*root, err, "expected lines of the form 'key: value'");
    for (int id = 1; id <= count; id++) FV_TRY(check_keys_differ(node_at(made, id, ""), err));
    *file = made;
    made = NULL;
    return FV_OK;
}

fv_status fv_yaml_open(const char *path, fv_yaml **file, fv_yaml_node *root, fv_error *err) {
    return load(path, NULL, file, root, err);
}

fv_status fv_yaml_open_text(const char *name, const char *text, fv_yaml **file, fv_yaml_node *root,
                            fv_error *err) {
    return load(name, text, file, root, err);
}

void fv_yaml_close(fv_yaml **file) {
    if (!*file) return;
    yaml_document_delete(&(*file)->document);
    fv_free((*file)->path);
    fv_free(*file);
    *file = NULL;
}

fv_yaml_node fv_yaml_get(fv_yaml_node mapping, const char *key) {
    for (size_t i = 0; i < key_count(mapping); i++) {
        if (strcmp(text_of(key_at(mapping, i)), key) != 0) continue;
        int id = raw(mapping)->data.mapping.pairs.start[i].value;
        fv_yaml_node value = node_at(mapping.file, id, key);
        if (has_type(value, YAML_SCALAR_NODE) && !*text_of(value)) value.id = 0;
        return value;
    }
    return (fv_yaml_node){.file = mapping.file, .name = key, .line = mapping.line};
}

fv_yaml_node fv_yaml_optional(fv_yaml_node mapping, const char *key) {
    fv_yaml_node value = fv_yaml_get(mapping, key);
    value.optional = true;
    return value;
}

/* The answer of a reader that did not get the `expected` kind of value. */
static fv_status refuse(fv_yaml_node node, const char *expected, fv_error *err) {
    if (!fv_yaml_exists(node) && node.optional) return FV_OK;
    if (!fv_yaml_exists(node))
        return fv_yaml_fail(node, err, "'%s' is missing; it should be %s", node.name, expected);
    if (!has_type(node, YAML_SCALAR_NODE))
        return fv_yaml_fail(node, err, "'%s' should be %s", node.name, expected);
    return fv_yaml_fail(node, err, "'%s' should be %s, not '%.80s'", node.name, expected,
                        text_of(node));
}

static bool is_among(const char *text, const char *const *words,
                     int (*compare)(const char *, const char *)) {
    while (*words && compare(text, *words) != 0) words++;
    return *words != NULL;
}

fv_status fv_yaml_mapping(fv_yaml_node node, const char *const *keys, fv_error *err) {
    if (!has_type(node, YAML_MAPPING_NODE)) return refuse(node, "'key: value' pairs", err);
    for (size_t i = 0; i < key_count(node); i++) {
        fv_yaml_node key = key_at(node, i);
        if (is_among(text_of(key), keys, strcmp)) continue;
        char known[sizeof err->message / 2] = "";
        for (size_t k = 0, used = 0; keys[k]; k++, used = strlen(known))
            snprintf(known + used, sizeof known - used, "%s%s", k ? ", " : "", keys[k]);
        return fv_yaml_fail(key, err, "unknown key '%.80s'; use one of %s", text_of(key), known);
    }
    return FV_OK;
}

fv_status fv_yaml_list(fv_yaml_node node, size_t *count, fv_error *err) {
    if (!has_type(node, YAML_SEQUENCE_NODE)) return refuse(node, "a list", err);
    *count = (size_t)(raw(node)->data.sequence.items.top - raw(node)->data.sequence.items.start);
    return FV_OK;
}

fv_yaml_node fv_yaml_item(fv_yaml_node list, size_t index) {
    return node_at(list.file, raw(list)->data.sequence.items.start[index], list.name);
}

fv_status fv_yaml_text(fv_yaml_node node, const char **text, fv_error *err) {
    if (!has_type(node, YAML_SCALAR_NODE)) return refuse(node, "text", err);
    *text = text_of(node);
    return FV_OK;
}

fv_status fv_yaml_path(fv_yaml_node node, char **path, fv_error *err) {
    if (!has_type(node, YAML_SCALAR_NODE)) return refuse(node, "a file's path", err);
    const char *name = text_of(node), *slash = strrchr(node.file->path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash - node.file->path) + 1 : 0;
    size_t size = (size_t)folder_length + strlen(name) + 1;
    *path = fv_alloc(size, 1);
    if (!*path) return fv_out_of_memory(err);
    snprintf(*path, size, "%.*s%s", folder_length, node.file->path, name);
    return FV_OK;
}

fv_status fv_yaml_flag(fv_yaml_node node, bool *flag, fv_error *err) {
    static const char *const yes[] = {"true", "yes", "on", "1", NULL};
    static const char *const no[] = {"false", "no", "off", "0", NULL};
    bool is_yes = is_among(text_of(node), yes, strcasecmp);
    if (!is_yes && !is_among(text_of(node), no, strcasecmp))
        return refuse(node, "true or false", err);
    *flag = is_yes;
    return FV_OK;
}

fv_status fv_yaml_number(fv_yaml_node node, double low, double high, double *value, fv_error *err) {
    double number;
    if (fv_parse_number(text_of(node), &number) && number >= low && number <= high) {
        *value = number;
        return FV_OK;
    }
    char expected[64];
    snprintf(expected, sizeof expected, "a number from %g to %g", low, high);
    return refuse(node, expected, err);
}

fv_status fv_yaml_numbers(fv_yaml_node node, size_t count, double low, double high, double *values,
                          fv_error *err) {
    size_t given = 0;
    if (fv_yaml_list(node, &given, NULL) != FV_OK || given != count) {
        char expected[64];
        snprintf(expected, sizeof expected, "a list of %zu numbers in [ ]", count);
        return refuse(node, expected, err);
    }
    for (size_t i = 0; i < count; i++)
        FV_TRY(fv_yaml_number(fv_yaml_item(node, i), low, high, &values[i], err));
    return FV_OK;
}
