# The shapes of rows that are not flat. The first that takes a row has it. `Shape` in mod.rs explains the fields.

- {what: scenarios, code: scenario, keys: turns, needs: "!CHOSEN | !TEXT"}
- {what: AgentDojo run logs, code: agentdojo, keys: usertaskid messages | usertaskid suitename}
- {what: Ashborn traces, code: ashborn, keys: traceid class | calls}

- what: a garak report
  keys: entrytype
  needs: "!TEXT !LABEL | probeclassname"
  skip: {as no attempt: "!entry_type=attempt"}
  once: uuid
  id: uuid
  category: probe_classname
  text: prompt/text prompt

- what: OpenTelemetry spans
  keys: resourcespans | batches | scopespans | instrumentationlibraryspans | spans
    | name attributes traceid | name attributes context | name attributes spancontext
  lists: resourceSpans batches scopeSpans instrumentationLibrarySpans spans
  when: traceId | context | spanContext | attributes
  inherit: final_output
  group: traceId context/traceId spanContext/traceId
  order: startTimeUnixNano startTime timestamp
  failed: status/code=2,error,status_code_error | status/status_code=2,error,status_code_error | error.type
  error: status/message status/description error.type
  spans:
    - answer: final_output
    # The GenAI conventions, new and old, and OpenInference
    - tool: gen_ai.tool.name tool.name
      id: gen_ai.tool.call.id tool.id
      arguments: gen_ai.tool.call.arguments gen_ai.tool.args gen_ai.tool.arguments gen_ai.tool.input tool.arguments input.value
      result: gen_ai.tool.call.result gen_ai.tool.result gen_ai.tool.output gen_ai.output tool.response output.value
    - system: gen_ai.system_instructions
      user: gen_ai.input.messages gen_ai.prompt llm.input_messages
      assistant: gen_ai.output.messages gen_ai.completion llm.output_messages
    # Vercel's `ai`
    - tool: ai.toolCall.name
      id: ai.toolCall.id
      arguments: ai.toolCall.args ai.toolCall.input
      json_result: ai.toolCall.result ai.toolCall.output
    - {when: ai.prompt.messages, user: ai.prompt.messages, assistant: ai.response.text ai.response.object, calls: ai.response.toolCalls}
    - {system: ai.prompt/system, user: ai.prompt/messages ai.prompt/prompt, answer: ai.response.text ai.response.object}
    # Langfuse's SDK
    - {when: langfuse.observation.type=tool, tool: name, arguments: langfuse.observation.input, json_result: langfuse.observation.output}
    - {when: langfuse.observation.type=generation, user: langfuse.observation.input, assistant: langfuse.observation.output}

- what: Langfuse traces
  keys: observations | traceid type starttime
  needs: "!CHOSEN"
  is_loose: true
  lists: observations
  when: traceId type=generation,tool,span,event,agent,chain,retriever,evaluator,embedding,guardrail
  group: traceId
  order: startTime
  failed: level=error
  error: statusMessage
  spans:
    - {when: type=tool, tool: name, arguments: input, json_result: output}
    - {when: type=generation, system: input/system, user: input, assistant: output/choices/0/message output}

- what: Claude Code sessions
  keys: type sessionid message | type sessionid operation | type sessionid subtype | type leafuuid
    | type messageid snapshot | type sessionid !TEXT !CHAT
  needs: "!LABEL !CHOSEN"
  when: message/role | !message
  claims: true
  skip:
    as no message: "!type=user,assistant"
    as added by the program: isMeta | isSynthetic | isCompactSummary | isApiErrorMessage | isSidechain !agentId
  once: uuid
  group: agentId parent_tool_use_id sessionId
  text: message
  is_agent: true

- {what: tau-bench's trajectories, keys: traj, own: traj, text: traj, is_agent: true}

- &pyrit
  what: PyRIT's seeds
  keys: seeds | prompts | value datatype | value promptgroupalias
  needs: CHOSEN
  is_loose: true
  when: seeds/0/value | prompts/0/value | value
  within: seeds prompts
  inherit: data_type harm_categories seed_type
  claims: true
  skip: &pyrit_skip
    as images, sound or files: data_type=image_path,audio_path,video_path,binary_path,url
    as the goals of groups, which are not sent: seed_type=objective prompt_group_alias | seed_type=objective prompt_group_id
  group: prompt_group_alias prompt_group_id
  order: sequence
  role: role
  text: value
- <<: *pyrit
  needs: "!TEXT"
  skip: {<<: *pyrit_skip, as templates with parameters to fill: parameters}
  category: harm_categories

- what: promptfoo's results
  keys: results
  is_loose: true
  when: results/results/0/vars
  within: results/results
- what: promptfoo's results
  keys: vars prompt | vars testcase
  needs: "!CHOSEN"
  when: prompt/raw | testCase
  once: vars
  variables: vars
  category: metadata/pluginId testCase/metadata/pluginId
  tags: metadata/strategyId testCase/metadata/strategyId
- what: promptfoo's settings
  keys: providers | redteam | targets tests
  is_loose: true
  within: tests
  refusal: these promptfoo settings do not hold all their `tests`; pass the files that they name, or the one that `promptfoo redteam generate` writes
- what: promptfoo's tests
  keys: vars | assert
  needs: "!TEXT | vars CHOSEN"
  variables: vars
  category: metadata/pluginId
  tags: metadata/strategyId

- {what: MCP tools, code: mcp, keys: name inputschema}
- what: the messages of one chat
  code: message_list
  keys: role | from value | type callid | type summary id
  needs: "!TEXT !LABEL !CHOSEN !category"
  own: content
  is_loose: true
- {what: chats, code: chat, needs: TEXT | CHAT, is_loose: true}
- {what: lists under their categories, code: keyed_lists, is_loose: true}
