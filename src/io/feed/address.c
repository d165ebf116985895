#include "io/feed/address.h"

#include "io/bag/bag.h"
#include "io/file.h"
#include "io/photo_format.h"

#include <string.h>
#include <unistd.h>

static const char NETWORK[] = "ros2";

/* A topic's name has no colon, though a path may. */
static size_t source_length(const char *input) {
    const char *colon = strrchr(input, ':');
    return colon && access(input, F_OK) != 0 ? (size_t)(colon - input) : strlen(input);
}

/* Many who use ROS have a workspace of this name. */
static bool is_network(const char *input) {
    size_t length = source_length(input);
    if (length != strlen(NETWORK) || strncmp(input, NETWORK, length) != 0) return false;
    if (input[length] || access(input, F_OK) != 0) return true;
    return fv_is_folder(input) && !fv_is_bag(input) && !fv_folder_has(input, fv_is_folder_photo);
}

bool fv_is_ros_input(const char *input) {
    FV_OWNED char *path = fv_format("%.*s", (int)source_length(input), input);
    return is_network(input) || (path && fv_is_bag(path));
}

fv_status fv_ros_address_parse(const char *input, fv_ros_address *address, fv_error *err) {
    size_t length = source_length(input);
    bool live = is_network(input);
    *address = (fv_ros_address){live ? NULL : fv_format("%.*s", (int)length, input),
                                fv_duplicate_text(input + length + (input[length] == ':'))};
    return address->topics && (live || address->bag) ? FV_OK : fv_out_of_memory(err);
}

void fv_ros_address_free(fv_ros_address *address) {
    fv_free(address->bag);
    fv_free(address->topics);
}

static fv_status choose(char *names, const fv_topics *topics, fv_role lead, fv_topic_choice *choice,
                        fv_error *err) {
    for (char *rest, *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        FV_TRY(fv_topics_assign(topics, name, choice, err));
    const fv_topic *stray = choice->of[lead == FV_ROLE_SCAN ? FV_ROLE_IMAGE : FV_ROLE_SCAN];
    if (stray) return fv_topic_misfit(stray, err);
    fv_topics_choose(topics, lead, choice);
    if (choice->of[lead]) return FV_OK;
    return fv_fail(err, FV_ERR_NOT_FOUND, "no topic holds %s",
                   lead == FV_ROLE_SCAN ? "a LaserScan" : "a camera's Image or CompressedImage");
}

fv_status fv_ros_address_choose(const fv_ros_address *address, const fv_topics *topics,
                                fv_role lead, fv_topic_choice *choice, fv_error *err) {
    FV_OWNED char *names = fv_duplicate_text(address->topics);
    if (!names) return fv_out_of_memory(err);
    fv_error cause;
    fv_status status = choose(names, topics, lead, choice, &cause);
    if (status == FV_OK) return FV_OK;
    char list[sizeof cause.message * 2 / 3];
    fv_topics_describe(topics, list, sizeof list);
    return fv_fail(err, status, "%s; the %s has %s", cause.message,
                   address->bag ? "bag" : "network", list);
}
