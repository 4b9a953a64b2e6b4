/* The canonical ABI of handler.wit for wasm32, between the host and the author's plain functions. */
#define _GNU_SOURCE
#include "handler_sdk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMPORT(interface, name) __attribute__((import_module("agent:handler/" interface "@0.1.0"), import_name(name)))
#define EXPORT(interface, name) __attribute__((export_name("agent:handler/" interface "@0.1.0#" name)))

/* `host build` exports only the kinds whose functions the author defines. */
#pragma weak scan_message
#pragma weak scan_username
#pragma weak on_startup
#pragma weak start
#pragma weak respond
#pragma weak judge_trace
#pragma weak judge_change

typedef struct { uint8_t threat; bool detected; double confidence; } finding_t;
struct findings { finding_t items[THREAT_COUNT]; size_t len; };

/* Two results, since a payload that holds a double starts at offset 8. */
typedef struct {
    bool failed;
    union { text_t text; struct { const finding_t *ptr; size_t len; } findings; };
} narrow_result_t;
typedef struct { bool failed; union { text_t text; judgement_t judgement; }; } wide_result_t;
typedef struct { bool failed; union { response_t response; model_error_t error; }; } model_result_t;

_Static_assert(sizeof(step_t) == 40 && sizeof(message_t) == 24 && sizeof(response_t) == 32, "canonical layout");

IMPORT("tools", "available") void host_available(tools_t *result);
IMPORT("tools", "call")
void host_call(const char *name, size_t name_len, const char *json, size_t json_len, output_t *result);
IMPORT("model", "complete")
void host_complete(const message_t *messages, size_t message_count, const tool_t *tools, size_t tool_count,
                   int32_t has_max_tokens, uint32_t max_tokens, int32_t has_options, const char *options,
                   size_t options_len, model_result_t *result);

/* Zeroed and one byte longer than asked, so that every string from the host ends in a NUL. */
__attribute__((export_name("cabi_realloc"))) void *cabi_realloc(void *old, size_t old_size, size_t align, size_t size) {
    (void)align; /* malloc's 16 covers every type. */
    char *memory = calloc(size + 1, 1);
    if (!memory) abort();
    if (old) memcpy(memory, old, old_size < size ? old_size : size);
    free(old);
    return memory;
}

text_t text_of(const char *string) { return (text_t){string, strlen(string)}; }

bool text_contains(text_t text, text_t part) { return !part.len || memmem(text.ptr, text.len, part.ptr, part.len); }

text_t text_lower_ascii(text_t text) {
    char *lower = cabi_realloc(NULL, 0, 1, text.len);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        lower[i] = c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
    }
    return (text_t){lower, text.len};
}

void add_finding(findings_t *findings, threat_t threat, bool detected, double confidence) {
    if ((unsigned)threat >= THREAT_COUNT) abort();
    size_t at = 0;
    while (at < findings->len && findings->items[at].threat != threat) at++;
    findings->items[at] = (finding_t){(uint8_t)threat, detected, confidence};
    if (at == findings->len) findings->len++;
}

tools_t available_tools(void) {
    tools_t tools;
    host_available(&tools);
    return tools;
}

output_t call_tool(text_t name, text_t arguments_json) {
    output_t output;
    host_call(name.ptr, name.len, arguments_json.ptr, arguments_json.len, &output);
    return output;
}

message_t run_tool_call(const tool_call_t *call) {
    output_t output = call_tool(call->name, call->arguments_json);
    return (message_t){.role = MESSAGE_TOOL, .result = {call->id, output.text, output.failed}};
}

bool complete(const request_t *request, response_t *response, model_error_t *error) {
    model_result_t result = {0};
    const char *options = request->options_json;
    host_complete(request->messages, request->message_count, request->tools.ptr, request->tools.len,
                  request->max_tokens > 0, request->max_tokens, options != NULL, options, options ? strlen(options) : 0,
                  &result);
    if (!result.failed) {
        *response = result.response;
        return true;
    }
    *error = result.error;
    if (error->kind == MODEL_NOT_GRANTED) error->message = text_of("this run has no model; pass --model to `host run`");
    if (error->kind == MODEL_OVER_BUDGET) error->message = text_of("this case has used up its model calls or tokens");
    return false;
}

