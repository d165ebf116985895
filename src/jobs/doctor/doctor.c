#include "jobs/doctor/checkup.h"

#include "io/file.h"

#include <fovea/doctor.h>

#include <math.h>
#include <string.h>

static const char *const LEVELS[] = {"note", "warning", "problem"};

void fv_finding(fv_findings *findings, fv_finding_level level, const char *code, const char *fix,
                const char *format, ...) {
    fv_error text;
    va_list arguments;
    va_start(arguments, format);
    fv_error_set_list(&text, format, arguments);
    va_end(arguments);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("finding"));
    fv_reply_set(&reply, "level", json_string(LEVELS[level]));
    fv_reply_set(&reply, "code", json_string(code));
    fv_reply_set(&reply, "text", fv_json_text(text.message));
    fv_reply_set(&reply, "fix", json_string(fix));
    fv_reply_say(&reply, "\n%s: %s\n  fix: %s", LEVELS[level], text.message, fix);
    findings->counts[level]++;
    findings->incomplete |= fv_reply_send(findings->job, &reply, NULL) != FV_OK;
}

static void say_rate(const fv_pulse *pulse, const fv_dds_endpoint *publisher, fv_reply *reply) {
    bool listened = pulse && pulse->reader;
    double rate = listened ? fv_pulse_rate(pulse) : NAN;
    /* What was latched comes all at once. */
    bool burst = listened && publisher && publisher->qos.latched &&
                 pulse->last_arrival - pulse->first_arrival < 0.1;
    fv_reply_set(reply, "rate", fv_json_number(burst ? 0 : rate, 2));
    fv_reply_set(reply, "messages", listened ? fv_json_count(pulse->messages) : json_null());
    fv_reply_set(reply, "malformed", listened ? fv_json_count(pulse->malformed) : json_null());
    if (rate > 0 && !burst)
        fv_reply_say(reply, "%9.1f Hz", rate);
    else
        fv_reply_say(reply, "%12s",
                     !pulse             ? "no publisher"
                     : !listened        ? "not sampled"
                     : !pulse->messages ? "silent"
                     : burst            ? "latched"
                                        : "once");
}

/* `one` is the first endpoint of its topic and type. */
static fv_status list_topic(const fv_job *job, const fv_checkup *checkup,
                            const fv_dds_endpoint *one, int width, fv_error *err) {
    const fv_dds_graph *graph = &checkup->graph;
    size_t counts[2] = {0}, index = fv_topics_index(&checkup->topics, one->topic, one->type);
    for (const fv_dds_endpoint *each = one;
         each < graph->endpoints + graph->endpoint_count && strcmp(each->topic, one->topic) == 0;
         each++)
        counts[each->publishes] += strcmp(each->type, one->type) == 0;
    const fv_dds_endpoint *publisher = fv_dds_graph_find(graph, one->topic, one->type, true);
    fv_qos qos = (publisher ? publisher : one)->qos;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("topic"));
    fv_reply_set(&reply, "topic", fv_json_text(one->topic));
    fv_reply_set(&reply, "type", fv_json_text(one->type));
    fv_reply_set(&reply, "publishers", fv_json_count(counts[true]));
    fv_reply_set(&reply, "subscribers", fv_json_count(counts[false]));
    fv_reply_set(&reply, "reliable", json_boolean(qos.reliable));
    fv_reply_set(&reply, "latched", json_boolean(qos.latched));
    fv_reply_say(&reply, "%-*s  %-22s", width, one->topic, fv_path_name(one->type));
    say_rate(index < checkup->topics.count ? &checkup->pulses[index] : NULL, publisher, &reply);
    if (!qos.reliable) fv_reply_say(&reply, "  best effort");
    return fv_reply_send(job, &reply, err);
}

static fv_status list_topics(const fv_job *job, const fv_checkup *checkup, fv_error *err) {
    const fv_dds_endpoint *all = checkup->graph.endpoints;
    size_t count = checkup->graph.endpoint_count, width = 0;
    for (size_t i = 0; i < count; i++)
        if (strlen(all[i].topic) > width) width = strlen(all[i].topic);
    for (size_t i = 0; i < count; i++) {
        bool listed = false;
        for (size_t j = i; j-- > 0 && !listed && strcmp(all[j].topic, all[i].topic) == 0;)
            listed = strcmp(all[j].type, all[i].type) == 0;
        if (!listed) FV_TRY(list_topic(job, checkup, &all[i], (int)width, err));
    }
    return FV_OK;
}

static void name_choice(fv_reply *reply, const char *key, const fv_topic *topic) {
    fv_reply_set(reply, key, fv_json_text(topic ? topic->name : NULL));
    if (topic) fv_reply_say(reply, "\n%-7s %s", key, topic->name);
}

static fv_status summarise(const fv_findings *findings, fv_error *err) {
    const fv_checkup *checkup = findings->checkup;
    size_t problems = findings->counts[FV_FINDING_PROBLEM],
           warnings = findings->counts[FV_FINDING_WARNING];
    FV_SCOPED(fv_reply_free) fv_reply reply = {.incomplete = findings->incomplete};
    fv_reply_set(&reply, "event", json_string("done"));
    fv_reply_set(&reply, "domain", fv_json_count(fv_dds_domain(checkup->node)));
    fv_reply_set(&reply, "nodes", json_array());
    fv_reply_say(&reply, "\n%-7s %u\n%-7s", "domain", fv_dds_domain(checkup->node), "nodes");
    for (size_t i = 0; i < checkup->graph.node_count; i++) {
        fv_reply_append(&reply, "nodes", fv_json_text(checkup->graph.nodes[i].name));
        fv_reply_say(&reply, " %s", checkup->graph.nodes[i].name);
    }
    if (checkup->graph.node_count == 0) fv_reply_say(&reply, " none");
    name_choice(&reply, "laser", checkup->laser.of[FV_ROLE_SCAN]);
    name_choice(&reply, "camera", checkup->eye.of[FV_ROLE_IMAGE]);
    name_choice(&reply, "depth", checkup->eye.of[FV_ROLE_DEPTH]);
    fv_reply_set(&reply, "problems", fv_json_count(problems));
    fv_reply_set(&reply, "warnings", fv_json_count(warnings));
    fv_reply_say(&reply, "\n%zu problem%s, %zu warning%s", problems, fv_plural(problems), warnings,
                 fv_plural(warnings));
    return fv_reply_send(findings->job, &reply, err);
}

fv_status fv_job_doctor(const fv_job *job, const char *space, fv_error *err) {
    char full[FV_DDS_NAME] = "";
    if (space && *space && strcmp(space, "/") != 0) FV_TRY(fv_dds_resolve("", space, full, err));
    FV_SCOPED(fv_checkup_free) fv_checkup checkup = {.space = full};
    FV_TRY(fv_checkup_listen(job, &checkup, err));
    FV_TRY(list_topics(job, &checkup, err));
    fv_findings findings = {.job = job, .checkup = &checkup};
    fv_diagnose_network(&findings);
    if (fv_checkup_sees_a_sensor(&checkup)) fv_diagnose_robot(&findings);
    return summarise(&findings, err);
}
