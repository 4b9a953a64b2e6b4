;; Calls the host in a loop, which costs almost no fuel.
(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $now (result i64)))
(func $scan (result i32)
  (loop $again (drop (call $now)) (br $again))
  (call $nothing))
