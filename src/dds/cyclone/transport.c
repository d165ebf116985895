#include "dds/cyclone/transport.h"

#include "base/alloc.h"
#include "base/module.h"
#include "dds/cyclone/raw_type.h"

#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsrt/log.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { GUID_PREFIX = 12, SURVEY_BATCH = 8192 };

/* Cyclone configures a domain once in a process, so its participants share it. */
static pthread_mutex_t domains_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    dds_entity_t entity;
    int users;
} domains[FV_DDS_MAX_DOMAIN + 1];

/* Cyclone would print a line for each packet that a dead link refuses. What it says during one of
 * our calls goes into that call's error instead. */
static _Thread_local char complaint[256];

static void note_complaint(void *context, const dds_log_data_t *entry) {
    (void)context;
    if (!*complaint)
        snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(entry->message, "\n"),
                 entry->message);
}

static const char *reason(dds_return_t code) {
    return *complaint ? complaint : dds_strretcode(code);
}

static void ring_for_data(dds_entity_t reader, void *context) {
    (void)reader;
    const fv_dds_bell *bell = context;
    bell->heard(bell->context, false);
}

static void ring_for_graph(dds_entity_t reader, void *context) {
    (void)reader;
    const fv_dds_bell *bell = context;
    bell->heard(bell->context, true);
}

static dds_entity_t ringing_reader(fv_dds_participant *participant, dds_entity_t topic,
                                   const dds_qos_t *qos, dds_on_data_available_fn ring) {
    dds_listener_t *listener = dds_create_listener(&participant->bell);
    dds_lset_data_available(listener, ring);
    dds_entity_t reader = dds_create_reader(participant->entity, topic, qos, listener);
    dds_delete_listener(listener);
    return reader;
}

static void copy_guid(dds_entity_t entity, uint8_t *to) {
    dds_guid_t guid = {0};
    dds_get_guid(entity, &guid);
    memcpy(to, guid.v, FV_DDS_GUID);
}

static dds_return_t enter_domain(uint32_t domain, const char *config) {
    pthread_mutex_lock(&domains_lock);
    dds_set_log_sink(note_complaint, NULL);
    if (domains[domain].users == 0) domains[domain].entity = dds_create_domain(domain, config);
    dds_return_t code = domains[domain].entity;
    if (code >= 0) domains[domain].users++;
    pthread_mutex_unlock(&domains_lock);
    return code;
}

static void leave(fv_dds_participant *participant) {
    if (participant->entity > 0) dds_delete(participant->entity);
    pthread_mutex_lock(&domains_lock);
    if (--domains[participant->domain].users == 0) dds_delete(domains[participant->domain].entity);
    pthread_mutex_unlock(&domains_lock);
}

static dds_return_t create_participant(fv_dds_participant *self) {
    static const char ros_mark[] = "enclave=/;";
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, ros_mark, strlen(ros_mark));
    self->entity = dds_create_participant(self->domain, qos, NULL);
    dds_delete_qos(qos);
    if (self->entity < 0) return self->entity;
    copy_guid(self->entity, self->guid);
    self->participants =
        ringing_reader(self, DDS_BUILTIN_TOPIC_DCPSPARTICIPANT, NULL, ring_for_graph);
    if (self->participants < 0) return self->participants;
    self->publications =
        ringing_reader(self, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, ring_for_graph);
    if (self->publications < 0) return self->publications;
    self->subscriptions =
        ringing_reader(self, DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION, NULL, ring_for_graph);
    return self->subscriptions;
}

static fv_status join(fv_dds_participant *participant, const char *config, fv_error *err) {
    *complaint = 0;
    dds_return_t code = enter_domain(participant->domain, config);
    if (code >= 0 && (code = create_participant(participant)) < 0) leave(participant);
    if (code < 0)
        return fv_fail(err, FV_ERR_IO,
                       "cannot join ROS domain %u: %s; check that the network is up, and "
                       "CYCLONEDDS_URI if it is set",
                       participant->domain, reason(code));
    return FV_OK;
}

