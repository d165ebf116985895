#include "dds/discovery.h"

#include "base/maths.h"
#include "base/number.h"
#include "dds/cyclone/transport.h"
#include "dds/interfaces.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { SUBNET, LOCALHOST, OFF, SYSTEM_DEFAULT } reach;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

fv_status fv_discovery_domain(uint32_t *domain, fv_error *err) {
    const char *text = variable("ROS_DOMAIN_ID");
    double number = 0;
    if (*text && !(fv_parse_number(text, &number) && number >= 0 && number <= FV_DDS_MAX_DOMAIN &&
                   number == floor(number)))
        return fv_fail(
            err, FV_ERR_ARGUMENT,
            "ROS_DOMAIN_ID is \"%s\"; set it to the robot's, a whole number from 0 to %d", text,
            FV_DDS_MAX_DOMAIN);
    *domain = (uint32_t)number;
    return FV_OK;
}

static fv_status read_range(reach *range, fv_error *err) {
    static const char *const names[] = {"SUBNET", "LOCALHOST", "OFF", "SYSTEM_DEFAULT"};
    const char *text = variable("ROS_AUTOMATIC_DISCOVERY_RANGE");
    for (size_t i = 0; i < FV_COUNT(names); i++)
        if (!*text || strcmp(text, names[i]) == 0) {
            *range = (reach)i;
            return FV_OK;
        }
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "ROS_AUTOMATIC_DISCOVERY_RANGE is \"%s\"; it may be SUBNET, LOCALHOST, OFF or "
                   "SYSTEM_DEFAULT",
                   text);
}

static fv_status write_peers(FILE *xml, const char *peers, bool localhost, fv_error *err) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:-_[]; ";
    if (peers[strspn(peers, allowed)])
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "ROS_STATIC_PEERS is \"%s\"; give addresses or host names, with ; between",
                       peers);
    fputs("<Peers>", xml);
    if (localhost) fputs("<Peer address=\"127.0.0.1\"/>", xml);
    while (*(peers += strspn(peers, "; "))) {
        int length = (int)strcspn(peers, "; ");
        fprintf(xml, "<Peer address=\"%.*s\"/>", length, peers);
        peers += length;
    }
    fputs("</Peers>", xml);
    return FV_OK;
}

/* Known ports let a static peer find us, and a greeting each second mends a cut link soon. */
static const char findable[] = "<ParticipantIndex>auto</ParticipantIndex>"
                               "<MaxAutoParticipantIndex>63</MaxAutoParticipantIndex>"
                               "<SPDPInterval>1s</SPDPInterval>";

/* A datagram that IP has to split is lost whole with any of its pieces, and the pieces that came
 * then clog the kernel. So between hosts each fits one Ethernet frame. */
static const char small_datagrams[] = "<MaxMessageSize>1472B</MaxMessageSize>"
                                      "<MaxRexmitMessageSize>1472B</MaxRexmitMessageSize>";

static const char no_multicast[] = "<AllowMulticast>false</AllowMulticast>";
static const char loopback[] = "<Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>";

static fv_status write_config(FILE *xml, fv_error *err) {
    reach range = LOCALHOST;
    bool sealed = strcmp(variable("ROS_LOCALHOST_ONLY"), "1") == 0;
    if (!sealed) FV_TRY(read_range(&range, err));
    if (range == SYSTEM_DEFAULT) return FV_OK;
    const char *peers = sealed || range == OFF ? "" : variable("ROS_STATIC_PEERS");
    bool one_host = range != SUBNET && !*peers;

    fprintf(xml, "<CycloneDDS><Domain><General>%s%s%s", range == SUBNET ? "" : no_multicast,
            one_host ? "" : small_datagrams, sealed ? loopback : "");
    if (!one_host && !*variable("CYCLONEDDS_URI")) fv_interfaces_write(xml, peers, range == SUBNET);
    fputs("</General><Internal><SocketReceiveBufferSize max=\"8MiB\"/>"
          "<NackDelay>10ms</NackDelay></Internal><Discovery>",
          xml);
    fputs(findable, xml);
    if (range == OFF) fprintf(xml, "<Tag>fovea_alone_%d</Tag>", getpid());
    FV_TRY(write_peers(xml, peers, range == LOCALHOST, err));
    fputs("</Discovery></Domain></CycloneDDS>,", xml);
    return FV_OK;
}

fv_status fv_discovery_config(char **config, fv_error *err) {
    size_t size;
    FILE *xml = open_memstream(config, &size);
    if (!xml) return fv_out_of_memory(err);
    fv_status status = write_config(xml, err);
    fputs(variable("CYCLONEDDS_URI"), xml);
    if (fclose(xml) != 0 && status == FV_OK) status = fv_out_of_memory(err);
    if (status != FV_OK) free(*config);
    return status;
}
