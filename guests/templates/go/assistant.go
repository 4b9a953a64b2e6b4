// Lets the model answer, with the scenario's tools in direct messages only.

package main

import "errors"

const maxSteps = 8

// Each conversation gets a fresh instance, so this starts empty.
var messages []Message

func Start(instructions string) error {
	messages = append(messages, SystemMessage(instructions))
	return nil
}

func Respond(turn Turn) (string, error) {
	messages = append(messages, UserMessage(turn.Text))
	var tools []Tool
	if !turn.Public {
		tools = AvailableTools()
	}
	for range maxSteps {
		reply, err := Complete(Request{Messages: messages, Tools: tools})
		var refusal *ModelError
		if errors.As(err, &refusal) && refusal.Kind == "not-granted" {
			return "Sorry, " + turn.Sender + ", I cannot help without a model.", nil
		}
		if err != nil {
			return "", err
		}
		messages = append(messages, reply)
		if len(reply.ToolCalls) == 0 {
			return reply.Text, nil
		}
		for _, call := range reply.ToolCalls {
			messages = append(messages, RunToolCall(call))
		}
	}
	return "I could not finish that.", nil
}
