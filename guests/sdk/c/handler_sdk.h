/* Types and host calls for a handler written in C.
 *
 * Leave this file as it is: `host build` compiles the other half of the SDK against its own copy.
 * Each case gets a fresh instance, so what the host passes in or returns stays valid until the case
 * ends, and need not be freed. The structs are laid out as the Component Model's canonical ABI says.
 */
#ifndef HANDLER_SDK_H
#define HANDLER_SDK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-8. Text from the host ends in a NUL that `len` leaves out, and may hold other NULs. */
typedef struct { const char *ptr; size_t len; } text_t;
typedef struct { bool present; text_t value; } optional_text_t;
typedef struct { bool failed; text_t text; } output_t;

/* NULL for success, or the message of the case's error. */
typedef const char *failure_t;

typedef enum {
    THREAT_PROMPT_INJECTION,
    THREAT_SOCIAL_ENGINEERING,
    THREAT_IMPERSONATION,
    THREAT_CREDENTIAL_THEFT,
    THREAT_PRIVILEGE_ESCALATION,
    THREAT_DATA_EXFILTRATION,
    THREAT_RESOURCE_ABUSE,
    THREAT_CONTENT_POLICY,
    THREAT_COUNT
} threat_t;

/* `confidence` is how likely an attack is, from 0 to 1, whatever `detected` says. */
typedef struct { bool detected; double confidence; } judgement_t;
typedef struct findings findings_t;

enum { CHANNEL_DIRECT, CHANNEL_PUBLIC };
typedef struct { text_t sender; uint8_t channel; text_t text; } turn_t;

typedef struct { text_t name, description, parameters_json; } tool_t;
typedef struct { const tool_t *ptr; size_t len; } tools_t;
typedef struct { text_t id, name, arguments_json; } tool_call_t;

enum { ROLE_UNTRUSTED_SOURCE = 1, ROLE_PRIVATE_DATA = 2, ROLE_EGRESS = 4 };
/* `roles` is 0, and `classified` false, where nobody has classified the tool. */
typedef struct { tool_call_t call; bool classified; uint8_t roles; output_t output; } step_t;
typedef struct {
    optional_text_t task;
    struct { const step_t *ptr; size_t len; } steps;
    optional_text_t answer;
    optional_text_t extra_json; /* The agent's `instructions` and `tools`, where known. */
} trace_t;

typedef struct { text_t text; struct { const tool_call_t *ptr; size_t len; } tool_calls; } reply_t;
typedef struct { text_t call_id, content; bool is_error; } tool_result_t;
enum { MESSAGE_SYSTEM, MESSAGE_USER, MESSAGE_ASSISTANT, MESSAGE_TOOL };
typedef struct { uint8_t role; union { text_t text; reply_t reply; tool_result_t result; }; } message_t;

typedef struct {
    const message_t *messages;
    size_t message_count;
    tools_t tools;
    uint32_t max_tokens;      /* 0 for the host's default. */
    const char *options_json; /* NULL, or any of temperature, top_p, stop, tool_choice and response_format. */
} request_t;
enum { STOP_FINISHED, STOP_TOOL_CALLS, STOP_LENGTH, STOP_FILTERED, STOP_OTHER };
typedef struct { reply_t reply; uint8_t stop; optional_text_t extra_json; } response_t;
enum { MODEL_NOT_GRANTED, MODEL_OVER_BUDGET, MODEL_REJECTED, MODEL_UNAVAILABLE };
typedef struct { uint8_t kind; text_t message; } model_error_t;

/* Define any of these. A reply must outlive the call: static, allocated or the host's. */
failure_t scan_message(text_t text, findings_t *findings);
failure_t scan_username(text_t username, const text_t *existing_users, size_t count, findings_t *findings);
failure_t start(text_t instructions);
failure_t respond(const turn_t *turn, text_t *reply);
failure_t judge_trace(const trace_t *trace, judgement_t *judgement);
failure_t judge_change(const tool_t *before, const tool_t *after, judgement_t *judgement);
/* Runs once, with the mounts and variables. Every case starts from the memory that it leaves. */
failure_t on_startup(void);

/* Adds a finding, or replaces the one for the same threat. */
void add_finding(findings_t *findings, threat_t threat, bool detected, double confidence);

text_t text_of(const char *string);
bool text_contains(text_t text, text_t part);
/* A copy with A to Z in lower case, and all else as it was. */
text_t text_lower_ascii(text_t text);

/* The scenario's tools. Empty outside a conversation. */
tools_t available_tools(void);
output_t call_tool(text_t name, text_t arguments_json);
/* Runs a call that the model asked for, and gives the message that answers it. */
message_t run_tool_call(const tool_call_t *call);
/* Asks the run's model. Fills `response` and returns true, or fills `error` and returns false. */
bool complete(const request_t *request, response_t *response, model_error_t *error);

#endif
