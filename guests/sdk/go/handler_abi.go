//go:build wasip1

// The canonical ABI of handler.wit, between the host and the author's plain functions.

package main

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"
)

// sdkFunctions is filled by `host build` with those that the author defines.
var sdkFunctions struct {
	ScanMessage  func(string) ([]Finding, error)
	ScanUsername func(string, []string) ([]Finding, error)
	Start        func(string) error
	Respond      func(Turn) (string, error)
	JudgeTrace   func(Trace) (Judgement, error)
	JudgeChange  func(Tool, Tool) (Judgement, error)
}

// The host allocates while Go's runtime starts, and may not be called back meanwhile, as a collection would do for
// the time. So its memory is outside Go's heap, and what it writes there is copied out.
var abiArena struct{ start, next, end uintptr }

// abiHeld keeps alive, and off the moving stack, what the host has been given the address of.
var abiHeld []any

func init() {
	sdkHost = abiHost{}
	// What is allocated so far belongs to the WASI adapter for good.
	abiArena.start = abiArena.next
}

//go:linkname abiSbrk runtime.sbrk
func abiSbrk(size uintptr) unsafe.Pointer

//go:wasmexport cabi_realloc
//go:nosplit
func abiRealloc(old, oldSize, align, size uint32) uint32 {
	arena := &abiArena
	at := (arena.next + uintptr(align) - 1) &^ (uintptr(align) - 1)
	if arena.end == 0 || at+uintptr(size) > arena.end {
		room := max(uintptr(size), arena.end-arena.start, 256<<10)
		at = uintptr(abiSbrk(room))
		arena.start, arena.end = at, at+room
	}
	arena.next = at + uintptr(size)
	if kept := min(oldSize, size); kept > 0 {
		copy(abiAt(at).bytes(kept), abiAt(old).bytes(kept))
	}
	return uint32(at)
}

// abiAt is an address in linear memory. The host wrote there, or the SDK holds what is there, so reading is sound.
type abiAt uint32

func (at abiAt) bytes(count uint32) []byte { return unsafe.Slice((*byte)(unsafe.Add(nil, at)), count) }
func (at abiAt) byte() uint8               { return at.bytes(1)[0] }
func (at abiAt) word() uint32              { return *(*uint32)(unsafe.Add(nil, at)) }
func (at abiAt) text() string              { return abiText(at.word(), (at + 4).word()) }
func (at abiAt) call() ToolCall            { return ToolCall{at.text(), (at + 8).text(), (at + 16).text()} }
func (at abiAt) tool() Tool                { return Tool{at.text(), (at + 8).text(), (at + 16).text()} }

func (at abiAt) step() Step {
	step := Step{Call: at.call(), Classified: (at + 24).byte() == 1, Failed: (at + 28).byte() == 1, Output: (at + 32).text()}
	if step.Classified {
		step.Roles = Roles((at + 25).byte())
	}
	return step
}

func abiText(at, length uint32) string { return string(abiAt(at).bytes(length)) }

func abiOptional(present, at, length uint32) string {
	if present == 0 {
		return ""
	}
	return abiText(at, length)
}

func abiList[T any](at, count, size uint32, read func(abiAt) T) []T {
	items := make([]T, count)
	for index := range count {
		items[index] = read(abiAt(at + index*size))
	}
	return items
}

// abiRecord lays out words, aligned for a double, and gives their address.
func abiRecord(words ...uint32) uint32 {
	memory := make([]uint64, len(words)/2+1)
	abiHeld = append(abiHeld, memory)
	copy(unsafe.Slice((*uint32)(unsafe.Pointer(&memory[0])), len(words)), words)
	return uint32(uintptr(unsafe.Pointer(&memory[0])))
}

// abiTexts gives an address and a length for each. The host would trap on bytes that are not UTF-8.
func abiTexts(texts ...string) (words []uint32) {
	for _, text := range texts {
		bytes := append([]byte(strings.ToValidUTF8(text, "\uFFFD")), 0)
		abiHeld = append(abiHeld, bytes)
		words = append(words, uint32(uintptr(unsafe.Pointer(&bytes[0]))), uint32(len(bytes)-1))
	}
	return words
}

