;; Opens streams, and closes none.
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(func $scan (result i32)
  (loop $again (br_if $again (i32.lt_u (call $stdout) (i32.const 50000))))
  (call $nothing))
