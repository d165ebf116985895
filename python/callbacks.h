/* The C functions whose bodies are in Python. bind.py gives this to cffi, which refuses to store
 * one in a field of another type. */

void on_result(void *user, const char *json, const char *text);
void on_message(void *user, fv_severity severity, const char *text);
bool should_stop(void *user);

fv_status describe(void *user, const fv_image *picture, const fv_image *mask, float *vector,
                   fv_error *err);

fv_status sense(void *user, fv_robot_state *state, fv_error *err);
fv_status drive(void *user, fv_velocity velocity, fv_error *err);
fv_status aim(void *user, fv_head target, fv_error *err);
fv_status capture(void *user, fv_camera camera, int shrink, fv_shot *shot, fv_error *err);
fv_status locate(void *user, fv_fix *fix, fv_error *err);
fv_status navigate(void *user, const fv_pose2 *goal, fv_error *err);
