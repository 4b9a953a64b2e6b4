;; Returns an error of 4 MiB.
(func $scan (result i32)
  (call $grow (i32.const 64))
  (call $error (i32.const 65536) (i32.const 4194304)))
