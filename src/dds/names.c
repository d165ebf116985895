#include "dds/names.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static const char topic_prefix[] = "rt", type_infix[] = "::msg::dds_::", ros_infix[] = "/msg/";

static bool is_full_name(const char *name) {
    do {
        size_t length = strspn(++name, WORD);
        if (length == 0 || strchr(DIGITS, *name)) return false;
        name += length;
    } while (*name == '/');
    return !*name;
}

fv_status fv_dds_resolve(const char *space, const char *topic, char full[FV_DDS_NAME],
                         fv_error *err) {
    if (*topic == '/') space = "";
    space += *space == '/';
    int kept = (int)strlen(space);
    kept -= kept > 0 && space[kept - 1] == '/';
    int length = snprintf(full, FV_DDS_NAME, "%s%.*s/%s", kept ? "/" : "", kept, space,
                          topic + (*topic == '/'));
    if (length >= FV_DDS_NAME || !is_full_name(full))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "\"%s\" is no ROS name: it takes up to %d letters, digits and _, in parts "
                       "with / between, and no part starts with a digit",
                       full, FV_DDS_NAME - 1);
    return FV_OK;
}

fv_dds_names fv_names_to_dds(const char *topic, const char *type) {
    fv_dds_names names;
    snprintf(names.topic, sizeof names.topic, "%s%s", topic_prefix, topic);
    const char *infix = strstr(type, ros_infix);
    if (infix)
        snprintf(names.type, sizeof names.type, "%.*s%s%s_", (int)(infix - type), type, type_infix,
                 infix + strlen(ros_infix));
    else
        snprintf(names.type, sizeof names.type, "%s", type);
    return names;
}

void fv_name_copy(char to[FV_DDS_NAME], const char *from) {
    snprintf(to, FV_DDS_NAME, "%s", from);
    while (*(to += strspn(to, WORD "/:"))) *to = '?';
}

bool fv_names_from_dds(const char *topic, const char *type, fv_dds_endpoint *endpoint) {
    size_t prefix = strlen(topic_prefix);
    if (strncmp(topic, topic_prefix, prefix) != 0 || topic[prefix] != '/') return false;
    if (strstr(topic, "/_action/")) return false;
    fv_name_copy(endpoint->topic, topic + prefix);

    char spelt[FV_DDS_NAME];
    const char *infix = strstr(type, type_infix);
    if (infix && type[strlen(type) - 1] == '_') {
        const char *name = infix + strlen(type_infix);
        snprintf(spelt, sizeof spelt, "%.*s%s%.*s", (int)(infix - type), type, ros_infix,
                 (int)strlen(name) - 1, name);
        type = spelt;
    }
    fv_name_copy(endpoint->type, type);
    return true;
}
