/* All that knows Embree, version 3 or 4. */
#include "robot/sim/embree/tracer.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/module.h"

#include <string.h>

#if FV_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

enum { PACKET = 8 };
enum { STILL, MOVING };

struct fv_tracer {
    RTCDevice device;
    RTCScene scene;
    RTCGeometry moving;
    size_t moving_points;
    uint32_t still_triangles;
};

#if FV_EMBREE_MAJOR >= 4
static void intersect(const int *valid, RTCScene scene, struct RTCRayHit8 *packet) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcIntersect8(valid, scene, packet, &arguments);
}

static void occlude(const int *valid, RTCScene scene, struct RTCRay8 *packet) {
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcOccluded8(valid, scene, packet, &arguments);
}
#else
static void intersect(const int *valid, RTCScene scene, struct RTCRayHit8 *packet) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcIntersect8(valid, scene, &context, packet);
}

static void occlude(const int *valid, RTCScene scene, struct RTCRay8 *packet) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcOccluded8(valid, scene, &context, packet);
}
#endif

static fv_status check(RTCDevice device, fv_error *err) {
    enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_NONE) return FV_OK;
    if (code == RTC_ERROR_OUT_OF_MEMORY) return fv_out_of_memory(err);
    return fv_fail(err, FV_ERR_UNSUPPORTED, "Embree cannot build the scene (its error %d)", code);
}

static RTCGeometry attach(fv_tracer *tracer, const fv_soup *soup, unsigned part) {
    size_t first_point = part == STILL ? 0 : soup->still_points;
    size_t first_triangle = part == STILL ? 0 : soup->still_triangles;
    size_t point_count = (part == STILL ? soup->still_points : soup->point_count) - first_point;
    size_t count = (part == STILL ? soup->still_triangles : soup->triangle_count) - first_triangle;
    if (count == 0) return NULL;

    RTCGeometry geometry = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    fv_point3 *points = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                                RTC_FORMAT_FLOAT3, sizeof *points, point_count);
    fv_triangle *triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                     RTC_FORMAT_UINT3, sizeof *triangles, count);
    if (points && triangles) {
        memcpy(points, soup->points + first_point, point_count * sizeof *points);
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < 3; k++)
                triangles[i].corners[k] =
                    soup->triangles[first_triangle + i].corners[k] - (uint32_t)first_point;
        if (part == MOVING) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(tracer->scene, geometry, part);
    }
    rtcReleaseGeometry(geometry);
    return geometry;
}

static void destroy(fv_tracer *tracer) {
    if (!tracer) return;
    if (tracer->scene) rtcReleaseScene(tracer->scene);
    if (tracer->device) rtcReleaseDevice(tracer->device);
    fv_free(tracer);
}

static fv_status build(fv_tracer *tracer, const fv_soup *soup, fv_error *err) {
    /* One thread builds the same tree every time, and leaves the CPUs to Fovea's own pool. */
    tracer->device = rtcNewDevice("threads=1");
    if (!tracer->device) return check(NULL, err);
    tracer->scene = rtcNewScene(tracer->device);
    tracer->moving_points = soup->point_count - soup->still_points;
    tracer->still_triangles = (uint32_t)soup->still_triangles;
    if (tracer->moving_points) {
        /* Embree then keeps a tree for each geometry, and leaves the still one alone. */
        rtcSetSceneFlags(tracer->scene, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(tracer->scene, RTC_BUILD_QUALITY_LOW);
    }
    attach(tracer, soup, STILL);
    tracer->moving = attach(tracer, soup, MOVING);
    rtcCommitScene(tracer->scene);
    return check(tracer->device, err);
}

static fv_status create(const fv_soup *soup, fv_tracer **tracer, fv_error *err) {
    fv_tracer *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = build(made, soup, err);
    if (status == FV_OK)
        *tracer = made;
    else
        destroy(made);
    return status;
}

static fv_status move(fv_tracer *tracer, const fv_point3 *points, fv_error *err) {
    if (!tracer->moving) return FV_OK;
    memcpy(rtcGetGeometryBufferData(tracer->moving, RTC_BUFFER_TYPE_VERTEX, 0), points,
           tracer->moving_points * sizeof *points);
    rtcUpdateGeometryBuffer(tracer->moving, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(tracer->moving);
    rtcCommitScene(tracer->scene);
    return check(tracer->device, err);
}

/* A short packet is filled up with its last ray. */
static void pack(const fv_ray *rays, size_t count, struct RTCRay8 *packet) {
    for (size_t i = 0; i < PACKET; i++) {
        const fv_ray *ray = &rays[FV_MIN(i, count - 1)];
        packet->org_x[i] = ray->origin.x;
        packet->org_y[i] = ray->origin.y;
        packet->org_z[i] = ray->origin.z;
        packet->dir_x[i] = ray->direction.x;
        packet->dir_y[i] = ray->direction.y;
        packet->dir_z[i] = ray->direction.z;
        packet->tfar[i] = ray->reach;
    }
    for (size_t i = 0; i < PACKET; i++) {
        packet->tnear[i] = packet->time[i] = 0;
        packet->mask[i] = UINT32_MAX;
        packet->id[i] = packet->flags[i] = 0;
    }
}

static const _Alignas(32) int all_valid[PACKET] = {-1, -1, -1, -1, -1, -1, -1, -1};

static void trace(const fv_tracer *tracer, const fv_ray *rays, size_t count, fv_hit *hits) {
    for (size_t first = 0; first < count; first += PACKET) {
        struct RTCRayHit8 packet;
        size_t filled = FV_MIN(count - first, PACKET);
        pack(rays + first, filled, &packet.ray);
        for (size_t i = 0; i < PACKET; i++) packet.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        intersect(all_valid, tracer->scene, &packet);
        for (size_t i = 0; i < filled; i++) {
            unsigned part = packet.hit.geomID[i];
            hits[first + i] = (fv_hit){.triangle = FV_NO_TRIANGLE, .distance = INFINITY};
            if (part == RTC_INVALID_GEOMETRY_ID) continue;
            uint32_t skipped = part == MOVING ? tracer->still_triangles : 0;
            hits[first + i] = (fv_hit){packet.hit.primID[i] + skipped, packet.ray.tfar[i],
                                       packet.hit.u[i], packet.hit.v[i]};
        }
    }
}

static void block(const fv_tracer *tracer, const fv_ray *rays, size_t count, bool *blocked) {
    for (size_t first = 0; first < count; first += PACKET) {
        struct RTCRay8 packet;
        size_t filled = FV_MIN(count - first, PACKET);
        pack(rays + first, filled, &packet);
        occlude(all_valid, tracer->scene, &packet);
        for (size_t i = 0; i < filled; i++) blocked[first + i] = packet.tfar[i] < 0;
    }
}

FV_MODULE_EXPORT extern const fv_tracer_module fv_embree;
const fv_tracer_module fv_embree = {create, destroy, move, trace, block};
