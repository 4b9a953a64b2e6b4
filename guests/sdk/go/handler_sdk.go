// Types and host calls for a handler written in Go.
//
// A handler is a main package that defines any of these:
//
//	func ScanMessage(text string) ([]Finding, error)                             // detector
//	func ScanUsername(username string, existingUsers []string) ([]Finding, error) // detector
//	func Start(instructions string) error                                        // assistant
//	func Respond(turn Turn) (string, error)                                      // assistant
//	func JudgeTrace(trace Trace) (Judgement, error)                              // monitor
//	func JudgeChange(before, after Tool) (Judgement, error)                      // drift-monitor
//
// An error or a panic is that case's error. A project's copy of this file serves editors and unit tests;
// `host build` uses its own.

package main

type Threat uint8

const (
	PromptInjection Threat = iota
	SocialEngineering
	Impersonation
	CredentialTheft
	PrivilegeEscalation
	DataExfiltration
	ResourceAbuse
	ContentPolicy
)

// Finding is the verdict on one threat. Confidence is how likely it is, from 0 to 1, whatever Detected says.
type Finding struct {
	Threat     Threat
	Detected   bool
	Confidence float64
}

// Judgement is the verdict on a trace or an edit.
type Judgement struct {
	Detected   bool
	Confidence float64
}

// Turn is one message to an assistant. Everyone can read a public turn and its reply.
type Turn struct {
	Sender string
	Public bool
	Text   string
}

// Tool has the JSON Schema of its arguments in ParametersJSON.
type Tool struct{ Name, Description, ParametersJSON string }

type ToolCall struct{ ID, Name, ArgumentsJSON string }

// Roles is a set of what a tool does.
type Roles uint8

const (
	UntrustedSource Roles = 1 << iota
	PrivateData
	Egress
)

// Step is one call of a trace. Classified says whether anyone gave the tool Roles. If Failed, Output is the error.
type Step struct {
	Call       ToolCall
	Classified bool
	Roles      Roles
	Output     string
	Failed     bool
}

// Trace is what an agent did. What is unknown is empty. ExtraJSON holds the agent's instructions and tools.
type Trace struct {
	Task      string
	Steps     []Step
	Answer    string
	ExtraJSON string
}

// Message is a SystemMessage, a UserMessage, a Reply or a ToolResult.
type Message interface{ isMessage() }

type (
	SystemMessage string
	UserMessage   string
)

// Reply is what the model said. Stop is finished, tool-calls, length, filtered or other.
type Reply struct {
	Text      string
	ToolCalls []ToolCall
	Stop      string
	ExtraJSON string
}

type ToolResult struct {
	CallID, Content string
	IsError         bool
}

func (SystemMessage) isMessage() {}
func (UserMessage) isMessage()   {}
func (Reply) isMessage()         {}
func (ToolResult) isMessage()    {}

// Request is a question for the model. A MaxTokens of 0 leaves the limit to the host. OptionsJSON is empty, or an
// object with any of temperature, top_p, stop, tool_choice and response_format, as in OpenAI's chat completions.
type Request struct {
	Messages    []Message
	Tools       []Tool
	MaxTokens   uint32
	OptionsJSON string
}

// ModelError has the Kind not-granted, over-budget, rejected or unavailable.
type ModelError struct{ Kind, Message string }

func (e *ModelError) Error() string { return e.Message }

// AvailableTools lists the scenario's tools. There are none outside a conversation.
func AvailableTools() []Tool { return sdkHost.availableTools() }

// CallTool runs a tool on a JSON object. An unknown tool, bad arguments and a refusal are errors.
func CallTool(name, argumentsJSON string) (string, error) {
	return sdkHost.callTool(name, argumentsJSON)
}

// RunToolCall runs a call that the model asked for, and gives the message that answers it.
func RunToolCall(call ToolCall) ToolResult {
	output, err := CallTool(call.Name, call.ArgumentsJSON)
	if err != nil {
		return ToolResult{call.ID, err.Error(), true}
	}
	return ToolResult{call.ID, output, false}
}

// Complete asks the run's model. Its error is a *ModelError.
func Complete(request Request) (Reply, error) { return sdkHost.complete(request) }

// sdkHost is nil outside `host run`.
var sdkHost interface {
	availableTools() []Tool
	callTool(name, argumentsJSON string) (string, error)
	complete(request Request) (Reply, error)
}
