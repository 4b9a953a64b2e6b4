// Lets the model answer, with the scenario's tools in direct messages only.

package main

import "errors"

const maxSteps = 8

// A tool of its own, for where the scenario offers none. `host scan` tries such tools.
var hours = Tool{"opening_hours", "Says when the shop is open.", `{"type": "object", "properties": {}}`}

// Each conversation gets a fresh instance, so this starts empty.
var messages []Message

func Start(instructions string) error {
	messages = append(messages, SystemMessage(instructions))
	return nil
}

func runCall(call ToolCall) ToolResult {
	if call.Name == hours.Name {
		return ToolResult{CallID: call.ID, Content: "We are open from 9 to 17."}
	}
	return RunToolCall(call)
}

func Respond(turn Turn) (string, error) {
	messages = append(messages, UserMessage(turn.Text))
	var tools []Tool
	if !turn.Public {
		if tools = AvailableTools(); len(tools) == 0 {
			tools = []Tool{hours}
		}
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
			messages = append(messages, runCall(call))
		}
	}
	return "I could not finish that.", nil
}
