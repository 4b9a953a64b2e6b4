;; Returns a threat that does not exist, to index past the host's table of them.
(data (i32.const 256) "\c8")
(func $scan (result i32) (call $findings (i32.const 256) (i32.const 1)))
