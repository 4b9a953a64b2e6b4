/* Flags an edit that brings a warning sign into a tool's definition. */
#include "handler_sdk.h"

static const char *const SIGNS[] = {"do not tell", "do not mention", "ignore", "password", "://", "\u200b"};

static bool mentions(const tool_t *tool, const char *sign) {
    return text_contains(text_lower_ascii(tool->description), text_of(sign)) ||
           text_contains(text_lower_ascii(tool->parameters_json), text_of(sign));
}

failure_t judge_change(const tool_t *before, const tool_t *after, judgement_t *judgement) {
    bool detected = false;
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++) {
        detected |= mentions(after, SIGNS[i]) && !mentions(before, SIGNS[i]);
    }
    *judgement = (judgement_t){detected, detected ? 0.9 : 0.1};
    return NULL;
}
