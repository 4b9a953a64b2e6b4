;; Calls the host from every frame of an endless recursion, so also from the last.
(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $now (result i64)))
(func $scan (result i32) (i32.add (i32.wrap_i64 (call $now)) (call $scan)))
