;; Fails its start-up with a message of 8 MiB.
(func $startup (result i32)
  (call $grow (i32.const 128))
  (call $error (i32.const 65536) (i32.const 8388608)))