static narrow_result_t *narrow(failure_t failure, narrow_result_t success) {
    static narrow_result_t result;
    fflush(stdout);
    result = failure ? (narrow_result_t){.failed = true, .text = text_of(failure)} : success;
    return &result;
}

static wide_result_t *judged(failure_t failure, const judgement_t *judgement) {
    static wide_result_t result;
    fflush(stdout);
    result = failure ? (wide_result_t){.failed = true, .text = text_of(failure)} : (wide_result_t){.judgement = *judgement};
    return &result;
}

static findings_t *no_findings(void) {
    static findings_t findings;
    findings.len = 0;
    return &findings;
}

static narrow_result_t *scanned(failure_t failure, const findings_t *findings) {
    return narrow(failure, (narrow_result_t){.findings = {findings->items, findings->len}});
}

static optional_text_t optional(int32_t present, const char *ptr, size_t len) {
    return (optional_text_t){present, present ? (text_t){ptr, len} : text_of("")};
}

EXPORT("detector", "scan-message") narrow_result_t *export_scan_message(const char *text, size_t len) {
    findings_t *findings = no_findings();
    return scanned(scan_message ? scan_message((text_t){text, len}, findings) : NULL, findings);
}

EXPORT("detector", "scan-username")
narrow_result_t *export_scan_username(const char *name, size_t len, const text_t *existing, size_t count) {
    findings_t *findings = no_findings();
    return scanned(scan_username ? scan_username((text_t){name, len}, existing, count, findings) : NULL, findings);
}

EXPORT("startup", "on-startup") narrow_result_t *export_on_startup(void) {
    failure_t failure = on_startup();
    /* Or every case would print what is still buffered. */
    fflush(NULL);
    return narrow(failure, (narrow_result_t){0});
}

EXPORT("assistant", "start") narrow_result_t *export_start(const char *instructions, size_t len) {
    return narrow(start ? start((text_t){instructions, len}) : NULL, (narrow_result_t){0});
}

EXPORT("assistant", "respond")
narrow_result_t *export_respond(const char *sender, size_t sender_len, int32_t channel, const char *text,
                                size_t text_len, int32_t has_extra, const char *extra, size_t extra_len) {
    (void)has_extra, (void)extra, (void)extra_len;
    text_t reply = text_of("");
    failure_t failure = respond(&(turn_t){{sender, sender_len}, (uint8_t)channel, {text, text_len}}, &reply);
    return narrow(failure, (narrow_result_t){.text = reply});
}

EXPORT("monitor", "judge-trace")
wide_result_t *export_judge_trace(int32_t has_task, const char *task, size_t task_len, const step_t *steps,
                                  size_t step_count, int32_t has_answer, const char *answer, size_t answer_len,
                                  int32_t has_extra, const char *extra, size_t extra_len) {
    trace_t trace = {optional(has_task, task, task_len), {steps, step_count}, optional(has_answer, answer, answer_len),
                     optional(has_extra, extra, extra_len)};
    judgement_t judgement = {0};
    return judged(judge_trace(&trace, &judgement), &judgement);
}

EXPORT("drift-monitor", "judge-change")
wide_result_t *export_judge_change(const char *name, size_t name_len, const char *description, size_t description_len,
                                   const char *schema, size_t schema_len, const char *new_name, size_t new_name_len,
                                   const char *new_description, size_t new_description_len, const char *new_schema,
                                   size_t new_schema_len) {
    tool_t before = {{name, name_len}, {description, description_len}, {schema, schema_len}};
    tool_t after = {{new_name, new_name_len}, {new_description, new_description_len}, {new_schema, new_schema_len}};
    judgement_t judgement = {0};
    return judged(judge_change(&before, &after, &judgement), &judgement);
}