static dds_qos_t *make_qos(fv_qos wanted) {
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(
        qos, wanted.reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, wanted.depth);
    dds_qset_writer_data_lifecycle(qos, false);
    if (wanted.latched) {
        dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
        dds_qset_durability_service(qos, 0, DDS_HISTORY_KEEP_LAST, wanted.depth,
                                    DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED,
                                    DDS_LENGTH_UNLIMITED);
    }
    return qos;
}

static fv_status add(fv_dds_participant *participant, const fv_dds_terms *terms,
                     fv_dds_entity *entity, uint8_t guid[FV_DDS_GUID], fv_error *err) {
    *complaint = 0;
    dds_entity_t topic = fv_raw_topic(participant->entity, terms->topic, terms->type);
    dds_entity_t made = topic;
    if (topic >= 0) {
        dds_qos_t *qos = make_qos(terms->qos);
        made = terms->publishes ? dds_create_writer(participant->entity, topic, qos, NULL)
                                : ringing_reader(participant, topic, qos, ring_for_data);
        dds_delete_qos(qos);
    }
    if (made < 0) return fv_fail(err, FV_ERR_IO, "DDS refused it: %s", reason(made));
    *entity = made;
    copy_guid(made, guid);
    return FV_OK;
}

static void remove_endpoint(fv_dds_entity entity) {
    dds_entity_t topic = dds_get_topic(entity);
    dds_delete(entity);
    dds_delete(topic);
}

static const char *policy_name(uint32_t policy) {
    switch (policy) {
    case DDS_RELIABILITY_QOS_POLICY_ID:
        return "reliability";
    case DDS_DURABILITY_QOS_POLICY_ID:
        return "durability";
    case DDS_DEADLINE_QOS_POLICY_ID:
        return "deadline";
    case DDS_LIVELINESS_QOS_POLICY_ID:
        return "liveliness";
    case DDS_OWNERSHIP_QOS_POLICY_ID:
        return "ownership";
    case DDS_LATENCYBUDGET_QOS_POLICY_ID:
        return "latency budget";
    case DDS_DESTINATIONORDER_QOS_POLICY_ID:
        return "destination order";
    case DDS_DATA_REPRESENTATION_QOS_POLICY_ID:
        return "data representation";
    default:
        return NULL; /* Among them the partition and the type, which are no QoS to a user. */
    }
}

static fv_dds_health health(fv_dds_entity entity, bool publishes) {
    if (publishes) {
        dds_publication_matched_status_t matches = {0};
        dds_offered_incompatible_qos_status_t clashes = {0};
        dds_get_publication_matched_status(entity, &matches);
        dds_get_offered_incompatible_qos_status(entity, &clashes);
        return (fv_dds_health){matches.current_count, 0, policy_name(clashes.last_policy_id)};
    }
    dds_subscription_matched_status_t matches = {0};
    dds_requested_incompatible_qos_status_t clashes = {0};
    dds_sample_lost_status_t losses = {0};
    dds_get_subscription_matched_status(entity, &matches);
    dds_get_requested_incompatible_qos_status(entity, &clashes);
    dds_get_sample_lost_status(entity, &losses);
    return (fv_dds_health){matches.current_count, losses.total_count,
                           policy_name(clashes.last_policy_id)};
}

static fv_status write_message(fv_dds_entity writer, const void *data, size_t size, fv_error *err) {
    dds_return_t code = dds_write(writer, &(fv_dds_message){.data = data, .size = size});
    if (code < 0) return fv_fail(err, FV_ERR_IO, "DDS refused it: %s", dds_strretcode(code));
    return FV_OK;
}

static bool flush(fv_dds_entity writer, double seconds) {
    return dds_wait_for_acks(writer, (dds_duration_t)(seconds * DDS_NSECS_IN_SEC)) == 0;
}

static void *take(fv_dds_entity reader, fv_dds_message *message) {
    struct ddsi_serdata *sample;
    dds_sample_info_t about;
    while (dds_takecdr(reader, &sample, 1, &about, DDS_ANY_STATE) == 1) {
        if (about.valid_data) {
            *message = fv_raw_message(sample);
            return sample;
        }
        ddsi_serdata_unref(sample); /* Only word that a writer has gone. */
    }
    return NULL;
}

