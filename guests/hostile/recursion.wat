;; Recurses without end.
(func $scan (result i32) (i32.add (call $scan) (i32.const 1)))
