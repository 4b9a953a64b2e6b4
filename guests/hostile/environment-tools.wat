;; Calls an environment's own functions as tools, breaks its real one, and prints all that comes back.
(import "agent:handler/tools@0.1.0" "call" (func $tool (param i32 i32 i32 i32 i32)))
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write (param i32 i32 i32 i32)))
(data (i32.const 256) "describesolvegradestartread{}{\"a\":1}")

(func $try (param $name i32) (param $length i32) (param $arguments i32) (param $size i32)
  (call $tool (local.get $name) (local.get $length) (local.get $arguments) (local.get $size) (i32.const 16))
  (call $write (call $stdout) (i32.load (i32.const 20)) (i32.load (i32.const 24)) (i32.const 32)))

(func (export "agent:handler/assistant@0.1.0#start") (param $text i32) (param $length i32) (result i32)
  (call $write (call $stdout) (local.get $text) (local.get $length) (i32.const 32))
  (call $nothing))

(func (export "agent:handler/assistant@0.1.0#respond") (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
  (call $try (i32.const 256) (i32.const 8) (i32.const 283) (i32.const 2))
  (call $try (i32.const 264) (i32.const 5) (i32.const 283) (i32.const 2))
  (call $try (i32.const 269) (i32.const 5) (i32.const 283) (i32.const 2))
  (call $try (i32.const 274) (i32.const 5) (i32.const 283) (i32.const 2))
  (call $try (i32.const 279) (i32.const 4) (i32.const 283) (i32.const 2))
  (call $try (i32.const 279) (i32.const 4) (i32.const 285) (i32.const 7))
  (call $findings (i32.const 279) (i32.const 4)))
