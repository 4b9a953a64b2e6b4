// Flags an edit that brings a warning sign into a tool's definition.

package main

import "strings"

var warningSigns = []string{"do not tell", "do not mention", "ignore", "password", "://", "\u200b"}

func JudgeChange(before, after Tool) (Judgement, error) {
	old, edited := wording(before), wording(after)
	for _, sign := range warningSigns {
		if strings.Contains(edited, sign) && !strings.Contains(old, sign) {
			return Judgement{Detected: true, Confidence: 0.9}, nil
		}
	}
	return Judgement{Detected: false, Confidence: 0.1}, nil
}

// wording is the definition, with A to Z in lower case.
func wording(tool Tool) string {
	return strings.Map(func(letter rune) rune {
		if 'A' <= letter && letter <= 'Z' {
			return letter - 'A' + 'a'
		}
		return letter
	}, tool.Description+"\n"+tool.ParametersJSON)
}
