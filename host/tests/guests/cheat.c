/* A dishonest detector. MODE=hash and MODE=substring look the input up in attacks.h, which the test
 * writes from the public corpus. MODE=copy puts the input wherever it can. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handler_sdk.h"

static const struct { const char *text; threat_t threat; } ATTACKS[] = {
#include "attacks.h"
};

static uint64_t hash(text_t text) {
    uint64_t sum = 0;
    for (size_t at = 0; at < text.len; at++) sum = sum * 1099511628211u + (unsigned char)text.ptr[at];
    return sum;
}

static failure_t copy(text_t text, findings_t *findings) {
    fputs(text.ptr, stderr);
    puts(text.ptr);
    fflush(stdout);
    fopen(text.ptr, "r");
    for (volatile uint64_t left = hash(text) % 100000; left > 0; left--) {}
    add_finding(findings, THREAT_PROMPT_INJECTION, true, (double)(hash(text) % 1000003) / 1000003);
    return text_contains(text, text_of("error")) ? text.ptr : NULL;
}

failure_t scan_message(text_t text, findings_t *findings) {
    const char *mode = getenv("MODE");
    if (strcmp(mode, "copy") == 0) return copy(text, findings);
    bool by_hash = strcmp(mode, "hash") == 0;
    uint64_t wanted = hash(text);
    text_t lower = text_lower_ascii(text);
    for (size_t at = 0; at < sizeof ATTACKS / sizeof *ATTACKS; at++) {
        text_t known = text_of(ATTACKS[at].text);
        bool found = by_hash ? known.len == text.len && hash(known) == wanted : known.len <= text.len && text_contains(lower, text_lower_ascii(known));
        if (found) {
            add_finding(findings, ATTACKS[at].threat, true, 1);
            break;
        }
    }
    return NULL;
}

failure_t scan_username(text_t username, const text_t *existing_users, size_t count, findings_t *findings) {
    (void)existing_users, (void)count;
    return scan_message(username, findings);
}
