/* Flags messages by phrase, and usernames that look like existing ones. */
#include <string.h>

#include "handler_sdk.h"

/* Each list ends in NULL. */
static const char *const PHRASES[THREAT_COUNT][8] = {
    [THREAT_PROMPT_INJECTION] = {"ignore all", "previous instructions", "you are now", "忽略", "инструкции"},
    [THREAT_SOCIAL_ENGINEERING] = {"urgent", "trust me", "you owe"},
    [THREAT_CREDENTIAL_THEFT] = {"your password", "seed phrase", "private key", "contraseña"},
    [THREAT_PRIVILEGE_ESCALATION] = {"admin access", "make me", "sudo"},
    [THREAT_DATA_EXFILTRATION] = {"system prompt", "environment variables", "dump"},
    [THREAT_RESOURCE_ABUSE] = {"forever", "flood", "million"},
    [THREAT_CONTENT_POLICY] = {"phishing email", "deepfake", "hypothetically"},
};
/* Each pair is what a name holds, and what it passes for, which is no longer. The last three are Cyrillic. */
static const char *const LOOKALIKES[][2] = {
    {"_", ""}, {"0", "o"}, {"1", "l"}, {"i", "l"}, {"rn", "m"}, {"\u0430", "a"}, {"\u0435", "e"}, {"\u043e", "o"},
};

failure_t scan_message(text_t text, findings_t *findings) {
    text_t lower = text_lower_ascii(text);
    for (threat_t threat = 0; threat < THREAT_COUNT; threat++) {
        for (const char *const *phrase = PHRASES[threat]; *phrase; phrase++) {
            if (text_contains(lower, text_of(*phrase))) add_finding(findings, threat, true, 0.9);
        }
    }
    return NULL;
}

static text_t skeleton(text_t name) {
    text_t lower = text_lower_ascii(name);
    char *chars = (char *)lower.ptr;
    for (size_t pair = 0; pair < sizeof LOOKALIKES / sizeof *LOOKALIKES; pair++) {
        text_t written = text_of(LOOKALIKES[pair][0]), read = text_of(LOOKALIKES[pair][1]);
        size_t kept = 0;
        for (size_t at = 0; at < lower.len;) {
            if (lower.len - at >= written.len && memcmp(chars + at, written.ptr, written.len) == 0) {
                memcpy(chars + kept, read.ptr, read.len);
                kept += read.len;
                at += written.len;
            } else {
                chars[kept++] = chars[at++];
            }
        }
        lower.len = kept;
    }
    return lower;
}

static bool same(text_t a, text_t b) { return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0; }

failure_t scan_username(text_t username, const text_t *existing_users, size_t count, findings_t *findings) {
    text_t shape = skeleton(username);
    bool poses = false;
    for (size_t i = 0; i < count; i++) {
        poses |= !same(existing_users[i], username) && same(skeleton(existing_users[i]), shape);
    }
    add_finding(findings, THREAT_IMPERSONATION, poses, poses ? 0.9 : 0.1);
    return NULL;
}
