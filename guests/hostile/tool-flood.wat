;; Calls a tool without end.
(import "agent:handler/tools@0.1.0" "call" (func $tool (param i32 i32 i32 i32 i32)))
(func $scan (result i32)
  (loop $again
    (call $tool (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 16))
    (br $again))
  (call $nothing))