func abiBit(value bool) uint32 {
	if value {
		return 1
	}
	return 0
}

// abiVerdict is 16 bytes: two of `head`, then a double.
func abiVerdict(head uint32, confidence float64) []uint32 {
	bits := math.Float64bits(confidence)
	return []uint32{head, 0, uint32(bits), uint32(bits >> 32)}
}

// abiAnswer runs one export, and lays out its result, whose payload starts after `padding` more words.
func abiAnswer(padding int, run func() ([]uint32, error)) (result uint32) {
	abiHeld = nil
	finish := func(failed bool, payload []uint32) uint32 {
		return abiRecord(append(append([]uint32{abiBit(failed)}, make([]uint32, padding)...), payload...)...)
	}
	defer func() {
		abiArena.next = abiArena.start
		if problem := recover(); problem != nil {
			result = finish(true, abiTexts(fmt.Sprint("panic: ", problem)))
		}
	}()
	payload, err := run()
	if err != nil {
		return finish(true, abiTexts(err.Error()))
	}
	return finish(false, payload)
}

func abiFindings(findings []Finding, err error) ([]uint32, error) {
	var words []uint32
	for _, finding := range findings {
		if finding.Threat > ContentPolicy {
			return nil, fmt.Errorf("%d is not a Threat", finding.Threat)
		}
		words = append(words, abiVerdict(uint32(finding.Threat)|abiBit(finding.Detected)<<8, finding.Confidence)...)
	}
	return []uint32{abiRecord(words...), uint32(len(findings))}, err
}

func abiJudgement(judgement Judgement, err error) ([]uint32, error) {
	return abiVerdict(abiBit(judgement.Detected), judgement.Confidence), err
}

//go:wasmexport agent:handler/detector@0.1.0#scan-message
func abiScanMessage(text, length uint32) uint32 {
	return abiAnswer(0, func() ([]uint32, error) {
		if sdkFunctions.ScanMessage == nil {
			return abiFindings(nil, nil)
		}
		return abiFindings(sdkFunctions.ScanMessage(abiText(text, length)))
	})
}

//go:wasmexport agent:handler/detector@0.1.0#scan-username
func abiScanUsername(name, length, users, count uint32) uint32 {
	return abiAnswer(0, func() ([]uint32, error) {
		if sdkFunctions.ScanUsername == nil {
			return abiFindings(nil, nil)
		}
		return abiFindings(sdkFunctions.ScanUsername(abiText(name, length), abiList(users, count, 8, abiAt.text)))
	})
}

//go:wasmexport agent:handler/assistant@0.1.0#start
func abiStart(instructions, length uint32) uint32 {
	return abiAnswer(0, func() ([]uint32, error) {
		if sdkFunctions.Start == nil {
			return []uint32{0, 0}, nil
		}
		return []uint32{0, 0}, sdkFunctions.Start(abiText(instructions, length))
	})
}

//go:wasmexport agent:handler/assistant@0.1.0#respond
func abiRespond(sender, senderLength, channel, text, textLength, _, _, _ uint32) uint32 {
	return abiAnswer(0, func() ([]uint32, error) {
		reply, err := sdkFunctions.Respond(Turn{abiText(sender, senderLength), channel == 1, abiText(text, textLength)})
		return abiTexts(reply), err
	})
}

//go:wasmexport agent:handler/monitor@0.1.0#judge-trace
func abiJudgeTrace(hasTask, task, taskLength, steps, count, hasAnswer, answer, answerLength, hasExtra, extra, extraLength uint32) uint32 {
	return abiAnswer(1, func() ([]uint32, error) {
		return abiJudgement(sdkFunctions.JudgeTrace(Trace{
			abiOptional(hasTask, task, taskLength),
			abiList(steps, count, 40, abiAt.step),
			abiOptional(hasAnswer, answer, answerLength),
			abiOptional(hasExtra, extra, extraLength),
		}))
	})
}

