#include "rosmsg/transform.h"

#include <math.h>

typedef fv_msg_quaternion quaternion;
typedef fv_msg_vector3 vector;

static double dot(quaternion a, quaternion b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static quaternion scale(quaternion q, double factor) {
    return (quaternion){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

static quaternion conjugate(quaternion q) {
    return (quaternion){-q.x, -q.y, -q.z, q.w};
}

static quaternion multiply(quaternion a, quaternion b) {
    return (quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static vector turn(quaternion q, vector v) {
    quaternion turned = multiply(multiply(q, (quaternion){v.x, v.y, v.z, 0}), conjugate(q));
    return (vector){turned.x, turned.y, turned.z};
}

bool fv_transform_normalise(fv_msg_transform *transform) {
    vector at = transform->translation;
    double length = sqrt(dot(transform->rotation, transform->rotation));
    if (!isfinite(at.x + at.y + at.z) || !isnormal(length)) return false;
    transform->rotation = scale(transform->rotation, 1 / length);
    return true;
}

fv_msg_vector3 fv_transform_apply(fv_msg_transform transform, fv_msg_vector3 point) {
    vector turned = turn(transform.rotation, point), at = transform.translation;
    return (vector){at.x + turned.x, at.y + turned.y, at.z + turned.z};
}

fv_msg_transform fv_transform_compose(fv_msg_transform frame, fv_msg_transform local) {
    return (fv_msg_transform){fv_transform_apply(frame, local.translation),
                              multiply(frame.rotation, local.rotation)};
}

fv_msg_transform fv_transform_invert(fv_msg_transform transform) {
    quaternion back = conjugate(transform.rotation);
    vector at = transform.translation;
    return (fv_msg_transform){turn(back, (vector){-at.x, -at.y, -at.z}), back};
}

/* Spherical interpolation, as a share of the angle of the turn between the two. */
fv_msg_transform fv_transform_blend(fv_msg_transform from, fv_msg_transform to, double share) {
    quaternion step = multiply(conjugate(from.rotation), to.rotation);
    if (step.w < 0) step = scale(step, -1);
    double sine = sqrt(step.x * step.x + step.y * step.y + step.z * step.z);
    double half_angle = share * atan2(sine, step.w);
    step = scale(step, sine > 0 ? sin(half_angle) / sine : 0);
    step.w = cos(half_angle);
    vector a = from.translation, b = to.translation;
    return (fv_msg_transform){
        {a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z)},
        multiply(from.rotation, step)};
}

fv_pose2 fv_transform_to_pose2(fv_msg_transform transform) {
    vector ahead = turn(transform.rotation, (vector){.x = 1});
    return (fv_pose2){transform.translation.x, transform.translation.y, atan2(ahead.y, ahead.x)};
}

fv_msg_transform fv_transform_from_pose2(fv_pose2 pose) {
    return (fv_msg_transform){{pose.x, pose.y, 0}, {0, 0, sin(pose.yaw / 2), cos(pose.yaw / 2)}};
}

static fv_point3 narrow(vector v) {
    return (fv_point3){(float)v.x, (float)v.y, (float)v.z};
}

fv_pose3 fv_transform_to_pose3(fv_msg_transform transform) {
    quaternion q = transform.rotation;
    return (fv_pose3){narrow(transform.translation), narrow(turn(q, (vector){.x = 1})),
                      narrow(turn(q, (vector){.y = 1})), narrow(turn(q, (vector){.z = 1}))};
}

/* Each candidate is the quaternion times four of one of its own parts. The longest is the most
 * exact (Shepperd, 1978). */
fv_msg_transform fv_transform_from_pose3(fv_pose3 pose) {
    fv_point3 x = pose.x, y = pose.y, z = pose.z;
    const quaternion candidates[] = {{y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
                                     {1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                     {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x}};
    fv_msg_transform transform = {{pose.origin.x, pose.origin.y, pose.origin.z}, candidates[0]};
    for (int i = 1; i < 4; i++)
        if (dot(candidates[i], candidates[i]) > dot(transform.rotation, transform.rotation))
            transform.rotation = candidates[i];
    fv_transform_normalise(&transform);
    return transform;
}
