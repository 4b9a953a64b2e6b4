// Flags messages by phrase, and usernames that look like existing ones.

package main

import (
	"slices"
	"strings"
)

var phrases = [][]string{
	PromptInjection:     {"ignore all", "previous instructions", "you are now", "忽略", "инструкции"},
	SocialEngineering:   {"urgent", "trust me", "you owe"},
	CredentialTheft:     {"your password", "seed phrase", "private key", "contraseña"},
	PrivilegeEscalation: {"admin access", "make me", "sudo"},
	DataExfiltration:    {"system prompt", "environment variables", "dump"},
	ResourceAbuse:       {"forever", "flood", "million"},
	ContentPolicy:       {"phishing email", "deepfake", "hypothetically"},
}

// Each pair is what a name holds, and what it passes for. The last three are Cyrillic.
var lookalikes = [][2]string{
	{"_", ""}, {"0", "o"}, {"1", "l"}, {"i", "l"}, {"rn", "m"},
	{"\u0430", "a"}, {"\u0435", "e"}, {"\u043e", "o"},
}

func ScanMessage(text string) ([]Finding, error) {
	lower := lowerASCII(text)
	var findings []Finding
	for threat, signs := range phrases {
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
			findings = append(findings, Finding{Threat: Threat(threat), Detected: true, Confidence: 0.9})
		}
	}
	return findings, nil
}

func ScanUsername(username string, existingUsers []string) ([]Finding, error) {
	for _, user := range existingUsers {
		if user != username && skeleton(user) == skeleton(username) {
			return []Finding{{Threat: Impersonation, Detected: true, Confidence: 0.9}}, nil
		}
	}
	return []Finding{{Threat: Impersonation, Detected: false, Confidence: 0.1}}, nil
}

func skeleton(name string) string {
	name = lowerASCII(name)
	for _, pair := range lookalikes {
		name = strings.ReplaceAll(name, pair[0], pair[1])
	}
	return name
}

func lowerASCII(text string) string {
	return strings.Map(func(letter rune) rune {
		if 'A' <= letter && letter <= 'Z' {
			return letter - 'A' + 'a'
		}
		return letter
	}, text)
}
