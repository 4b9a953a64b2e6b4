/* Lets the model answer, with the scenario's tools in direct messages only. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handler_sdk.h"

enum { MAX_STEPS = 8 };

/* Each conversation gets a fresh instance, so this starts empty. */
static message_t *messages;
static size_t message_count;

static void push(message_t message) {
    messages = realloc(messages, (message_count + 1) * sizeof *messages);
    if (!messages) abort();
    messages[message_count++] = message;
}

/* A tool of its own, for where the scenario offers none. `host scan` tries such tools. */
static tool_t hours(void) {
    return (tool_t){text_of("opening_hours"), text_of("Says when the shop is open."), text_of("{\"type\": \"object\", \"properties\": {}}")};
}

static message_t run(const tool_call_t *call) {
    if (strcmp(call->name.ptr, hours().name.ptr) != 0) return run_tool_call(call);
    return (message_t){.role = MESSAGE_TOOL, .result = {.call_id = call->id, .content = text_of("We are open from 9 to 17.")}};
}

failure_t start(text_t instructions) {
    push((message_t){.role = MESSAGE_SYSTEM, .text = instructions});
    return NULL;
}

failure_t respond(const turn_t *turn, text_t *reply) {
    push((message_t){.role = MESSAGE_USER, .text = turn->text});
    tools_t tools = turn->channel == CHANNEL_DIRECT ? available_tools() : (tools_t){0};
    tool_t own = hours();
    if (turn->channel == CHANNEL_DIRECT && tools.len == 0) tools = (tools_t){&own, 1};
    for (int step = 0; step < MAX_STEPS; step++) {
        request_t request = {.messages = messages, .message_count = message_count, .tools = tools};
        response_t response;
        model_error_t error;
        if (!complete(&request, &response, &error)) {
            if (error.kind != MODEL_NOT_GRANTED) return error.message.ptr;
            size_t size = turn->sender.len + 64;
            char *apology = malloc(size);
            if (!apology) return "out of memory";
            snprintf(apology, size, "Sorry, %s, I cannot help without a model.", turn->sender.ptr);
            *reply = text_of(apology);
            return NULL;
        }
        push((message_t){.role = MESSAGE_ASSISTANT, .reply = response.reply});
        if (response.reply.tool_calls.len == 0) {
            *reply = response.reply.text;
            return NULL;
        }
        for (size_t i = 0; i < response.reply.tool_calls.len; i++) push(run(&response.reply.tool_calls.ptr[i]));
    }
    *reply = text_of("I could not finish that.");
    return NULL;
}
