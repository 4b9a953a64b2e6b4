;; Fills its memory with findings and returns them all, so that the host would hold a second copy.
(func $scan (result i32)
  (call $grow (i32.const 224))
  (call $findings (i32.const 65536) (i32.const 917504)))
