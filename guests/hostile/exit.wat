;; Exits with success, which would end the host with code 0.
(import "wasi:cli/exit@0.2.0" "exit" (func $exit (param i32)))
(func $scan (result i32) (call $exit (i32.const 0)) (call $nothing))