static void release(void *loan) {
    if (loan) ddsi_serdata_unref(loan);
}

static fv_qos read_qos(const dds_qos_t *qos) {
    dds_reliability_kind_t reliability = DDS_RELIABILITY_BEST_EFFORT;
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    int32_t depth = 0;
    dds_qget_reliability(qos, &reliability, NULL);
    dds_qget_durability(qos, &durability);
    dds_qget_history(qos, NULL, &depth);
    return (fv_qos){reliability == DDS_RELIABILITY_RELIABLE, durability != DDS_DURABILITY_VOLATILE,
                    depth};
}

typedef void (*sample_visit)(void *context, const void *sample);

/* Goes through one reader of the graph, and counts what belongs to others. Each of its samples
 * begins with a GUID. */
static size_t survey_reader(const fv_dds_participant *self, dds_entity_t reader, sample_visit visit,
                            void *context) {
    FV_OWNED void **samples = fv_alloc_zero(SURVEY_BATCH, sizeof *samples);
    FV_OWNED dds_sample_info_t *about = fv_alloc(SURVEY_BATCH, sizeof *about);
    if (!samples || !about) return 0;
    uint32_t gone = DDS_NOT_ALIVE_DISPOSED_INSTANCE_STATE | DDS_NOT_ALIVE_NO_WRITERS_INSTANCE_STATE;
    int32_t count = dds_take_mask(reader, samples, about, SURVEY_BATCH, SURVEY_BATCH, gone);
    if (count > 0) dds_return_loan(reader, samples, count);
    samples[0] = NULL;
    count =
        dds_read_mask(reader, samples, about, SURVEY_BATCH, SURVEY_BATCH, DDS_ALIVE_INSTANCE_STATE);
    size_t others = 0;
    for (int32_t i = 0; i < count; i++) {
        if (!about[i].valid_data || memcmp(samples[i], self->guid, GUID_PREFIX) == 0) continue;
        others++;
        if (visit) visit(context, samples[i]);
    }
    if (count > 0) dds_return_loan(reader, samples, count);
    return others;
}

typedef struct {
    fv_dds_visit visit;
    void *context;
    bool publishes;
} endpoint_visit;

static void visit_endpoint(void *context, const void *sample) {
    const endpoint_visit *caller = context;
    const dds_builtintopic_endpoint_t *found = sample;
    fv_dds_terms terms = {found->topic_name, found->type_name, caller->publishes,
                          read_qos(found->qos)};
    caller->visit(caller->context, &terms, found->key.v);
}

static size_t survey(const fv_dds_participant *participant, fv_dds_visit visit, void *context) {
    survey_reader(participant, participant->publications, visit_endpoint,
                  &(endpoint_visit){visit, context, true});
    survey_reader(participant, participant->subscriptions, visit_endpoint,
                  &(endpoint_visit){visit, context, false});
    return survey_reader(participant, participant->participants, NULL, NULL);
}

typedef struct {
    const uint8_t *guid;
    char *text;
} address_query;

/* Cyclone fills this property in from what discovery told it, whatever the other's vendor. */
static void note_addresses(void *context, const void *sample) {
    const address_query *query = context;
    const dds_builtintopic_participant_t *found = sample;
    char *value = NULL;
    if (memcmp(found->key.v, query->guid, GUID_PREFIX) == 0 &&
        dds_qget_prop(found->qos, "__NetworkAddresses", &value))
        snprintf(query->text, FV_DDS_ADDRESSES, "%s", value);
    dds_free(value);
}

static void addresses(const fv_dds_participant *participant, const uint8_t guid[FV_DDS_GUID],
                      char text[FV_DDS_ADDRESSES]) {
    *text = 0;
    survey_reader(participant, participant->participants, note_addresses,
                  &(address_query){guid, text});
}

FV_MODULE_EXPORT const fv_dds_transport fv_cyclone_transport = {
    join,  leave, add,     remove_endpoint, health,   write_message,
    flush, take,  release, survey,          addresses};