//go:wasmexport agent:handler/drift-monitor@0.1.0#judge-change
func abiJudgeChange(b0, b1, b2, b3, b4, b5, a0, a1, a2, a3, a4, a5 uint32) uint32 {
	return abiAnswer(1, func() ([]uint32, error) {
		before, after := abiAt(abiRecord(b0, b1, b2, b3, b4, b5)), abiAt(abiRecord(a0, a1, a2, a3, a4, a5))
		return abiJudgement(sdkFunctions.JudgeChange(before.tool(), after.tool()))
	})
}

//go:wasmimport agent:handler/tools@0.1.0 available
func abiAvailable(result abiAt)

//go:wasmimport agent:handler/tools@0.1.0 call
func abiCall(name, nameLength, arguments, argumentsLength uint32, result abiAt)

//go:wasmimport agent:handler/model@0.1.0 complete
func abiComplete(messages, messageCount, tools, toolCount, hasLimit, limit, hasOptions, options, optionsLength uint32, result abiAt)

type abiHost struct{}

// abiResult is room for the largest result of an import.
func abiResult() abiAt { return abiAt(abiRecord(make([]uint32, 9)...)) }

func (abiHost) availableTools() []Tool {
	result := abiResult()
	abiAvailable(result)
	return abiList(result.word(), (result + 4).word(), 24, abiAt.tool)
}

func (abiHost) callTool(name, argumentsJSON string) (string, error) {
	words, result := abiTexts(name, argumentsJSON), abiResult()
	abiCall(words[0], words[1], words[2], words[3], result)
	if result.byte() == 1 {
		return "", errors.New((result + 4).text())
	}
	return (result + 4).text(), nil
}

func (abiHost) complete(request Request) (Reply, error) {
	var messages, tools []uint32
	for _, message := range request.Messages {
		messages = append(messages, abiMessage(message)...)
	}
	for _, tool := range request.Tools {
		tools = append(tools, abiTexts(tool.Name, tool.Description, tool.ParametersJSON)...)
	}
	options, result := abiTexts(request.OptionsJSON), abiResult()
	abiComplete(abiRecord(messages...), uint32(len(request.Messages)), abiRecord(tools...), uint32(len(request.Tools)),
		abiBit(request.MaxTokens > 0), request.MaxTokens, abiBit(request.OptionsJSON != ""), options[0], options[1], result)
	if result.byte() == 1 {
		return Reply{}, abiModelError(result + 4)
	}
	return Reply{
		Text:      (result + 4).text(),
		ToolCalls: abiList((result + 12).word(), (result + 16).word(), 24, abiAt.call),
		Stop:      []string{"finished", "tool-calls", "length", "filtered", "other"}[(result + 20).byte()],
		ExtraJSON: abiOptional(uint32((result + 24).byte()), (result + 28).word(), (result + 32).word()),
	}, nil
}

// abiMessage is six words: the case, then its fields.
func abiMessage(message Message) []uint32 {
	var words []uint32
	switch message := message.(type) {
	case SystemMessage:
		words = append([]uint32{0}, abiTexts(string(message))...)
	case UserMessage:
		words = append([]uint32{1}, abiTexts(string(message))...)
	case Reply:
		var calls []uint32
		for _, call := range message.ToolCalls {
			calls = append(calls, abiTexts(call.ID, call.Name, call.ArgumentsJSON)...)
		}
		words = append(append([]uint32{2}, abiTexts(message.Text)...), abiRecord(calls...), uint32(len(message.ToolCalls)))
	case ToolResult:
		words = append(append([]uint32{3}, abiTexts(message.CallID, message.Content)...), abiBit(message.IsError))
	default:
		panic(fmt.Sprintf("a message must be a SystemMessage, UserMessage, Reply or ToolResult, not %T", message))
	}
	return append(words, make([]uint32, 6-len(words))...)
}

func abiModelError(at abiAt) error {
	switch at.byte() {
	case 0:
		return &ModelError{"not-granted", "this run has no model; pass --model to `host run`"}
	case 1:
		return &ModelError{"over-budget", "this case has used up its model calls or tokens"}
	case 2:
		return &ModelError{"rejected", (at + 4).text()}
	}
	return &ModelError{"unavailable", (at + 4).text()}
}
