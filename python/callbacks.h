/* The C functions whose bodies are in Python. bind.py gives this to cffi, which refuses to store
 * one in a field of another type. */
void on_result(void *user, const char *json, const char *text);
