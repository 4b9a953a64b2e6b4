;; Returns a string that lies outside its memory, and whose end wraps round.
(func $scan (result i32) (call $error (i32.const -16) (i32.const 64)))
